import { complement, decimal, fraction } from "./decimal.js";
import { finiteMagnitude, finiteMagnitudes, magnitudes, type Numbers, probability } from "./input.js";
import { firstIndex, sortPairs } from "./order-statistics.js";

/** Compensated sums are good to a few roundings; within this of the level, integers decide. */
const NEAR_TIE = 16 * Number.EPSILON;

/** Calibration scores with likelihood ratios, prepared once and asked for many test weights. */
export class WeightedScores {
  /** Ascending. */
  readonly scores: Float64Array;
  readonly weights: Float64Array;
  readonly #alpha: number;
  readonly #level: number;
  /** The largest weight: sums are kept in this unit, so that none overflows. */
  readonly #unit: number;
  readonly #sums: Float64Array;
  #exact?: { sums: bigint[]; exponent: number };

  constructor(scores: Float64Array, weights: Float64Array, alpha: number) {
    [this.scores, this.weights] = sortPairs(scores, weights);
    this.#alpha = alpha;
    this.#level = complement(alpha);
    this.#unit = weights.reduce((largest, weight) => Math.max(largest, weight), 0);
    this.#sums = new Float64Array(scores.length);
    let sum = 0;
    let lost = 0;
    for (let i = 0; i < scores.length; i++) {
      const term = this.weights[i] / this.#unit + lost;
      const next = sum + term;
      lost = term - (next - sum);
      this.#sums[i] = Math.max(sum, next);
      sum = next;
    }
  }

  /** The least score with 1 - alpha of all weight at or below it, the test weight lying at Infinity. */
  quantile(testWeight: number): number {
    if (this.#unit === 0) return Infinity;
    const sums = this.#sums;
    const needed = this.#level * (sums[sums.length - 1] + testWeight / this.#unit);
    const index = firstIndex(sums.length, (i) =>
      Math.abs(sums[i] / needed - 1) <= NEAR_TIE ? this.#reachesExactly(i, testWeight) : sums[i] > needed,
    );
    return this.scores[index] ?? Infinity;
  }

  /** How many unweighted scores would give a coverage that varies as much: by Kish's rule, or by the misses if fewer. */
  effectiveSize(): number {
    if (this.#unit === 0) return 0;
    const total = this.#sums[this.#sums.length - 1];
    let squares = 0;
    let variance = 0;
    for (let i = 0; i < this.weights.length; i++) {
      const square = (this.weights[i] / this.#unit / total) ** 2;
      squares += square;
      variance += square * (this.#sums[i] > this.#level * total ? this.#level : this.#alpha) ** 2;
    }
    return Math.round(Math.min(1 / squares, (this.#alpha * this.#level) / variance));
  }

  #reachesExactly(index: number, testWeight: number): boolean {
    this.#exact ??= exactSums(this.weights);
    const { sums, exponent } = this.#exact;
    const test = decimal(testWeight);
    const common = Math.min(exponent, test.exponent);
    const scale = 10n ** BigInt(exponent - common);
    const total = sums[sums.length - 1] * scale + test.digits * 10n ** BigInt(test.exponent - common);
    const [miss, whole] = fraction(this.#alpha);
    return sums[index] * scale * whole >= (whole - miss) * total;
  }
}

/** Running sums of the weights, read as decimals, in units of 10^exponent. */
function exactSums(weights: Float64Array): { sums: bigint[]; exponent: number } {
  const decimals = new Map(Array.from(new Set(weights), (weight) => [weight, decimal(weight)]));
  let exponent = 0;
  for (const weight of decimals.values()) exponent = Math.min(exponent, weight.exponent);
  const integers = new Map<number, bigint>();
  for (const [weight, exact] of decimals) integers.set(weight, exact.digits * 10n ** BigInt(exact.exponent - exponent));
  let sum = 0n;
  const sums = Array.from(weights, (weight) => {
    sum += integers.get(weight) as bigint;
    return sum;
  });
  return { sums, exponent };
}

/** The weighted conformal quantile of scores; Infinity when the test weight's share exceeds alpha. */
export function weightedQuantile(scores: Numbers, weights: Numbers, testWeight: number, alpha: number): number {
  const values = magnitudes("scores", scores);
  const ratios = finiteMagnitudes("weights", weights, values.length);
  const weighted = new WeightedScores(values, ratios, probability("alpha", alpha));
  return weighted.quantile(finiteMagnitude("testWeight", testWeight));
}
