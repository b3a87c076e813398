// What the queries claim of a quantity: a stored bracket, or one that follows from what is stored.
import { UNBOUNDED, widened } from "./bracket.js";
import { type Aspect, outputOf } from "./measures.js";
import { fieldReader, findRow, isView } from "./query-table.js";
import type { Bracket, Frame, Query } from "./schema.js";

type Rows = readonly (Query | Frame)[];
type End = number | null;
export type BracketReader = (row: number) => Bracket | undefined;

function bracketFrom(lower?: End, upper?: End, predicted?: End): Bracket | undefined {
  if (lower === undefined || upper === undefined) return undefined;
  return typeof predicted === "number" ? { lower, upper, predicted } : { lower, upper };
}

function storedReader(rows: Rows, ...path: string[]): BracketReader {
  if (!isView(rows)) {
    // In a list the bracket is an object already, and finding it is most of the cost.
    const storedAt = fieldReader<Partial<Bracket> | null>(rows, ...path);
    return (row) => {
      const { lower, upper, predicted } = storedAt(row) ?? {};
      return bracketFrom(lower, upper, predicted);
    };
  }
  const [lowerAt, upperAt, predictedAt] = ["lower", "upper", "predicted"].map((key) =>
    fieldReader<End>(rows, ...path, key),
  );
  return (row) => bracketFrom(lowerAt(row), upperAt(row), predictedAt(row));
}

/** A calibrated bound that is in doubt claims nothing. */
function calibratedReader(rows: Rows): BracketReader {
  const boundAt = fieldReader<End>(rows, "calibrated", "bound");
  const [refuted, outOfRange, withdrawn] = ["refuted", "outOfRange", "withdrawn"].map((mark) =>
    fieldReader(rows, "calibrated", mark),
  );
  return (row) => {
    const upper = boundAt(row);
    if (upper === undefined) return undefined;
    return refuted(row) || outOfRange(row) || withdrawn(row) ? UNBOUNDED : { lower: 0, upper };
  };
}

/** |predicted - value|, over |value| if `relative`. Its extremes lie at the bracket's ends, at `predicted`, or at 0. */
function errorOf({ lower, upper, predicted }: Bracket, relative: boolean): Bracket {
  if (predicted === undefined || lower === null || upper === null || lower > upper) return UNBOUNDED;
  const at = (value: number) =>
    value === predicted ? 0 : Math.abs(predicted - value) / (relative ? Math.abs(value) : 1);
  const least = lower <= predicted && predicted <= upper ? 0 : Math.min(at(lower), at(upper));
  return widened(least, relative && lower < 0 && upper > 0 ? Infinity : Math.max(at(lower), at(upper)), 2);
}

function outputReader(rows: Rows, output: string, aspect: Aspect): BracketReader {
  const [valueAt, overFrames] = [storedReader(rows, "outputs", output), storedReader(rows, "outputs", output, aspect)];
  const isError = aspect === "error" || aspect === "relativeError";
  return (row) => {
    const value = valueAt(row);
    return overFrames(row) ?? (value && isError ? errorOf(value, aspect === "relativeError") : value);
  };
}

/** Reads a quantity of the query, or frame, in a row. It is undefined where nothing is claimed. */
export function bracketReader(rows: Rows, quantity: string): BracketReader {
  if (quantity === "calibrated") return calibratedReader(rows);
  const stored = storedReader(rows, quantity);
  const named = outputOf(quantity);
  if (!named) return stored;
  const ofOutput = outputReader(rows, named.output, named.aspect);
  return (row) => ofOutput(row) ?? stored(row);
}

/** What one query, or frame, claims of a quantity. */
export const bracketOf = (query: Query | Frame, quantity: string): Bracket | undefined =>
  bracketReader([query], quantity)(0);

export const hasQuantity = (rows: Rows, quantity: string): boolean => findRow(rows, bracketReader(rows, quantity)) >= 0;

/** The ends of every row's bracket. Those that are unbounded or missing are infinite. */
export function bracketColumns(rows: Rows, quantity: string): { lower: Float64Array; upper: Float64Array } {
  const [lower, upper] = [new Float64Array(rows.length), new Float64Array(rows.length)];
  if (!isView(rows) || quantity === "calibrated" || outputOf(quantity)) {
    const read = bracketReader(rows, quantity);
    for (let row = 0; row < lower.length; row++) {
      const bracket = read(row);
      lower[row] = bracket?.lower ?? -Infinity;
      upper[row] = bracket?.upper ?? Infinity;
    }
  } else {
    const [lowerAt, upperAt] = ["lower", "upper"].map((end) => fieldReader<End>(rows, quantity, end));
    for (let row = 0; row < lower.length; row++) {
      lower[row] = lowerAt(row) ?? -Infinity;
      upper[row] = upperAt(row) ?? Infinity;
    }
  }
  return { lower, upper };
}

/** Reads why the query in a row has failed, if it has. */
export function failureReader(queries: Query[]): (row: number) => string | undefined {
  const read = fieldReader(queries, "failed");
  return (row) => {
    const cause = read(row);
    // On a card of version 1 the key can only be a plug-in's bracket.
    return typeof cause === "string" ? cause || "no cause was given" : undefined;
  };
}
