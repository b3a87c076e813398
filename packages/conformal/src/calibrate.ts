import { Calibration } from "./calibration.js";
import { type Context, copyContext } from "./context.js";
import {
  ConformalInputError,
  finiteMagnitude,
  finiteMagnitudes,
  groupName,
  list,
  magnitude,
  magnitudes,
  type Numbers,
  probability,
  record,
  wholeNumber,
} from "./input.js";
import type { Group, Model, Stratum } from "./model.js";
import { selectRank } from "./order-statistics.js";
import { rankFor } from "./rank.js";
import { allRows, seededUniform, shuffleFront, take } from "./sampling.js";
import { checkMode, fitExponent, type Mode, scores } from "./score.js";
import { WeightedScores } from "./weighted.js";

export interface CalibrateOptions {
  /** The share of queries that the bound may miss. Default 0.1. */
  alpha?: number;
  /** The chance allowed that this calibration set covers less than 1 - alpha. Without it, that holds on average. */
  delta?: number;
  /** Default "ratio". "power" spends part of the rows on fitting the exponent, and calibrates on the rest. */
  mode?: Mode;
  /** How many rows the power mode fits on. Default half. */
  fitSize?: number;
  /** An exponent chosen without looking at these rows, in place of a fit. */
  exponent?: number;
  /** Each row's group: every group is calibrated alone. */
  groups?: ArrayLike<Group>;
  /** Each row's likelihood ratio, deployment over calibration, in any unit. */
  weights?: Numbers;
  context?: Context;
  /** The largest relative distance of a label from the solution that error brackets speak of. */
  labelDistance?: number;
}

const OPTIONS = ["alpha", "delta", "mode", "fitSize", "exponent", "groups", "weights", "context", "labelDistance"];

/** Learns a bound on the error from the residual, by split conformal prediction, in linear time. */
export function calibrate(residuals: Numbers, errors: Numbers, options: CalibrateOptions = {}): Calibration {
  const { alpha, delta, mode } = checkOptions(options);
  const allResiduals = magnitudes("residuals", residuals);
  const count = allResiduals.length;
  const allErrors = magnitudes("errors", errors, count);
  const weights = options.weights && finiteMagnitudes("weights", options.weights, count);
  const groups = options.groups && list("groups", options.groups, count);

  let exponent = finiteMagnitude("exponent", options.exponent ?? 1);
  let kept: Uint32Array | undefined;
  if (mode === "power" && options.exponent === undefined) {
    const fitSize = wholeNumber("fitSize", options.fitSize ?? Math.floor(count / 2), 0, count);
    const rows = allRows(count);
    // The first rows of a sorted or grouped table are no fair sample, and neither is what they leave.
    if (groups || isSorted(allResiduals) || isSorted(allErrors)) shuffleFront(rows, fitSize, seededUniform(0));
    const fitted = rows.subarray(0, fitSize);
    exponent = fitExponent(take(allResiduals, fitted), take(allErrors, fitted));
    kept = rows.subarray(fitSize);
  }

  const stratum = (rows: ArrayLike<number> | undefined, ratios?: Float64Array): Stratum => {
    const pick = (values: Float64Array) => (rows ? take(values, rows) : values);
    const own = pick(allResiduals);
    const values = scores(own, pick(allErrors), exponent);
    const weighted = ratios && new WeightedScores(values, pick(ratios), alpha);
    const rank = rankFor(values.length, alpha, delta);
    return { size: values.length, rank, quantile: selectRank(values, rank), range: rangeOf(own), weighted };
  };

  const pooled = stratum(kept, groups ? undefined : weights);
  const model: Model = { alpha, delta, mode, exponent, pooled, context: copyContext(options.context ?? {}) };
  if (groups) {
    const members = rowsByGroup(groups, kept ?? allRows(count));
    model.groups = new Map(Array.from(members, ([name, rows]) => [name, stratum(rows, weights)]));
  }
  if (options.labelDistance !== undefined) {
    const medianError = count === 0 ? 0 : selectRank(allErrors.slice(), Math.ceil(count / 2));
    model.labels = { distance: magnitude("labelDistance", options.labelDistance), medianError };
  }
  return new Calibration(model);
}

function checkOptions(options: CalibrateOptions): Pick<Model, "alpha" | "delta" | "mode"> {
  record("the options", options, OPTIONS);
  const { alpha = 0.1, delta, exponent, fitSize, weights } = options;
  const mode = checkMode("mode", options.mode ?? ((exponent ?? 1) === 1 ? "ratio" : "power"));
  if (mode === "ratio" && (exponent ?? 1) !== 1) {
    throw new ConformalInputError(`the ratio mode has exponent 1, not ${exponent}: use mode "power"`);
  }
  if (fitSize !== undefined && (mode !== "power" || exponent !== undefined)) {
    throw new ConformalInputError('fitSize needs mode "power" and no exponent: otherwise nothing is fitted');
  }
  if (weights && delta !== undefined) {
    throw new ConformalInputError("delta holds only for unweighted scores: leave out delta or weights");
  }
  return { alpha: probability("alpha", alpha), delta: delta === undefined ? delta : probability("delta", delta), mode };
}

function isSorted(values: Float64Array): boolean {
  let rising = true;
  let falling = true;
  for (let i = 1; i < values.length && (rising || falling); i++) {
    rising &&= values[i - 1] <= values[i];
    falling &&= values[i - 1] >= values[i];
  }
  return rising !== falling;
}

function rangeOf(residuals: Float64Array): Stratum["range"] {
  let lower = Infinity;
  let upper = 0;
  for (let i = 0; i < residuals.length; i++) {
    if (residuals[i] < lower) lower = residuals[i];
    if (residuals[i] > upper) upper = residuals[i];
  }
  return residuals.length > 0 ? { lower, upper } : undefined;
}

function rowsByGroup(groups: ArrayLike<Group>, rows: Uint32Array): Map<string, number[]> {
  const members = new Map<string, number[]>();
  for (const row of rows) {
    const name = groupName(groups[row], row);
    const found = members.get(name);
    if (found) found.push(row);
    else members.set(name, [row]);
  }
  return members;
}
