// Every bracket, from ||u_h - w||_K <= eta and the sizes of v = w - u and w.
import type { Reach } from "@rb/fv-operators/internal";
import { around, type Bracket, bracket } from "./bracket.js";
import { rootAbove, rootBelow, UNDERFLOW } from "./rounding.js";
import type { Known, Survey } from "./survey.js";

/** With e = u_h - u, and u_h the exact discrete solution. */
export interface Brackets {
  /** sqrt(e'Ke), over the cells that are not fixed. */
  energy: Bracket;
  /** Weighted by volume. */
  l2: Bracket;
  /** l2 over the norm of u_h. */
  relativeL2: Bracket;
  /** The largest |e|. */
  max: Bracket;
  /** Of u_h, weighted by volume. */
  mean: Bracket;
  /** The largest value of u_h, in a cell or on a wall. */
  peak: Bracket;
}

export interface Evidence {
  known: Known;
  survey: Survey;
  eta: number;
  /** Bounds the rounding of r + s, in the norm of K^-1. */
  rounding: number;
  reach: Reach;
  /** The relative error of a sum. */
  gamma: number;
}

/** ||e||^2 = v'(r + s) + ||e - v||^2, where the computed residuals cost at most (||e|| + eta) rounding. */
export function energyBracket({ survey, eta, rounding, gamma }: Evidence): Bracket {
  const doubt = (gamma * survey.gainMass + eta * rounding) * (1 + gamma);
  const lower = rootBelow(survey.gain - doubt, gamma) - rounding * (1 + gamma);
  const upper = rootAbove(Math.max(survey.gain + doubt + eta * eta * (1 + gamma), 0), gamma) + rounding * (1 + gamma);
  return bracket(lower, upper, 0);
}

/** The norm of a field whose free part lies within `radius` of one with the squared norm `free`. */
function normBracket(free: number, held: number, radius: number, gamma: number): Bracket {
  const low = Math.max(rootBelow(free, gamma) - radius, 0);
  const high = rootAbove(free, gamma) + radius;
  return bracket(rootBelow(low * low + held, gamma), rootAbove(high * high + held, gamma), 0);
}

/** How far u_h can be from w: in L2, and in any one cell. */
export function radii({ eta, reach, gamma }: Evidence): { l2: number; max: number } {
  return { l2: eta * reach.span * (1 + 2 * gamma), max: eta * reach.largest * (1 + 2 * gamma) };
}

export function allBrackets(evidence: Evidence): Brackets {
  const { known, survey, gamma } = evidence;
  const radius = radii(evidence);
  const l2 = normBracket(survey.change, known.change, radius.l2, gamma);
  const norm = normBracket(survey.square, known.square, radius.l2, gamma);
  const change = around(survey.largestChange, radius.max + Number.EPSILON * survey.largestChange);
  const heldChange = around(known.largestChange, 0);
  const peak = around(survey.peak, radius.max + survey.peakError);
  // By Cauchy-Schwarz, which also bounds the sizes of the sum's terms.
  const sumRounding = gamma * rootAbove(survey.square + known.square, gamma) * Math.sqrt(known.volume);
  const meanRadius = (radius.l2 * Math.sqrt(known.freeVolume) + 2 * sumRounding + UNDERFLOW ** 2) / known.volume;
  return {
    energy: energyBracket(evidence),
    l2,
    relativeL2: bracket((l2.lower / norm.upper) * (1 - gamma), (l2.upper / norm.lower) * (1 + gamma), 0),
    max: bracket(Math.max(change.lower, heldChange.lower), Math.max(change.upper, heldChange.upper), 0),
    mean: around((survey.sum + known.sum) / known.volume, meanRadius * (1 + gamma)),
    // With no free cell and no wall that follows one, the known values are all there is.
    peak: bracket(
      Math.max(peak.lower, known.peak),
      survey.peak === Number.NEGATIVE_INFINITY ? known.peak : Math.max(peak.upper, known.peak),
    ),
  };
}
