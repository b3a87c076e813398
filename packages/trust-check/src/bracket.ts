import type { Bracket, Status } from "./schema.js";

/** A bracket as it is computed: an end may be absent, infinite or NaN. A number is known exactly. */
export type BracketInput = number | { lower?: number | null; upper?: number | null; predicted?: number };

export const UNBOUNDED: Bracket = Object.freeze({ lower: null, upper: null });

export const finiteOrNull = (value: unknown): number | null => (Number.isFinite(value) ? (value as number) : null);

/** The stored form. A NaN end, or ends in the wrong order, discredit the other end too. */
export function toBracket(input: BracketInput | null | undefined): Bracket {
  const ends = typeof input === "number" ? { lower: input, upper: input } : input;
  const lower = ends?.lower ?? -Infinity;
  const upper = ends?.upper ?? Infinity;
  const bracket: Bracket =
    lower <= upper ? { lower: finiteOrNull(lower), upper: finiteOrNull(upper) } : { ...UNBOUNDED };
  if (Number.isFinite(ends?.predicted)) bracket.predicted = ends?.predicted;
  return bracket;
}

/** Where the bracket stands against the limit. A missing end proves nothing, though `null <= limit` is true. */
export function statusOf(bracket: Bracket | undefined, limit: number | undefined, atLeast = false): Status {
  if (limit === undefined) return "not_run";
  return statusOfEnds(bracket?.lower ?? -Infinity, bracket?.upper ?? Infinity, limit, atLeast);
}

export function statusOfEnds(lower: number, upper: number, limit: number, atLeast = false): Status {
  if (!(lower <= upper)) return "inconclusive";
  if (atLeast ? lower >= limit : upper <= limit) return "supports";
  return (atLeast ? upper < limit : lower > limit) ? "contradicts" : "inconclusive";
}

/** Moves the ends of a quantity that is never negative outward, past the rounding of so many operations. */
export function widened(lower: number, upper: number, operations: number): Bracket {
  const slack = (operations + 1) * Number.EPSILON;
  return toBracket({ lower: Math.min(lower * (1 - slack), Number.MAX_VALUE), upper: upper * (1 + slack) });
}
