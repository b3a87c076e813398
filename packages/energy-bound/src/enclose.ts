import { type Field, InputError, type Problem, type SideName } from "@rb/fv-operators";
import { INACTIVE, type Network, networkOf, type Reach, Refinement } from "@rb/fv-operators/internal";
import type { Bracket } from "./bracket.js";
import type { Certificate } from "./certificate.js";
import { Goal, type GoalOptions } from "./goal.js";
import { allBrackets, type Brackets, type Evidence, radii } from "./measures.js";
import { encloseFlows, encloseWeighted } from "./outputs.js";
import { residualError, sumError } from "./rounding.js";
import { type Survey, surveyFree, surveyKnown } from "./survey.js";
import { tighten } from "./tighten.js";

export const DEFAULT_MAX_STEPS = 200;

export interface EncloseOptions extends GoalOptions {
  /** The cap on work, in multigrid cycles. The brackets hold wherever it stops. */
  maxSteps?: number;
  /** Weights c, by name: each gets a bracket for the sum of c times u_h, at the cost of one rough solve. */
  outputs?: Record<string, Field>;
  /** Bracket the outward flow through each side, at the cost of one rough solve for each that is not prescribed. */
  flows?: boolean;
  /** Return `corrected` and `errorMap`. */
  correction?: boolean;
}

/** Every bracket holds; those that the options name are also tight. */
export interface Enclosure extends Brackets {
  /** Whether the measure's bracket is within the tolerance. */
  converged: boolean;
  steps: number;
  outputs?: Record<string, Bracket>;
  flows?: Partial<Record<SideName, Bracket>>;
  /** A better field, with upper bounds on its own error. Inactive cells keep the prediction's values. */
  corrected?: { field: Field; energy: number; l2: number; max: number };
  /** In every cell, u_h - u is within `radius` of `estimate`. */
  errorMap?: { estimate: Field; radius: number };
}

/** Stands in until the first certificate, where only the energy matters. */
function blankSurvey(): Survey {
  return { change: 0, square: 0, sum: 0, largestChange: 0, peak: 0, gain: 0, gainMass: 0, peakError: 0 };
}

function correctionOf(
  network: Network,
  u: Field,
  w: number,
  evidence: Evidence,
  largestError: number,
): Partial<Enclosure> {
  const field = network.readSolution(w);
  const roles = network.problem.operator.roles?.of;
  const estimate = new Float64Array(field.data.length);
  for (let i = 0; i < estimate.length; i++) {
    if (roles?.[i] === INACTIVE) field.data[i] = u.data[i];
    else estimate[i] = field.data[i] - u.data[i];
  }
  const { l2, max } = radii(evidence);
  return {
    corrected: { field, energy: evidence.eta, l2, max },
    errorMap: { estimate: { shape: [...field.shape], data: estimate }, radius: max + Number.EPSILON * largestError },
  };
}

/**
 * Guaranteed brackets for the error of `u` against the problem's exact discrete solution, rounding included.
 * The multigrid only proposes a correction and a flow; the brackets rest on checking both in double precision.
 */
export function encloseError(problem: Problem, u: Field, options: EncloseOptions = {}): Enclosure {
  const { maxSteps = DEFAULT_MAX_STEPS } = options;
  if (!(maxSteps >= 0)) throw new InputError(`maxSteps must be 0 or more, but is ${maxSteps}`, "maxSteps");
  const goal = new Goal(options);
  const network = networkOf(problem);
  const gamma = sumError(network);
  const { start, startResidual: r } = network.frame;
  const startSizes = network.startFrom(u);
  const known = surveyKnown(network, u);
  if (!Number.isFinite(known.change)) network.requireFinite("prediction", u);

  const refinement = new Refinement(network, "field", start, r);
  const survey = (): Survey => surveyFree(network, start, refinement.field, r, refinement.residual);
  let startRounding = residualError(startSizes, gamma);
  let latest: Survey | undefined;
  let evidence!: Evidence;
  let brackets!: Brackets;
  const certificate = tighten(network, refinement, {
    maxSteps,
    needsReach: !goal.isEnergyOnly,
    wouldDo: (eta: number, reach: Reach): boolean => {
      latest ??= goal.isEnergyOnly ? blankSurvey() : survey();
      latest.gain = refinement.gained;
      return goal.isMet(allBrackets({ known, survey: latest, eta, rounding: 0, reach, gamma }));
    },
    accepts: ({ eta, rounding }: Certificate, reach: Reach): boolean => {
      if (reach.cells !== network.reach.cells) startRounding = residualError(network.residual(start, r, reach), gamma);
      latest = survey();
      evidence = { known, survey: latest, eta, rounding: rounding + startRounding, reach, gamma };
      brackets = allBrackets(evidence);
      return goal.isMet(brackets);
    },
  });

  // Spreading `brackets` would take a tenth of a small query's time.
  const { energy, l2, relativeL2, max, mean, peak } = brackets;
  const converged = goal.isWithinTolerance(brackets);
  const enclosure: Enclosure = { energy, l2, relativeL2, max, mean, peak, converged, steps: refinement.steps };
  const corrected = { w: refinement.field, s: refinement.residual, certificate, maxSteps };
  if (options.correction) Object.assign(enclosure, correctionOf(network, u, corrected.w, evidence, brackets.max.upper));
  if (options.flows) enclosure.flows = encloseFlows(network, corrected);
  if (options.outputs) {
    const named = Object.entries(options.outputs);
    enclosure.outputs = Object.fromEntries(
      named.map(([name, c]) => [name, encloseWeighted(network, corrected, name, c)]),
    );
  }
  return enclosure;
}

/** One enclosure for each prediction. Neighbours that share K (one problem, or `withLoads`) share all set-up. */
export function encloseErrors(
  problems: Problem | readonly Problem[],
  predictions: readonly Field[],
  options: EncloseOptions = {},
): Enclosure[] {
  if (!Array.isArray(problems)) return predictions.map((u) => encloseError(problems as Problem, u, options));
  if (problems.length === predictions.length) return predictions.map((u, i) => encloseError(problems[i], u, options));
  const counts = `${problems.length} problems and ${predictions.length} predictions`;
  throw new InputError(`there are ${counts}; give one problem, or one for each prediction`, "prediction");
}
