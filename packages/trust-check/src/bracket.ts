import type { Bracket, Query, Status } from "./schema.js";

/** A bracket as it is computed: an end may be absent, infinite or NaN. A number is known exactly. */
export type BracketInput = number | { lower?: number | null; upper?: number | null };

export const UNBOUNDED: Bracket = Object.freeze({ lower: null, upper: null });

export const finiteOrNull = (value: unknown): number | null => (Number.isFinite(value) ? (value as number) : null);

/** The stored form. A NaN end, or ends in the wrong order, discredit the other end too. */
export function toBracket(input: BracketInput | null | undefined): Bracket {
  const ends = typeof input === "number" ? { lower: input, upper: input } : input;
  const lower = ends?.lower ?? -Infinity;
  const upper = ends?.upper ?? Infinity;
  return lower <= upper ? { lower: finiteOrNull(lower), upper: finiteOrNull(upper) } : { ...UNBOUNDED };
}

/** The query's name for a measure or limit: `relative-l2` is `relativeL2`. */
export const quantityOf = (name: string): string => name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** What the query claims of a quantity. A calibrated bound that is in doubt claims nothing. */
export function bracketOf(query: Query, quantity: string): Bracket | undefined {
  if (quantity === "calibrated" && query.calibrated) {
    const { bound, refuted, outOfRange, withdrawn } = query.calibrated;
    return refuted || outOfRange || withdrawn ? UNBOUNDED : { lower: 0, upper: bound };
  }
  const value = (query as Record<string, unknown>)[quantity] as Bracket | undefined;
  return value?.upper === undefined ? undefined : value;
}

/** Where the bracket stands against the limit. A missing end proves nothing, though `null <= limit` is true. */
export function statusOf(bracket: Bracket | undefined, limit: number | undefined): Status {
  if (limit === undefined) return "not_run";
  const lower = bracket?.lower ?? -Infinity;
  const upper = bracket?.upper ?? Infinity;
  if (!(lower <= upper)) return "inconclusive";
  if (upper <= limit) return "supports";
  return lower > limit ? "contradicts" : "inconclusive";
}
