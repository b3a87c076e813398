import {
  type Bracket,
  bracketColumns,
  bracketReader,
  type Card,
  type Evidence,
  failureReader,
  fieldReader,
} from "@rb/trust-check";

const UNBOUNDED: Bracket = { lower: null, upper: null };

/** One quantity over a batch. */
export interface Series {
  /** By row. An end that is unbounded is infinite, and both are NaN for a query that the series leaves out. */
  lower: Float64Array;
  upper: Float64Array;
  /** The rows that are not left out. */
  count: number;
  /** The whole bracket of such a row. */
  at(row: number): Bracket;
  indexAt(row: number): number;
}

/** The series of these brackets, without the rows that have none. */
export function seriesFrom(rows: number, at: (row: number) => Bracket | undefined): Series {
  const [lower, upper] = [new Float64Array(rows).fill(Number.NaN), new Float64Array(rows).fill(Number.NaN)];
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const bracket = at(row);
    if (!bracket) continue;
    lower[row] = bracket.lower ?? -Infinity;
    upper[row] = bracket.upper ?? Infinity;
    count++;
  }
  return { lower, upper, count, at: (row) => at(row) ?? UNBOUNDED, indexAt: (row) => row };
}

function readSeries({ queries }: Card, quantity: string, isShownInDoubt: boolean): Series {
  const [hasFailed, indexAt] = [failureReader(queries), fieldReader<number>(queries, "index")];
  const boundAt = fieldReader<number | null>(queries, "calibrated", "bound");
  const read = isShownInDoubt
    ? (row: number) => ({ lower: null, upper: boundAt(row) ?? null })
    : bracketReader(queries, quantity);
  const { lower, upper } = isShownInDoubt ? seriesFrom(queries.length, read) : bracketColumns(queries, quantity);
  let count = 0;
  for (let row = 0; row < lower.length; row++) {
    if (hasFailed(row)) lower[row] = upper[row] = Number.NaN;
    else count++;
  }
  return { lower, upper, count, at: (row) => read(row) ?? UNBOUNDED, indexAt: (row) => indexAt(row) ?? row };
}

const remembered = new WeakMap<Card, Map<string, Series>>();

/** A copy of the card that reads each series only once. It lasts for one report, since the caller may change its own. */
export function forOneReport(card: Card): Card {
  if (remembered.has(card)) return card;
  const copy = { ...card };
  remembered.set(copy, new Map());
  return copy;
}

/** The brackets of the queries that have not failed. A calibrated bound is shown even where it is in doubt, unless `asJudged`. */
export function seriesOf(
  card: Card,
  { quantity, bounds }: Pick<Evidence, "quantity" | "bounds">,
  asJudged = false,
): Series {
  if (bounds) return seriesFrom(bounds.length, (row) => bounds[row]);
  const isShownInDoubt = quantity === "calibrated" && !asJudged;
  const [known, key] = [remembered.get(card), `${isShownInDoubt} ${quantity}`];
  const series = known?.get(key) ?? readSeries(card, quantity, isShownInDoubt);
  known?.set(key, series);
  return series;
}

/** Finds the row that has a rank, from 0, in rising order of the `count` sizes that are not NaN. */
export function ranking(sizes: Float64Array, count: number): (rank: number) => number {
  let sorted: Float64Array | undefined;
  return (rank) => {
    // The largest is asked for most often, and needs no sorting. NaN sorts last.
    if (rank === count - 1) return sizes.indexOf(largestOf(sizes));
    sorted ??= sizes.toSorted();
    return sizes.indexOf(sorted[rank]);
  };
}

export function largestOf(sizes: Float64Array): number {
  let largest = -Infinity;
  for (let row = 0; row < sizes.length; row++) if (sizes[row] > largest) largest = sizes[row];
  return largest;
}

export type Spread = Record<"smallest" | "median" | "largest", Bracket>;

/** The brackets of three real queries, by their upper ends. Of two in the middle, the median is the larger. */
export function spreadOf({ upper, count, at }: Series): Spread | undefined {
  if (count === 0) return undefined;
  const [smallest, median, largest] = [0, count >> 1, count - 1].map(ranking(upper, count)).map(at);
  return { smallest, median, largest };
}
