import { type BracketInput, statusOf, statusOfEnds, toBracket, UNBOUNDED } from "./bracket.js";
import type { Rule } from "./measures.js";
import { bracketColumns, bracketReader, failureReader } from "./quantity.js";
import type { Basis, Bracket, Card, Check, Counts, Evidence, Query, Status } from "./schema.js";
import { CardError } from "./validate.js";

export const ERROR_BOUND = "error bound without ground truth";
export const MARGINAL = "The claim is statistical and marginal, not per query.";

/** The brackets that a check's evidence is about: its own, or one from each query. */
export function bracketsOf({ bounds, quantity }: Pick<Evidence, "bounds" | "quantity">, queries: Query[]): Bracket[] {
  const read = bracketReader(queries, quantity);
  return bounds ?? Array.from({ length: queries.length }, (_, row) => read(row) ?? UNBOUNDED);
}

/** Each query's status under one limit. A failed query contradicts them all. */
export function statusReader(queries: Query[], { quantity, limit, atLeast }: Rule): (row: number) => Status {
  if (limit === undefined) return () => "not_run";
  const [{ lower, upper }, hasFailed] = [bracketColumns(queries, quantity), failureReader(queries)];
  return (row) => (hasFailed(row) ? "contradicts" : statusOfEnds(lower[row], upper[row], limit, atLeast));
}

export function countStatuses(total: number, statusAt: (row: number) => Status): Counts {
  let [supports, contradicts, inconclusive] = [0, 0, 0];
  for (let row = 0; row < total; row++) {
    const status = statusAt(row);
    if (status === "supports") supports++;
    else if (status === "contradicts") contradicts++;
    else if (status === "inconclusive") inconclusive++;
  }
  return { supports, contradicts, inconclusive };
}

/** The pass-rate rule. */
export function statusOfCounts({ supports, contradicts }: Counts, total: number, passRate: number): Status {
  // Divide, never multiply: 7 / 100 rounds to the same double as the typed 0.07, but 0.07 * 100 exceeds 7.
  // With no queries both shares are NaN, and neither comparison holds.
  if (supports / total >= passRate) return "supports";
  return (total - contradicts) / total < passRate ? "contradicts" : "inconclusive";
}

export function judge(rule: Omit<Evidence, "counts">, queries: Query[]): { status: Status; evidence: Evidence } {
  const { bounds, limit, atLeast, passRate } = rule;
  const total = limit === undefined ? 0 : (bounds ?? queries).length;
  const counts = countStatuses(
    total,
    bounds ? (row) => statusOf(bounds[row], limit, atLeast) : statusReader(queries, rule),
  );
  const status = limit === undefined ? "not_run" : statusOfCounts(counts, total, passRate);
  return { status, evidence: { ...rule, counts } };
}

function requireRule(limit: number | undefined, passRate: number): void {
  if (limit !== undefined && !Number.isFinite(limit)) {
    throw new CardError(`limit must be a finite number, but is ${limit}. Leave it out to set none.`);
  }
  if (!(passRate > 0 && passRate <= 1)) {
    throw new CardError(`passRate must be above 0 and at most 1, but is ${passRate}. Write 95 % as 0.95.`);
  }
}

export interface LimitCheckOptions {
  name: string;
  /** The name of the queries' bracket. A query that lacks it is inconclusive. */
  quantity: string;
  /** Without one the check is not run, and reports show the quantity's range. */
  limit?: number;
  /** The limit is the smallest acceptable value. */
  atLeast?: boolean;
  /** The quantity measures the prediction's error, so that this check may approve by itself. */
  boundsError?: boolean;
  /** Default: guaranteed. */
  basis?: Basis;
  /** Default: whether there is a limit. */
  critical?: boolean;
  /** Show the quantity as a percentage. */
  percent?: boolean;
  summary?: string;
}

/** Checks that a quantity is within a limit for the card's pass rate of its queries. */
export function limitCheck(card: Pick<Card, "queries" | "passRate">, options: LimitCheckOptions): Check {
  const { name, quantity, limit, basis = "guaranteed", critical = limit !== undefined, percent, summary } = options;
  const { atLeast, boundsError } = options;
  requireRule(limit, card.passRate);
  const { status, evidence } = judge({ quantity, limit, atLeast, passRate: card.passRate, percent }, card.queries);
  return { name, basis, status, critical, boundsError, summary, evidence };
}

export interface ErrorBoundOptions {
  /** One for each query. A missing `lower` is 0. */
  bounds: readonly Exclude<BracketInput, number>[];
  basis: "guaranteed" | "statistical";
  /** The share of queries that statistical bounds cover, for the verdict to state. */
  level?: number;
  limit?: number;
  /** Default: 1. */
  passRate?: number;
  name?: string;
}

/** Makes a check from error bounds of any origin. It carries them, so the card needs no queries. */
export function errorBoundCheck({
  bounds,
  basis,
  level,
  limit,
  passRate = 1,
  name = ERROR_BOUND,
}: ErrorBoundOptions): Check {
  requireRule(limit, passRate);
  if (basis !== "guaranteed" && basis !== "statistical") {
    throw new CardError(`basis must be "guaranteed" or "statistical", but is ${basis}.`);
  }
  if (!Array.isArray(bounds)) throw new CardError("bounds must be an array, such as [{ upper: 0.04 }].");
  // An error is never negative, so a negative upper end is out of order, and proves nothing.
  const brackets = Array.from(bounds, (bound) =>
    toBracket({ lower: Math.max(bound?.lower ?? 0, 0), upper: bound?.upper }),
  );
  const { status, evidence } = judge({ quantity: "error", limit, passRate, bounds: brackets }, []);
  return {
    name,
    basis,
    ...(level !== undefined && { level }),
    status,
    critical: limit !== undefined,
    ...(basis === "statistical" && { summary: MARGINAL }),
    evidence,
  };
}
