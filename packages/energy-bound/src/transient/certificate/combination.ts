import type { Address, Vector } from "@rb/kernels";
import type { Memory } from "@rb/network";
import { MAX_BASIS } from "./recurrence.js";

const MAX_TERMS = MAX_BASIS + 1;
const ENTRY_BYTES = 16;

/** A sum of vectors with coefficients, in the layout of assembly/exact/time.ts. Using it empties it. */
export class Combination {
  readonly #memory: Memory;
  readonly #table: Address;
  #terms = 0;

  constructor(memory: Memory) {
    this.#memory = memory;
    this.#table = memory.workspace.reserve(MAX_TERMS * ENTRY_BYTES);
  }

  /** Leaves out a term whose coefficient is 0, unless the sum would be empty. */
  add(coefficient: number, vector: Vector): this {
    if (coefficient === 0 && this.#terms > 0) return this;
    const { f64, u32 } = this.#memory.workspace;
    const entry = this.#table + ENTRY_BYTES * this.#terms++;
    f64[entry / 8] = coefficient;
    u32[entry / 4 + 2] = vector;
    return this;
  }

  into(out: Vector): Vector {
    const { workspace, count } = this.#memory;
    workspace.exact.combineTerms(this.#table, this.#take(), count, out);
    return out;
  }

  /** The sum of weights x^2, and the largest weights |x|. */
  measure(weights: Vector): { square: number; largest: number } {
    const { workspace, count } = this.#memory;
    return workspace.exact.measureTerms(this.#table, this.#take(), count, weights);
  }

  #take(): number {
    const terms = this.#terms;
    this.#terms = 0;
    return terms;
  }
}
