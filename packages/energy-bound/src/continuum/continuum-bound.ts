import { type Field, InputError, MAX_CELLS, type Problem, type Side, withLoads } from "@rb/fv-operators";
import { cellCount, inflowOf, networkOf, outerValueOf, requireShape } from "@rb/fv-operators/internal";
import { around, type Bracket, bracket } from "../bracket.js";
import { rootAbove, rootBelow, UNDERFLOW } from "../rounding.js";
import { unloadedSides } from "../sides.js";
import { type ContinuumUnavailable, obstacleOn } from "./assumptions.js";
import { type CloseSolution, solveClosely } from "./close-solution.js";
import { largestOf, type MeasuredMismatch, measure, type Pair, POINT_ERROR, pairOf } from "./hypercircle.js";
import { integral, mismatchProduct, squareIntegral } from "./integrals.js";
import { scaled } from "./lattice.js";
import { type Mesh, meshOf, withSides } from "./mesh.js";
import { readAsContinuous } from "./reconstruction.js";
import { refineProblem, resample } from "./subdivision.js";

export interface ContinuumOptions {
  /** Into how many parts each cell is split, along every axis, to find the flow and the correction. Default: 1. */
  refinement?: number;
}

/** With u the PDE's exact solution, and p the prediction read as a continuous field. */
export interface ContinuumEnclosure {
  status: "guaranteed";
  refinement: number;
  /** ||k^1/2 grad(u - p)||, with h (u - p)^2 on convective walls. */
  energy: Bracket;
  /** ||u - p||. */
  l2: Bracket;
  /** Of u. */
  mean: Bracket;
  /** `energy` for this grid's converged solution: the error that a perfect model would leave. */
  gridEnergy: Bracket;
}

export type ContinuumResult = ContinuumEnclosure | ContinuumUnavailable;

/** Guaranteed brackets against the PDE's own solution, for k and a source that are constant in each cell. */
export function encloseContinuumError(problem: Problem, u: Field, options: ContinuumOptions = {}): ContinuumResult {
  const { refinement = 1 } = options;
  requireRefinement(problem.shape, refinement);
  requireShape("prediction", u, problem.shape);
  networkOf(problem).requireFinite("prediction", u);
  const coarse = meshOf(problem);
  const obstacle = obstacleOn(problem, coarse);
  if (obstacle) return obstacle;

  const converged = solveClosely(problem);
  const isOwnGrid = refinement === 1 && problem.scheme === "cell-harmonic";
  const fine = isOwnGrid ? problem : refineProblem(problem, refinement);
  const mesh = isOwnGrid ? coarse : meshOf(fine);
  const solution = isOwnGrid ? converged : solveClosely(fine);
  const pair = pairOf(fine, mesh, solution);
  const best = measure(mesh, pair);
  const adjoint = adjointOf(fine, mesh, solution, pair);

  /** A coarse field in place of the best one, beside the same flow. */
  const read = (cells: Field): Pair => {
    const vertices = { shape: coarse.lattice.vertexShape, data: readAsContinuous(coarse, cells) };
    const field = resample(vertices, refinement, "vertices").data as Float64Array;
    return { ...pair, field, scale: Math.max(pair.scale, largestOf(coarse.lattice.embed(cells, coarse.active))) };
  };
  const predicted = read(u);
  const energy = energyBracket(measure(mesh, predicted), best);
  return {
    status: "guaranteed",
    refinement,
    energy,
    l2: l2Bracket(mesh, predicted, pair, best, energy, adjoint.span),
    mean: meanBracket(mesh, pair, best, adjoint),
    gridEnergy: energyBracket(measure(mesh, read(converged.field)), best),
  };
}

function requireRefinement(shape: number[], refinement: number): void {
  if (!Number.isInteger(refinement) || refinement < 1) {
    throw new InputError(`the continuum refinement must be a whole number from 1, but is ${refinement}`, "refinement");
  }
  if (cellCount(shape) * refinement ** shape.length <= MAX_CELLS) return;
  const refined = shape.map((size) => size * refinement).join(" x ");
  throw new InputError(
    `a continuum refinement of ${refinement} gives ${refined} cells, over the limit of ${MAX_CELLS}; ` +
      "use a smaller refinement or a coarser grid",
    "refinement",
  );
}

/** The solution z for a unit source and unloaded sides, whose energy product with any field is that field's integral. */
interface Adjoint {
  mesh: Mesh;
  pair: Pair;
  /** For every field x that is 0 on the fixed walls, ||x|| <= span ||x||_energy. */
  span: number;
}

function adjointOf(problem: Problem, mesh: Mesh, primal: CloseSolution, primalPair: Pair): Adjoint {
  const { source } = problem;
  const isUnloaded = (side: Side): boolean => outerValueOf(side) === 0 && inflowOf(side) === 0;
  let adjoint = problem;
  let solution = primal;
  let pair = primalPair;
  if (source !== 1 || !Object.values(problem.sides).every(isUnloaded)) {
    adjoint = withLoads(problem, { source: 1, boundary: unloadedSides(problem) });
    solution = solveClosely(adjoint);
  }
  const adjointMesh = withSides(mesh, adjoint);
  if (solution !== primal) pair = pairOf(adjoint, adjointMesh, solution);

  // z is a barrier, so 1 / max z is at most the network's least eigenvalue. Poincare's inequality in each cell covers
  // what the network cannot see (Liu 2015).
  const { largest, span } = solution.reach;
  const network = Math.min(span * span, largestOf(solution.field) + solution.eta * largest);
  return { mesh: adjointMesh, pair, span: rootAbove(network + mesh.slowest / Math.PI ** 2, 4 * mesh.sumError) };
}

/** Both mismatches hold the same error of the flow, which is therefore at most the better one. */
function energyBracket(own: MeasuredMismatch, best: MeasuredMismatch): Bracket {
  const gap = own.lower * (1 - 4 * Number.EPSILON) - best.upper * (1 + 4 * Number.EPSILON);
  return bracket(rootBelow(gap * (own.lower + best.upper), 4 * Number.EPSILON), own.upper, 0);
}

function l2Bracket(
  mesh: Mesh,
  own: Pair,
  better: Pair,
  best: MeasuredMismatch,
  energy: Bracket,
  span: number,
): Bracket {
  const change = better.field.map((value, i) => value - own.field[i]);
  const distance = Math.sqrt(squareIntegral(mesh, change));
  const rounding = mesh.sumError * distance + (POINT_ERROR * own.scale + UNDERFLOW) * Math.sqrt(mesh.volume);
  const { lower, upper } = around(distance, span * best.upper + rounding + UNDERFLOW, 0);
  return bracket(lower, Math.min(upper, span * energy.upper), 0);
}

/** The integral of u is within half the two mismatches' product of a number that the two pairs give. */
function meanBracket(mesh: Mesh, pair: Pair, own: MeasuredMismatch, adjoint: Adjoint): Bracket {
  const dual = measure(adjoint.mesh, adjoint.pair);
  const mirrored = measure(adjoint.mesh, { ...adjoint.pair, field: scaled(adjoint.pair.field, -1) });
  const centre = integral(mesh, pair.field) + mismatchProduct(mesh, own.mismatch, mirrored.mismatch) / 2;
  const doubt = own.doubt * mirrored.upper + own.upper * (mirrored.doubt + mesh.sumError * mirrored.upper);
  const radius = (own.upper * dual.upper + doubt) / 2 / mesh.volume;
  const mean = centre / mesh.volume;
  return around(mean, radius + mesh.sumError * (radius + Math.abs(mean) + pair.scale) + UNDERFLOW);
}
