import type { Context } from "./context.js";
import type { Mode } from "./score.js";
import type { WeightedScores } from "./weighted.js";

export interface Bracket {
  lower: number;
  upper: number;
}

/** Groups are compared as text, so 1 and "1" are the same group. */
export type Group = string | number;

/** What was learnt from one set of exchangeable scores: all of them, or one group. */
export interface Stratum {
  size: number;
  rank: number;
  quantile: number;
  /** Of the residuals; undefined when there were none. */
  range?: Bracket;
  weighted?: WeightedScores;
}

/** Everything that a calibration knows, and that its file holds. */
export interface Model {
  alpha: number;
  delta?: number;
  mode: Mode;
  exponent: number;
  pooled: Stratum;
  groups?: Map<string, Stratum>;
  labels?: { distance: number; medianError: number };
  context: Context;
}
