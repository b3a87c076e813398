import type { Field, Problem } from "@rb/fv-operators";
import { networkOf, type Reach, refineFromZero } from "@rb/fv-operators/internal";
import { DEFAULT_MAX_STEPS } from "../enclose.js";
import { tighten } from "../tighten.js";

/** A discrete solution, converged until what is left is small beside the grid's own error. */
export interface CloseSolution {
  field: Field;
  /** Bounds its energy error, and so the cost of the flow that would balance it. */
  eta: number;
  reach: Pick<Reach, "largest" | "span">;
  /** The largest ratio between two values of k along one axis. */
  contrast: number;
}

/** Lines alone are poor beside one weak cell or a nearly insulated side, and here the constants enter at first order. */
export function bestReach(problem: Problem): CloseSolution["reach"] {
  const network = networkOf(problem);
  const { largest, span } = network.paths();
  return { largest: Math.min(largest, network.reach.largest), span: Math.min(span, network.reach.span) };
}

/** `needed` is a share of the solution's size, for a caller that needs less error than the usual. */
export function solveClosely(problem: Problem, needed = 1): CloseSolution {
  // The mean's bracket shrinks as 1 / n^2, and the solver's error enters it at first order.
  const tolerance = Math.min(needed, 1e-6, 0.01 / Math.max(...problem.shape) ** 2);
  const network = networkOf(problem);
  const refinement = refineFromZero(network, "field");
  const { eta } = tighten(network, refinement, {
    maxSteps: DEFAULT_MAX_STEPS,
    wouldDo: (expected) => expected <= tolerance * Math.sqrt(refinement.gained),
    accepts: (certificate) => certificate.eta <= tolerance * certificate.size,
  });
  return {
    field: network.readSolution(refinement.field),
    eta,
    reach: bestReach(problem),
    contrast: Math.max(...network.conductances.kRanges.map(({ least, most }) => most / least)),
  };
}
