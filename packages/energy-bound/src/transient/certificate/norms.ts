// The two main norms in which an error d is carried through time, ||d||_C and max |d_i|, and the sizes of a defect s that
// feed them: ||s||_{C^-1} and max |s_i| / C_i.
import type { Vector } from "@rb/kernels";
import { type Capacity, type Equation, InputError, rootAbove, UNDERFLOW } from "@rb/network";
import type { Radius } from "../../certificate/certificate.js";
import { Combination } from "./combination.js";

/** Between these, UNDERFLOW covers all that underflow can take from either size. */
const CAPACITY_RANGE = { least: 1e-130, most: 1e130 };

/** Upper bounds in the norm that the capacity weights, and in that of the largest entry. */
export interface Sizes {
  weighted: number;
  largest: number;
}

export function noSize(): Sizes {
  return { weighted: 0, largest: 0 };
}

export function addSizes(sum: Sizes, factor: number, term: Sizes): Sizes {
  sum.weighted += factor * term.weighted;
  sum.largest += factor * term.largest;
  return sum;
}

export function lesser(a: number, b: number): number {
  return Math.min(Number.isNaN(a) ? Infinity : a, Number.isNaN(b) ? Infinity : b);
}

export class Norms {
  readonly capacity: Capacity;
  /** Covers a sum over the nodes, the capacity's own error, and the few operations that follow. */
  readonly gamma: number;
  /** The largest capacity for each unit of volume. */
  readonly mostDensity: number;
  /** Fill it, and then ask for its size. */
  readonly sum: Combination;
  /** 1 / lumped in the free nodes, and else 0. */
  readonly inverse: Vector;
  /** Each is the most that the second norm can be where the first is 1. */
  readonly #weightedToL2: number;
  readonly weightedToLargest: number;
  readonly #largestToWeighted: number;
  readonly #largestToL2: number;

  constructor(equation: Equation) {
    const { memory, nodes } = equation;
    const capacity = equation.capacity();
    if (!capacity) throw new InputError("a rollout needs capacity, the coefficient of du/dt, such as 1", "capacity");
    this.capacity = capacity;
    this.gamma = equation.sumError + 2 * capacity.error;
    this.sum = new Combination(memory);
    this.inverse = memory.zeros();
    memory.workspace.exact.addScaled(this.inverse, this.inverse, 1, nodes.volume, memory.count);
    const [entries, lumped] = [memory.view(this.inverse), memory.view(capacity.lumped)];
    let [least, total, leastDensity, mostDensity] = [Infinity, 0, Infinity, 0];
    for (let i = 0; i < entries.length; i++) {
      if (entries[i] === 0) continue;
      const density = lumped[i] / entries[i];
      if (density < leastDensity) leastDensity = density;
      if (density > mostDensity) mostDensity = density;
      if (lumped[i] < least) least = lumped[i];
      total += lumped[i];
      entries[i] = 1 / lumped[i];
    }
    if (!(least >= CAPACITY_RANGE.least && total <= CAPACITY_RANGE.most)) {
      const range = `${CAPACITY_RANGE.least} and ${CAPACITY_RANGE.most}`;
      throw new InputError(`capacity times volume must lie between ${range}; use other units`, "capacity");
    }
    const up = 1 + this.gamma;
    this.mostDensity = mostDensity * up;
    this.#weightedToL2 = up / Math.sqrt(capacity.least * leastDensity);
    this.weightedToLargest = up / Math.sqrt(capacity.least * least);
    this.#largestToWeighted = up * Math.sqrt(total);
    this.#largestToL2 = up * Math.sqrt(nodes.freeVolume);
  }

  /** The most that is lost by going from one norm to the other and back. */
  get worstRatio(): number {
    return this.weightedToLargest * this.#largestToWeighted;
  }

  /** Of the defect in `sum`, as it is computed. */
  sizeOfSum(): Sizes {
    const { square, largest } = this.sum.measure(this.inverse);
    return this.sizeFrom(square, largest);
  }

  /** From the computed sum of s^2 / lumped, and the largest |s| / lumped. */
  sizeFrom(square: number, largest: number): Sizes {
    if (!(square < Infinity)) return { weighted: Infinity, largest: Infinity };
    const weighted = rootAbove(square / this.capacity.least, this.gamma);
    return { weighted, largest: largest * (1 + this.gamma) + UNDERFLOW };
  }

  sizeOf(defect: Vector): Sizes {
    this.sum.add(1, defect);
    return this.sizeOfSum();
  }

  /** Bounds the weighted size of a field, or of its computed difference from another. */
  ofField(field: Vector, other?: Vector): number {
    this.sum.add(1, field);
    if (other) this.sum.add(-1, other);
    return rootAbove(this.sum.measure(this.capacity.lumped).square, this.gamma);
  }

  /** Each of an error's sizes also bounds the other. NaN, from an overflow, bounds nothing. */
  sharpened({ weighted, largest }: Sizes): Sizes {
    return {
      weighted: lesser(weighted, largest * this.#largestToWeighted),
      largest: lesser(largest, weighted * this.weightedToLargest),
    };
  }

  /** The L2 radius is in the norm of the lumped volumes, which is never below that of a mass matrix. */
  radiusOf({ weighted, largest }: Sizes): Radius {
    const l2 = Math.min(weighted * this.#weightedToL2, largest * this.#largestToL2);
    return this.#largestToL2 > 0 ? { l2, max: largest } : { l2: 0, max: 0 };
  }
}
