import { bracketOf, statusOf } from "./bracket.js";
import type { Coverage, Query, Status } from "./schema.js";

/** What the maker of a card knows; the rest of `Coverage` is counted from the queries. */
export type CoverageInput = Omit<Coverage, "total" | "covered" | "missed" | "lower" | "upper" | "status">;

/** A calibrated bound is a limit on the error, which the query's bracket supports, contradicts or leaves open. */
function covers(query: Query, against: string | undefined, labelDistance = 0): Status {
  if (!query.calibrated) return "not_run";
  if (against === undefined) return "inconclusive";
  const { bound } = query.calibrated;
  if (bound === null) return "supports";
  // The bound is about labels, and those at a relative distance d change an error e by at most d (1 + e).
  const margin = labelDistance * (1 + bound);
  const [strict, lenient] = [bound - margin, bound + margin].map((limit) => statusOf(bracketOf(query, against), limit));
  return strict === lenient ? strict : "inconclusive";
}

function countCoverage(queries: Query[], input: CoverageInput): Coverage {
  const counts = { supports: 0, contradicts: 0, inconclusive: 0, not_run: 0 };
  for (const query of queries) counts[covers(query, input.against, input.labelDistance)]++;
  const { supports: covered, contradicts: missed } = counts;
  const total = queries.length - counts.not_run;

  const counted = { ...input, total, covered, missed };
  if (total === 0 || input.against === undefined) return { ...counted, lower: 0, upper: 1, status: "undecided" };
  const status = total - missed < input.needed ? "BROKEN" : covered >= input.needed ? "holds" : "undecided";
  return { ...counted, lower: covered / total, upper: (total - missed) / total, status };
}

/** Brackets the batch's coverage, marks the calibrated bounds that are refuted, and withdraws all if it is BROKEN. */
export function testCalibration(queries: Query[], input?: CoverageInput): { queries: Query[]; coverage?: Coverage } {
  const coverage = input && countCoverage(queries, input);
  const against = input ? input.against : "relativeL2";
  const marked = queries.map((query) => {
    if (!query.calibrated) return query;
    const { withdrawn: _, ...calibrated } = query.calibrated;
    calibrated.refuted = covers(query, against) === "contradicts";
    return { ...query, calibrated: coverage?.status === "BROKEN" ? { ...calibrated, withdrawn: true } : calibrated };
  });
  return { queries: marked, coverage };
}
