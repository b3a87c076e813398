import { refusalOf } from "../equation/barrier.js";
import type { Equation } from "../equation/equation.js";
import type { Proposer } from "../equation/proposer.js";
import type { Field } from "../input/field.js";
import { requireKeys } from "../input/keys.js";
import { equationOf, type Problem } from "../problem/problem.js";

const MAX_STEPS = 2000;

/** Stopping at rounding counts as solved only if the estimated error is then under this. */
const WORST_FLOOR = 1e-4;

export interface SolveOptions {
  /** The estimated energy error, relative to that of a zero field. Default: as small as rounding allows. */
  tolerance?: number;
}

/**
 * Far past double precision, one wild step can make the estimate small. But a field w that is within a share of the
 * solution, in energy, has a residual s with |w's| under that share of its squared energy.
 */
function isRefuted(equation: Equation, { field, gained }: Proposer, share: number): boolean {
  if (!equation.hasEnergy) return false;
  const { memory, network } = equation;
  const residual = equation.residualFor("solution");
  equation.residual(field, residual, network.zero);
  return !(Math.abs(memory.workspace.exact.dot(field, residual, memory.count).value) <= 3 * share * gained);
}

/** The discrete solution, with held cells at their values and 0 in inactive ones. */
export function solve(problem: Problem, options: SolveOptions = {}): Field {
  requireKeys("solve", options, ["tolerance"]);
  const { tolerance = 1e-16 } = options;
  const equation = equationOf(problem);
  equation.requireWellPosed();
  const proposer = equation.refine("zero");
  const isWithin = (share: number): boolean => proposer.remaining <= share * share * proposer.gained;
  while (!proposer.exhausted && !isWithin(tolerance) && proposer.steps < MAX_STEPS) proposer.step();
  const isSolved = isWithin(Math.max(tolerance, proposer.exhausted ? WORST_FLOOR : 0));
  if (!isSolved || isRefuted(equation, proposer, Math.max(tolerance, WORST_FLOOR))) {
    const mayHaveNoSolution = equation.coercivity === 0 && equation.addedTerms.some(({ isLinear }) => !isLinear);
    throw mayHaveNoSolution ? refusalOf(equation) : equation.unsolvable(proposer.steps);
  }
  return equation.nodes.readSolution(equation.admit(proposer.field));
}
