import { coveragePValue } from "./beta-binomial.js";
import type { Bracket, Stratum } from "./model.js";
import { conformalRank } from "./rank.js";

/** How often exchangeable data may be called BROKEN: the normal tail beyond two standard deviations. */
export const FALSE_ALARM_RATE = 0.02275;

/** What is proven about one query's calibrated bound. */
export type Outcome = "covered" | "missed" | "open";

export type Tally = Record<Outcome, number>;

/** A batch's coverage, known from the errors. "holds" means not refuted. */
export interface Coverage {
  target: number;
  count: number;
  covered: number;
  coverage: number;
  /** The chance of so few covered, were the queries exchangeable with the calibration set. */
  pValue: number;
  status: "holds" | "BROKEN";
  groups?: GroupCoverage[];
}

/** A batch's coverage, bracketed from brackets of the errors. */
export interface CoverageBracket extends Bracket {
  target: number;
  count: number;
  /** Proven covered. */
  covered: number;
  /** Proven missed. */
  missed: number;
  pValue: Bracket;
  status: "holds" | "BROKEN" | "undecided";
  groups?: GroupCoverage[];
}

export interface GroupCoverage {
  group: string;
  count: number;
  covered: number;
  missed: number;
}

/**
 * The p-values if every open query missed and if every one was covered. Each group is tested alone, and the least
 * p-value is multiplied by the number of tests (Bonferroni), so that the false-alarm rate is that of the whole batch.
 */
export function pValueBracket(tallies: Iterable<[Stratum, Tally]>, alpha: number): Bracket {
  let [tests, lower, upper] = [0, 1, 1];
  for (const [stratum, { covered, missed, open }] of tallies) {
    const size = stratum.weighted?.effectiveSize() ?? stratum.size;
    const rank = stratum.weighted ? Math.min(conformalRank(size, alpha), size) : stratum.rank;
    if (size === 0 || rank > size) continue;
    const count = covered + missed + open;
    lower = Math.min(lower, coveragePValue({ size, rank, count, covered }));
    upper = Math.min(upper, coveragePValue({ size, rank, count, covered: covered + open }));
    tests++;
  }
  const adjusted = (p: number) => Math.min(1, p * Math.max(tests, 1));
  return { lower: adjusted(lower), upper: adjusted(upper) };
}
