import { complement } from "./decimal.js";
import { finiteMagnitude, magnitude, magnitudes, type Numbers, probability, record, wholeNumber } from "./input.js";
import { firstIndex } from "./order-statistics.js";
import { conformalRank } from "./rank.js";
import { boundAt, score, scores } from "./score.js";

export interface AdaptiveOptions {
  /** Default 0.1. */
  alpha?: number;
  /** The step by which the level follows the misses. Default 0.005. */
  gamma?: number;
  /** How many of the latest scores are kept. Default 1000, or the starting set's size if that is larger. */
  window?: number;
  /** Of the residual. Default 1. */
  exponent?: number;
}

/**
 * Adaptive conformal inference (Gibbs and Candès 2021), for a stream whose errors become known as it goes.
 * On any sequence at all, the share of misses in the first T updates is at most alpha + (alpha + gamma) / (gamma T).
 */
export class AdaptiveCalibration {
  readonly alpha: number;
  readonly target: number;
  readonly gamma: number;
  readonly window: number;
  readonly exponent: number;
  #level: number;
  #count = 0;
  #covered = 0;
  /** A ring in order of arrival, whose next victim is `#oldest`, and the same scores in ascending order. */
  readonly #arrivals: number[];
  #oldest = 0;
  readonly #sorted: number[];

  /** Use `adaptiveCalibration`. */
  constructor(residuals: Numbers, errors: Numbers, options: AdaptiveOptions) {
    record("the options", options, ["alpha", "gamma", "window", "exponent"]);
    const checked = magnitudes("residuals", residuals);
    this.alpha = probability("alpha", options.alpha ?? 0.1);
    this.target = complement(this.alpha);
    this.gamma = probability("gamma", options.gamma ?? 0.005);
    this.window = wholeNumber("window", options.window ?? Math.max(1000, checked.length), 1);
    this.exponent = finiteMagnitude("exponent", options.exponent ?? 1);
    this.#level = this.alpha;
    const latest = scores(checked, magnitudes("errors", errors, checked.length), this.exponent).slice(-this.window);
    this.#arrivals = Array.from(latest);
    this.#sorted = Array.from(latest.sort());
  }

  /** The miss rate now aimed at. At zero or below, the bound is Infinity. */
  get level(): number {
    return this.#level;
  }

  /** The number of updates. */
  get count(): number {
    return this.#count;
  }

  /** The share of updates that were covered; undefined before the first. */
  get coverage(): number | undefined {
    return this.#count > 0 ? this.#covered / this.#count : undefined;
  }

  bound(residual: number): number {
    const size = this.#sorted.length;
    const rank = this.#level <= 0 ? size + 1 : this.#level >= 1 ? 1 : conformalRank(size, this.#level);
    return boundAt(this.#sorted[rank - 1] ?? Infinity, magnitude("residual", residual), this.exponent);
  }

  /** Learns from one query, and returns whether the bound in force covered it. */
  update(residual: number, error: number): boolean {
    const covered = magnitude("error", error) <= this.bound(residual);
    // The cap keeps a long run of ties from banking credit against later misses.
    this.#level = Math.min(1, this.#level + this.gamma * (this.alpha - Number(!covered)));
    this.#count++;
    this.#covered += Number(covered);
    this.#remember(score(residual, error, this.exponent));
    return covered;
  }

  #remember(value: number): void {
    const sorted = this.#sorted;
    const place = (wanted: number) => firstIndex(sorted.length, (i) => sorted[i] >= wanted);
    if (sorted.length < this.window) {
      this.#arrivals.push(value);
    } else {
      sorted.splice(place(this.#arrivals[this.#oldest]), 1);
      this.#arrivals[this.#oldest] = value;
      this.#oldest = (this.#oldest + 1) % this.window;
    }
    sorted.splice(place(value), 0, value);
  }
}

/** Starts adaptive conformal inference from a calibration set, which may be empty. */
export function adaptiveCalibration(
  residuals: Numbers,
  errors: Numbers,
  options: AdaptiveOptions = {},
): AdaptiveCalibration {
  return new AdaptiveCalibration(residuals, errors, options);
}
