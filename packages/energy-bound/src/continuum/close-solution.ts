import { type GridProblem, gridEquationOf, type Side } from "@rb/fv-operators";
import { equationOf, type Field, type Reach } from "@rb/network";
import { FlowCertifier } from "../certificate/flow.js";
import { DEFAULT_MAX_STEPS, tighten } from "../certificate/tighten.js";

/** A discrete solution, converged until what is left is small beside the grid's own error. */
export interface CloseSolution {
  field: Field;
  /** Bounds its energy error, and so the cost of the flow that would balance it. */
  eta: number;
  reach: Pick<Reach, "largest" | "span">;
  isEven: boolean;
}

/** Up to this ratio between two values of k along one axis, a problem counts as even. */
const EVEN_CONTRAST = 8;

/** Whether it has no mask and a mild contrast, so that the cheaper ways lose nothing. */
export function isEven(problem: GridProblem): boolean {
  const ranges = gridEquationOf(problem)?.kRanges ?? [];
  return !problem.active && ranges.every(({ least, most }) => most <= EVEN_CONTRAST * least);
}

/** Lines alone are poor beside one weak cell or a nearly insulated side, and here the constants enter at first order. */
export function bestReach(problem: GridProblem): CloseSolution["reach"] {
  const isPlain = isEven(problem) && (Object.values(problem.sides) as Side[]).every((side) => "value" in side);
  const { network } = equationOf(problem);
  const first = network.reach();
  const paths = isPlain ? first : network.paths();
  return { largest: Math.min(paths.largest, first.largest), span: Math.min(paths.span, first.span) };
}

/** `needed` is a share of the solution's size, for a caller that needs less error than the usual. */
export function solveClosely(problem: GridProblem, needed = 1): CloseSolution {
  // The mean's bracket shrinks as 1 / n^2, and the solver's error enters it at first order.
  const tolerance = Math.min(needed, 1e-6, 0.01 / Math.max(...problem.shape) ** 2);
  const equation = equationOf(problem);
  const proposer = equation.refine("zero");
  const { field, eta } = tighten(new FlowCertifier(equation), proposer, {
    maxSteps: DEFAULT_MAX_STEPS,
    wouldDo: (expected) => expected <= tolerance * Math.sqrt(proposer.gained),
    accepts: (certificate) => certificate.eta <= tolerance * certificate.size,
  });
  return {
    field: equation.nodes.readSolution(field),
    eta,
    reach: bestReach(problem),
    isEven: isEven(problem),
  };
}
