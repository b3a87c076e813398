import type { Workspace } from "@rb/kernels";
import { EDGE, type Run } from "@rb/network";

/** Pairs of nodes, each with a value. */
export interface Pairs {
  from: Int32Array;
  to: Int32Array;
  values: Float64Array;
}

const withRoom = (room: number): Pairs => ({
  from: new Int32Array(room),
  to: new Int32Array(room),
  values: new Float64Array(room),
});

export const NO_PAIRS = withRoom(0);

/** Collects pairs, with room for the number that is expected. */
export class PairList {
  #pairs: Pairs;
  #count = 0;

  constructor(expected = 0) {
    this.#pairs = expected > 0 ? withRoom(expected) : NO_PAIRS;
  }

  add(from: number, to: number, value: number): void {
    if (this.#count === this.#pairs.values.length) this.#grow();
    this.#pairs.from[this.#count] = from;
    this.#pairs.to[this.#count] = to;
    this.#pairs.values[this.#count++] = value;
  }

  get pairs(): Pairs {
    const { from, to, values } = this.#pairs;
    const count = this.#count;
    return { from: from.subarray(0, count), to: to.subarray(0, count), values: values.subarray(0, count) };
  }

  #grow(): void {
    const { from, to, values } = this.#pairs;
    this.#pairs = withRoom(4 * this.#count + 8);
    this.#pairs.from.set(from);
    this.#pairs.to.set(to);
    this.#pairs.values.set(values);
  }
}

/** As a list of edges in the workspace. */
export function listPairs(workspace: Workspace, { from, to, values }: Pairs): Run {
  const address = workspace.reserve(values.length * EDGE.bytes);
  const { f64, u32 } = workspace;
  for (let e = 0, at = address >>> 2; e < values.length; e++, at += EDGE.bytes / 4) {
    f64[(at >> 1) + EDGE.conductance] = values[e];
    u32[at + EDGE.from] = from[e] * 8;
    u32[at + EDGE.to] = to[e] * 8;
  }
  return { address, count: values.length };
}

/** At least 0, and NaN if any value is. */
export function largestOf(values: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) if (!(values[i] <= largest)) largest = Math.max(largest, values[i]);
  return largest;
}
