import { bracketOf, statusOf } from "./bracket.js";
import type { Coverage, Query, Status } from "./schema.js";

/** What the maker of a card knows; the rest of `Coverage` is counted from the queries. */
export type CoverageInput = Omit<Coverage, "total" | "covered" | "missed" | "lower" | "upper" | "status">;

/** A calibrated bound is a limit on the error, which the query's bracket supports, contradicts or leaves open. */
function covers(query: Query, against: string | undefined): Status {
  if (!query.calibrated) return "not_run";
  if (against === undefined) return "inconclusive";
  return statusOf(bracketOf(query, against), query.calibrated.bound ?? Infinity);
}

function countCoverage(queries: Query[], input: CoverageInput): Coverage {
  const counts = { supports: 0, contradicts: 0, inconclusive: 0, not_run: 0 };
  for (const query of queries) counts[covers(query, input.against)]++;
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
