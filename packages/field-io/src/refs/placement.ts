// What every reader of samples builds on: where the samples lie, and how to pick their values from a run of bytes.
import type { Numbers } from "../dtypes.js";
import { type Floats, product } from "../field.js";
import { type Axis, type StoredArray, shapeOf } from "../formats/stored-array.js";

/** Where an array's samples lie. They run through the query axes in C order; a frame axis counts as the last of them. */
export interface Placement {
  array: StoredArray;
  queryAxes: Axis[];
  cellAxes: Axis[];
}

export interface SampleReader {
  readonly sequential: boolean;
  /** Fills `out` with samples from `first` on, in C order. */
  read(first: number, out: Floats): Promise<void>;
  close?(): void;
}

/** Reads runs of stored values through one buffer. A result lasts until the next read. */
export class RunReader {
  #room = new Uint8Array(0);

  constructor(private readonly array: StoredArray) {}

  async read(first: number, count: number): Promise<Numbers> {
    const { dtype, bytes, start } = this.array;
    if (this.#room.length < count * dtype.size) this.#room = new Uint8Array(count * dtype.size);
    const run = this.#room.subarray(0, count * dtype.size);
    await bytes.read(start + first * dtype.size, run);
    return dtype.decode(run);
  }
}

/** The offset of the value at this position in C order. Axes that `counts` turns down are held at index 0. */
export function offsetOf(axes: readonly Axis[], position: number, counts?: (axis: Axis) => boolean): number {
  let [offset, rest] = [0, position];
  for (let i = axes.length - 1; i >= 0; i--) {
    if (!counts || counts(axes[i])) offset += (rest % axes[i].length) * axes[i].step;
    rest = Math.floor(rest / axes[i].length);
  }
  return offset;
}

/** Copies the values that the axes pick, in C order. */
export function gather(values: Numbers, from: number, axes: readonly Axis[], out: Floats, to: number): void {
  const { length, step } = axes.at(-1) ?? { length: 1, step: 1 };
  const outer = axes.slice(0, -1);
  const rows = product(shapeOf(outer));
  let row = 0;
  // In a transposed array, neighbouring rows share their lines of the cache.
  for (; row + 4 <= rows; row += 4) {
    const a = from + offsetOf(outer, row);
    const b = from + offsetOf(outer, row + 1);
    const c = from + offsetOf(outer, row + 2);
    const d = from + offsetOf(outer, row + 3);
    for (let at = 0, target = to + row * length, end = target + length; target < end; at += step, target++) {
      out[target] = values[a + at];
      out[target + length] = values[b + at];
      out[target + 2 * length] = values[c + at];
      out[target + 3 * length] = values[d + at];
    }
  }
  for (let target = to + row * length; row < rows; row++) {
    let source = from + offsetOf(outer, row);
    for (const end = target + length; target < end; source += step) out[target++] = values[source];
  }
}
