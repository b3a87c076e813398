import { complement, fraction } from "./decimal.js";
import { probability, wholeNumber } from "./input.js";

/** Binomial tails in doubles are good to about 1e-13; within this of delta, integers decide. */
const NEAR_TIE = 1e-11;
/** Past this size the integers grow too long, and a near tie takes the higher, safe rank. */
const MAX_EXACT_SIZE = 5000;

/** ceil((size + 1)(1 - alpha)), exact for the decimal alpha. A rank above `size` means an infinite bound. */
export function conformalRank(size: number, alpha: number): number {
  wholeNumber("size", size, 0);
  const [numerator, denominator] = fraction(probability("alpha", alpha));
  return size + 1 - Number((BigInt(size + 1) * numerator) / denominator);
}

/**
 * The least rank k with P(Binomial(size, 1 - alpha) >= k) <= delta: the k-th smallest score then covers at least
 * 1 - alpha for all but a share delta of calibration sets. It is size + 1, an infinite bound, when no score will do.
 */
export function pacRank(size: number, alpha: number, delta: number): number {
  wholeNumber("size", size, 0);
  probability("alpha", alpha);
  probability("delta", delta);
  const { first, terms } = binomialTerms(size, alpha);
  const allowed = delta * terms.reduce((sum, term) => sum + term);
  let tail = 0;
  for (const [i, term] of terms.entries()) {
    const misses = first + i;
    tail += term;
    if (tail < allowed * (1 - NEAR_TIE)) continue;
    const nearTie = tail <= allowed * (1 + NEAR_TIE) && size <= MAX_EXACT_SIZE;
    if (!nearTie || !tailIsWithin(size, misses, alpha, delta)) return size + 1 - misses;
  }
  return size + 1 - (first + terms.length - 1);
}

export function rankFor(size: number, alpha: number, delta?: number): number {
  return delta === undefined ? conformalRank(size, alpha) : pacRank(size, alpha, delta);
}

/** The fewest scores that give a finite bound. */
export function minimumSize(alpha: number, delta?: number): number {
  const [numerator, denominator] = fraction(probability("alpha", alpha));
  if (delta === undefined) return Number((denominator - 1n) / numerator);
  // The largest score fails with probability (1 - alpha)^size. Rounding matters only when the ratio is whole.
  const ratio = Math.log(probability("delta", delta)) / Math.log1p(-alpha);
  const nearest = Math.round(ratio);
  if (nearest > MAX_EXACT_SIZE) return Math.ceil(ratio);
  return pacRank(nearest, alpha, delta) <= nearest ? nearest : nearest + 1;
}

/** Multiples of the Binomial(size, p) probabilities from `first` on; those left out are below any double delta. */
function binomialTerms(size: number, p: number): { first: number; terms: number[] } {
  const [peak, negligible] = [1e290, 1e-60];
  const odds = p / complement(p);
  const mode = Math.min(size, Math.floor((size + 1) * p));
  const terms = [peak];
  let first = mode;
  for (let term = peak; first > 0 && term > negligible; first--) {
    term *= first / ((size - first + 1) * odds);
    terms.push(term);
  }
  terms.reverse();
  for (let j = mode, term = peak; j < size && term > negligible; j++) {
    term *= ((size - j) * odds) / (j + 1);
    terms.push(term);
  }
  return { first, terms };
}

/** Whether P(Binomial(size, alpha) <= misses) <= delta, in integers. */
function tailIsWithin(size: number, misses: number, alpha: number, delta: number): boolean {
  const [miss, whole] = fraction(alpha);
  const [numerator, denominator] = fraction(delta);
  const n = BigInt(size);
  let term = (whole - miss) ** n;
  let tail = term;
  for (let j = 0n; j < misses; j++) {
    term = (term * (n - j) * miss) / ((j + 1n) * (whole - miss));
    tail += term;
  }
  return tail * denominator <= numerator * whole ** n;
}
