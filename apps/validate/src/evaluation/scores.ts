import { encloseError, residualScore } from "@rb/energy-bound";
import { errorAgainst, type Field } from "@rb/fv-operators";
import type { Sample } from "./bounds.js";

export interface ScoresTask {
  kind: "scores";
}

/** What one labelled query tells a calibration. */
export interface Score {
  residual: { name: string; value: number };
  error: number;
  /** A guaranteed upper bound on the label's relative L2 distance from the discrete solution. */
  labelDistance: number;
}

/** Labels within this share of the error count as exact, so their distance need not be bracketed any closer. */
const NEGLIGIBLE = 1e-4;

export function scoreOf({ problem, prediction, truth }: Sample): Score {
  const residual = residualScore(problem, prediction);
  const error = errorAgainst(problem, prediction, truth as Field).relativeL2;
  const limits = { "relative-l2": Number.isFinite(error) ? NEGLIGIBLE * error : [] };
  const quick = encloseError(problem, truth as Field, { tolerance: Infinity, limits }).relativeL2;
  const { upper } = quick.upper <= NEGLIGIBLE * error ? quick : encloseError(problem, truth as Field).relativeL2;
  return { residual, error, labelDistance: upper };
}
