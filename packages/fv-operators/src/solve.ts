import type { Field } from "./field.js";
import { type Network, networkOf } from "./network.js";
import type { Problem } from "./problem.js";
import { Refinement, type RefinementName, residualVector } from "./refinement.js";

const MAX_STEPS = 2000;

/** Stopping at rounding counts as solved only if the estimated error is then under this. */
const WORST_FLOOR = 1e-4;

export interface SolveOptions {
  /** The estimated energy error, relative to that of a zero field. Default: as small as rounding allows. */
  tolerance?: number;
}

/** Starts from a zero field, under whatever loads the network has. */
export function refineFromZero(network: Network, name: RefinementName): Refinement {
  const start = network.vector(name);
  const residual = residualVector(network, name);
  network.workspace.exact.clear(start, network.cells);
  network.residual(start, residual);
  return new Refinement(network, name, start, residual);
}

/** The discrete solution, with held cells at their values and 0 in inactive ones. */
export function solve(problem: Problem, { tolerance = 1e-16 }: SolveOptions = {}): Field {
  const network = networkOf(problem);
  const refinement = refineFromZero(network, "field");
  const isWithin = (share: number): boolean => refinement.remaining <= share * share * refinement.gained;
  while (!refinement.exhausted && !isWithin(tolerance) && refinement.steps < MAX_STEPS) refinement.step();
  if (isWithin(Math.max(tolerance, refinement.exhausted ? WORST_FLOOR : 0))) {
    return network.readSolution(refinement.field);
  }
  throw new Error(
    `the solver did not converge in ${refinement.steps} steps; the contrast may be beyond double precision`,
  );
}
