import { wholeNumber } from "./input.js";

/** `covered` of `count` new scores were at most the `rank`-th smallest of `size` calibration scores. */
export interface CoverageCounts {
  size: number;
  rank: number;
  count: number;
  covered: number;
}

/**
 * P(C <= covered) for C ~ BetaBinomial(count, rank, size + 1 - rank), the law of the covered count when all scores
 * are exchangeable. Ties can only raise the count, so they make the test conservative.
 */
export function coveragePValue(counts: CoverageCounts): number {
  return Math.exp(logCoveragePValue(counts));
}

/** The natural logarithm of `coveragePValue`, which stays accurate where that underflows. */
export function logCoveragePValue({ size, rank, count, covered }: CoverageCounts): number {
  wholeNumber("size", size, 0);
  wholeNumber("rank", rank, 1, size + 1);
  wholeNumber("count", count, 0);
  wholeNumber("covered", covered, 0, count);
  if (covered === count) return 0;
  if (rank > size) return -Infinity;
  // Ratios of neighbouring terms need no gamma function, whose rounding would swamp the result at large sizes.
  const rise = (c: number) => ((count - c) * (c + rank)) / ((c + 1) * (count - c + size - rank));
  const atMost = logSeries(covered, (i) => 1 / rise(covered - 1 - i));
  const above = Math.log(rise(covered)) + logSeries(count - covered - 1, (i) => rise(covered + 1 + i));
  const logOdds = above - atMost;
  return -Math.max(logOdds, 0) - Math.log1p(Math.exp(-Math.abs(logOdds)));
}

/** log(1 + r(0) + r(0) r(1) + ...) over `length` ratios, for terms that rise and then fall. */
function logSeries(length: number, ratio: (i: number) => number): number {
  let term = 1;
  let sum = 1;
  let logScale = 0;
  for (let i = 0; i < length && term > sum * 1e-30; i++) {
    term *= ratio(i);
    sum += term;
    if (sum > 1e200) {
      logScale += Math.log(sum);
      term /= sum;
      sum = 1;
    }
  }
  return logScale + Math.log(sum);
}
