import { calibrate } from "./calibrate.js";
import { magnitudes, type Numbers, record, refuse, wholeNumber } from "./input.js";
import { rankFor } from "./rank.js";
import { allRows, seededUniform, shuffleFront, take, type Uniform } from "./sampling.js";
import { checkMode, type Mode, scores } from "./score.js";

export interface StudyOptions {
  alpha?: number;
  delta?: number;
  mode?: Mode;
  /** How many rows each split calibrates on; it tests on the rest. Default half. */
  calibrationSize?: number;
  /** Default 200. */
  splits?: number;
  /** A whole number below 2^32. Default 0. */
  seed?: number;
}

export interface Study {
  mean: number;
  /** The standard deviation over the splits, dividing by their number. */
  std: number;
  min: number;
  max: number;
  coverages: Float64Array;
}

/** Coverage over random splits of labelled queries into a calibration set and a test set. */
export function coverageStudy(residuals: Numbers, errors: Numbers, options: StudyOptions = {}): Study {
  record("the options", options, ["alpha", "delta", "mode", "calibrationSize", "splits", "seed"]);
  const { alpha = 0.1, delta, mode = "ratio", splits = 200, seed = 0 } = options;
  const r = magnitudes("residuals", residuals);
  const e = magnitudes("errors", errors, r.length);
  if (r.length < 2) refuse("the number of queries", "at least 2, to calibrate and to test", r.length);
  const size = wholeNumber("calibrationSize", options.calibrationSize ?? Math.floor(r.length / 2), 1, r.length - 1);
  const uniform = seededUniform(wholeNumber("seed", seed, 0, 2 ** 32 - 1));
  const coverages = new Float64Array(wholeNumber("splits", splits, 1, 1e8));

  if (checkMode("mode", mode) === "ratio") {
    const sorted = scores(r, e, 1).sort();
    const rank = rankFor(size, alpha, delta);
    for (let i = 0; i < splits; i++) coverages[i] = sortedSplit(sorted, size, rank, uniform);
  } else {
    const rows = allRows(r.length);
    const [first, rest] = [rows.subarray(0, size), rows.subarray(size)];
    for (let i = 0; i < splits; i++) {
      shuffleFront(rows, size, uniform);
      const calibration = calibrate(take(r, first), take(e, first), { alpha, delta, mode });
      coverages[i] = calibration.evaluate(take(r, rest), take(e, rest)).coverage;
    }
  }
  return summarise(coverages);
}

/**
 * The coverage of one random split. Dealing the scores out from the largest down, the deal can stop at the
 * calibration set's quantile: the test scores dealt before it, and not tied with it, are the misses.
 */
function sortedSplit(sorted: Float64Array, size: number, rank: number, uniform: Uniform): number {
  let undealt = size;
  let tested = 0;
  let missed = 0;
  for (let i = sorted.length - 1; undealt >= rank; i--) {
    if (i + 1 < sorted.length && sorted[i] < sorted[i + 1]) missed = tested;
    const calibrates = Number(uniform() * (i + 1) < undealt);
    undealt -= calibrates;
    tested += 1 - calibrates;
  }
  return (sorted.length - size - missed) / (sorted.length - size);
}

function summarise(coverages: Float64Array): Study {
  const mean = coverages.reduce((sum, value) => sum + value) / coverages.length;
  const squares = coverages.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const min = coverages.reduce((a, b) => Math.min(a, b));
  const max = coverages.reduce((a, b) => Math.max(a, b));
  return { mean, std: Math.sqrt(squares / coverages.length), min, max, coverages };
}
