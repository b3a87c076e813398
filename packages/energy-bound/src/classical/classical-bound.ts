// If K >= c L, then ||u_h - u||_K <= ||r||_{L^-1} / sqrt(c). Here L is K with k = 1, and c is the smallest k.
import { createProblem, type Field, type Problem, volumes } from "@rb/fv-operators";
import { type Axis, type Network, networkOf, type ResidualSizes } from "@rb/fv-operators/internal";
import { encloseError } from "../enclose.js";
import { residualError, sumError, TERM_ERROR } from "../rounding.js";
import { unloadedSides } from "../sides.js";
import { type LaplacianNorm, planLaplacianNorm } from "./laplacian-norm.js";
import { type ClassicalBound, classicalResult } from "./result.js";

const PLANS_KEPT = 4;
/** How closely the reference problem is solved where there is no sine transform. */
const REFERENCE_TOLERANCE = 1e-6;

/** Plans depend on the grid alone, and cost as much as many bounds. */
const recentPlans: { axes: Axis[]; norm: LaplacianNorm }[] = [];

/** Whether sines diagonalise L, which makes `energyErrorBound` far cheaper than any solve. */
export function hasClassicalBound(problem: Problem): boolean {
  const { geometry, roles } = problem.operator;
  return (
    geometry.layout === "cell" &&
    roles === undefined &&
    problem.reaction === 0 &&
    geometry.isUniform &&
    geometry.walls.every((wall) => "value" in (problem.sides[wall.name] ?? {}))
  );
}

/** The classical upper bound on the energy error of `u`. It holds on every problem; see `hasClassicalBound`. */
export function energyErrorBound(problem: Problem, u: Field): ClassicalBound {
  const network = networkOf(problem);
  const { r, sizes } = residualOf(network, u);
  const rounding = residualError(sizes, sumError(network));
  let c = Infinity;
  for (const { least } of network.conductances.kRanges) c = Math.min(c, least);

  let bound = Infinity;
  if (hasClassicalBound(problem)) {
    bound = planFor(network).of(network.workspace, r) / Math.sqrt(c) + rounding;
  } else if (rounding < Infinity) {
    // Turning r into a source rounds each entry once more, by less than the residual itself did.
    bound = referenceNorm(problem, network.read(r), c) + 2 * rounding;
  }
  return classicalResult(bound * (1 + TERM_ERROR), Math.sqrt(sizes.energy));
}

/** The address of b - K u, for a prediction that is checked on the way. */
export function residualOf(network: Network, u: Field): { r: number; sizes: ResidualSizes } {
  const sizes = network.startFrom(u);
  if (network.conductances.held.count > 0) network.requireFinite("prediction", u);
  return { r: network.frame.startResidual, sizes };
}

function planFor({ problem, workspace }: Network): LaplacianNorm {
  const { axes, shape, largestVolume: volume } = problem.operator.geometry;
  const isSame = (other: Axis, i: number): boolean => other.size === axes[i].size && other.widest === axes[i].widest;
  for (const plan of recentPlans) {
    if (plan.axes === axes || (plan.axes.length === axes.length && plan.axes.every(isSame))) return plan.norm;
  }
  const conductances = axes.map((axis) => volume / (axis.widest * axis.widest));
  const norm = planLaplacianNorm(workspace, shape, conductances);
  recentPlans.unshift({ axes, norm });
  recentPlans.splice(PLANS_KEPT);
  return norm;
}

/** The norm of r in the inverse of K with k = c: the energy of that problem's solution when r is its supply. */
function referenceNorm(problem: Problem, r: Field, c: number): number {
  const { shape, scheme, reaction, active, fixed, widths, operator } = problem;
  const sizes = volumes(problem).data;
  const source = r.data.map((supply, i) => (supply === 0 ? 0 : supply / sizes[i]));
  if (!source.every(Number.isFinite)) return Infinity;
  const isNodal = operator.geometry.layout === "node";
  const reference = createProblem({
    scheme,
    grid: isNodal ? { size: widths.map((along) => 2 * along[0] * (along.length - 1)) } : { widths: [...widths] },
    k: c,
    source: { shape, data: source },
    reaction,
    boundary: unloadedSides(problem),
    active,
    fixed: fixed && { where: fixed.where, value: 0 },
  });
  const zero = { shape, data: new Float64Array(source.length) };
  return encloseError(reference, zero, { measure: "energy", tolerance: REFERENCE_TOLERANCE }).energy.upper;
}
