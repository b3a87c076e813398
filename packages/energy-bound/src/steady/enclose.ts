import {
  type Equation,
  equationOf,
  type Field,
  InputError,
  NO_ENERGY,
  type Problem,
  type Proposer,
  refusalOf,
  requireKeys,
} from "@rb/network";
import { BarrierCertifier } from "../certificate/barrier.js";
import type { Certifier } from "../certificate/certificate.js";
import { correctionOf } from "../certificate/correction.js";
import { FlowCertifier } from "../certificate/flow.js";
import { Goal, type GoalOptions } from "../certificate/goal.js";
import type { Brackets } from "../certificate/measures.js";
import {
  type OutputBracket,
  type OutputLimits,
  type OutputSpecs,
  PreparedOutputs,
  prepareOutputs,
  requireOutputLimits,
} from "../certificate/output-goal.js";
import { SinkCertifier } from "../certificate/sink.js";
import { DEFAULT_MAX_STEPS, tighten } from "../certificate/tighten.js";
import { GoalAim } from "./aim.js";
import { WantedOutputs } from "./wanted-outputs.js";

export interface EncloseOptions extends GoalOptions {
  /** The cap on work, in multigrid cycles. The brackets hold wherever it stops. */
  maxSteps?: number;
  /** Each gets a bracket on the solution's value, at most `tolerance` times the prediction's error wide. */
  outputs?: OutputSpecs | PreparedOutputs;
  outputLimits?: Record<string, OutputLimits>;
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
  /** The prediction's largest error in the cells that are held at a value, which `energy` leaves out. */
  heldError: number;
  outputs?: Record<string, OutputBracket>;
  flows?: Record<string, OutputBracket>;
  /** A better field, with upper bounds on its own error. Inactive cells keep the prediction's values. */
  corrected?: { field: Field; energy: number; l2: number; max: number };
  /** In every cell, u_h - u is within `radius` of `estimate`. */
  errorMap?: { estimate: Field; radius: number };
}

const OPTIONS = [
  "measure",
  "tolerance",
  "limits",
  "peak",
  "maxSteps",
  "outputs",
  "outputLimits",
  "flows",
  "correction",
];

const sideFlows = new WeakMap<Equation, PreparedOutputs>();

function sideFlowsOf(equation: Equation): PreparedOutputs {
  const known = sideFlows.get(equation);
  if (known) return known;
  const flows = new PreparedOutputs(Object.fromEntries(equation.flowNames.map((flow) => [flow, { flow }])));
  sideFlows.set(equation, flows);
  return flows;
}

/** Loads the prediction, and chooses what will certify its corrections. */
function startFrom(equation: Equation, u: Field): Certifier {
  const terms = equation.addedTerms;
  const hasOnlySinks = equation.isMMatrix && terms.length > 0 && !terms.some(({ isLinear }) => isLinear);
  if (equation.coercivity > 0 && !hasOnlySinks) return new FlowCertifier(equation, equation.startFrom(u).rounding);
  equation.startFrom(u, equation.network.zero);
  return hasOnlySinks ? new SinkCertifier(equation) : new BarrierCertifier(equation);
}

/** Whether `energy` is one of a problem's measures. */
export function hasEnergy(problem: Problem): boolean {
  return equationOf(problem).hasEnergy;
}

/**
 * Guaranteed brackets for the error of `u` against the problem's exact discrete solution, rounding included.
 * The multigrid only proposes a correction and a flow; the brackets rest on checking both in double precision.
 */
export function encloseError(problem: Problem, u: Field, options: EncloseOptions = {}): Enclosure {
  return encloseOn(equationOf(problem), u, options);
}

/** The same for an equation, whose own proposer is taken unless another is given. */
export function encloseOn(equation: Equation, u: Field, options: EncloseOptions, propose?: () => Proposer): Enclosure {
  requireKeys("encloseError", options, OPTIONS, "options");
  const { maxSteps = DEFAULT_MAX_STEPS, tolerance = 0.1, outputLimits } = options;
  if (!(maxSteps >= 0)) throw new InputError(`maxSteps must be 0 or more, but is ${maxSteps}`, "maxSteps");
  const goal = new Goal(options);
  if (goal.needsEnergy && !equation.hasEnergy) throw new InputError(`${NO_ENERGY}; use another measure`, "measure");
  const outputs = options.outputs && prepareOutputs(options.outputs).on(equation);
  if (outputLimits) requireOutputLimits(outputLimits, outputs?.map(([name]) => name) ?? []);

  equation.requireWellPosed();
  const certifier = startFrom(equation, u);
  const known = equation.known(u);
  if (!Number.isFinite(known.change)) equation.nodes.requireFinite("prediction", u);
  const wanted = outputs && new WantedOutputs(equation, u, outputs, tolerance, outputLimits);
  const proposer = propose?.() ?? equation.refine("prediction");
  const aim = new GoalAim(equation, known, certifier, proposer, goal, wanted, maxSteps);
  const certificate = tighten(certifier, proposer, aim);
  if (certifier.isProven === false && proposer.exhausted) {
    throw equation.addedTerms.some(({ transport }) => transport) ? refusalOf(equation) : equation.unproven();
  }

  // Spreading `brackets` would take a tenth of a small query's time.
  const { energy, l2, relativeL2, max, mean, peak } = aim.brackets;
  const converged = goal.isWithinTolerance(aim.brackets);
  const { steps } = proposer;
  const enclosure: Enclosure = {
    energy,
    l2,
    relativeL2,
    max,
    mean,
    peak,
    converged,
    steps,
    heldError: known.largestChange,
  };
  if (options.correction) {
    const { corrected, errorMap } = correctionOf(equation, u, known, certificate, max.upper);
    enclosure.corrected = { ...corrected, energy: equation.hasEnergy ? certificate.eta : Number.POSITIVE_INFINITY };
    enclosure.errorMap = errorMap;
  }
  if (options.flows) {
    const flows = new WantedOutputs(equation, u, sideFlowsOf(equation).on(equation), Number.POSITIVE_INFINITY);
    enclosure.flows = flows.enclose(certificate, maxSteps);
  }
  if (wanted) enclosure.outputs = wanted.enclose(certificate, maxSteps);
  return enclosure;
}

/** One enclosure for each prediction. Neighbours that share K (one problem, or `withLoads`) share all set-up. */
export function encloseErrors(
  problems: Problem | readonly Problem[],
  predictions: readonly Field[],
  options: EncloseOptions = {},
): Enclosure[] {
  const shared = { ...options, outputs: options.outputs && prepareOutputs(options.outputs) };
  if (!Array.isArray(problems)) return predictions.map((u) => encloseError(problems as Problem, u, shared));
  if (problems.length === predictions.length) return predictions.map((u, i) => encloseError(problems[i], u, shared));
  const counts = `${problems.length} problems and ${predictions.length} predictions`;
  throw new InputError(`there are ${counts}; give one problem, or one for each prediction`, "prediction");
}
