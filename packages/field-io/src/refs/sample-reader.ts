import type { Numbers } from "../dtypes.js";
import { bytesOf, type Floats, product } from "../field.js";
import { type Axis, denseAxes, type StoredArray, shapeOf, spanOf } from "../formats/stored-array.js";
import { MIB } from "../limits.js";
import { countOf, type Layout } from "./layout.js";

export interface SampleReader {
  readonly sequential: boolean;
  /** Fills `out` with samples from `first` on, in C order. */
  read(first: number, out: Floats): Promise<void>;
  close?(): void;
}

/** Reads runs of stored values through one buffer. A result lasts until the next read. */
export class RunReader {
  #room = new Uint8Array(0);

  constructor(
    private readonly array: StoredArray,
    private readonly start = array.start,
  ) {}

  async read(first: number, count: number): Promise<Numbers> {
    const { dtype, bytes } = this.array;
    if (this.#room.length < count * dtype.size) this.#room = new Uint8Array(count * dtype.size);
    const run = this.#room.subarray(0, count * dtype.size);
    await bytes.read(this.start + first * dtype.size, run);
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
  for (let row = 0, target = to; row < rows; row++) {
    let source = from + offsetOf(outer, row);
    for (const end = target + length; target < end; source += step) out[target++] = values[source];
  }
}

/** Samples that lie end to end in C order. Floats go from the file straight to their place. */
function denseReader(array: StoredArray, { start, cellAxes }: Layout): SampleReader {
  const { dtype, bytes } = array;
  const cells = product(shapeOf(cellAxes));
  const runs = new RunReader(array, start);
  const runLength = MIB / 16;
  return {
    sequential: bytes.sequential,
    async read(first, out) {
      if (dtype.native && dtype.size === out.BYTES_PER_ELEMENT) {
        return bytes.read(start + first * cells * dtype.size, bytesOf(out));
      }
      for (let at = 0; at < out.length; at += runLength) {
        out.set(await runs.read(first * cells + at, Math.min(runLength, out.length - at)), at);
      }
    },
  };
}

/** Whether a step along this query axis stays among the values of one sample, as in column-major order. */
export const interleaves = (axis: Axis, { cellAxes }: Layout): boolean => axis.step > 0 && axis.step < spanOf(cellAxes);

/** Any other layout: reads a window that holds whole samples, and picks their values from it. */
function windowReader(array: StoredArray, layout: Layout): SampleReader {
  const { queryAxes, cellAxes } = layout;
  const cells = product(shapeOf(cellAxes));
  const runs = new RunReader(array, layout.start);
  // Interleaved samples form a group, which one window holds.
  const groupSpan = spanOf([...queryAxes.filter((axis) => interleaves(axis, layout)), ...cellAxes]);
  const groupStart = (sample: number): number => offsetOf(queryAxes, sample, (axis) => !interleaves(axis, layout));
  let window: Numbers = new Uint8Array(0);
  let windowStart = 0;
  return {
    sequential: array.bytes.sequential || queryAxes.some((axis) => interleaves(axis, layout)),
    async read(first, out) {
      const end = first + out.length / cells;
      for (let sample = first; sample < end; sample++) {
        const from = groupStart(sample);
        if (from < windowStart || from + groupSpan > windowStart + window.length) {
          let ahead = 0;
          for (let next = sample + 1; next < end; next++) {
            const distance = groupStart(next) - from;
            if (distance < ahead || distance * array.dtype.size > MIB / 4) break;
            ahead = distance;
          }
          window = new Uint8Array(0); // a failed read must not leave the old window valid
          window = await runs.read(from, ahead + groupSpan);
          windowStart = from;
        }
        gather(window, offsetOf(queryAxes, sample) - windowStart, cellAxes, out, (sample - first) * cells);
      }
    },
  };
}

/** Interleaved samples that span more than this are reordered in one pass, not held in a window. */
const LARGEST_GROUP = 4 * MIB;

export async function sampleReader(
  label: string,
  array: StoredArray,
  layout: Layout,
  [first, end]: readonly [number, number] = [0, Infinity],
): Promise<SampleReader> {
  const { queryAxes, cellAxes } = layout;
  const axes = [...queryAxes, ...cellAxes];
  const dense = denseAxes(shapeOf(axes));
  if (axes.every(({ length, step }, i) => length === 1 || step === dense[i].step)) return denseReader(array, layout);
  const interleaved = queryAxes.length > 0 && queryAxes.every((axis) => interleaves(axis, layout));
  if (!interleaved || spanOf(axes) * array.dtype.size <= LARGEST_GROUP) return windowReader(array, layout);
  const { InterleavedReader } = await import("./interleaved-reader.js");
  return new InterleavedReader(label, array, layout, first, Math.min(end, countOf(layout)));
}
