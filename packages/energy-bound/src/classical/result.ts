export interface ClassicalBound {
  /** At least the error's energy norm, rounding included. It may be Infinity, and is never NaN. */
  bound: number;
  /** `bound` over the prediction's own norm. Below 1, relative / (1 - relative) is relative to the solution's. */
  relative: number;
}

/** A NaN can only come from overflow, where nothing is known. */
export function classicalResult(bound: number, norm: number): ClassicalBound {
  if (!(bound < Infinity)) return { bound: Infinity, relative: Infinity };
  return { bound, relative: norm < Infinity ? bound / norm : Infinity };
}
