import { UNLOADED } from "../equation/equation.js";
import { type Field, requireShape } from "../input/field.js";
import { InputError } from "../input/input-error.js";
import { equationOf, type Problem } from "../problem/problem.js";

export const NO_ENERGY =
  "the energy norm is a measure only where the equation is linear, symmetric and steady, and no reaction is negative";

export interface Errors {
  /** NaN where the equation has no energy norm. */
  energy: number;
  l2: number;
  relativeL2: number;
  max: number;
}

/** r = b - K u, integrated over each cell; 0 in fixed and inactive cells. */
export function residual(problem: Problem, u: Field): Field {
  const equation = equationOf(problem);
  equation.startFrom(u, equation.network.zero);
  return equation.nodes.read(equation.startResidual);
}

/** The diagonal of K; 0 in fixed and inactive cells. */
export function diagonal(problem: Problem): Field {
  const equation = equationOf(problem);
  return equation.nodes.read(equation.diagonal());
}

/** sqrt(v'Kv), over the cells that are not fixed. */
export function energyNorm(problem: Problem, v: Field): number {
  const equation = equationOf(problem);
  if (!equation.hasEnergy) throw new InputError(`${NO_ENERGY}; use l2Norm`, "measure");
  const { nodes, start, startResidual, network } = equation;
  const { energy } = equation.residual(nodes.write("field", v, start), startResidual, network.zero, UNLOADED);
  if (!Number.isFinite(energy)) nodes.requireFinite("field", v);
  // The network's own sum leaves out what else a matrix has, such as rows whose sum is negative.
  const square = equation.isNetwork
    ? energy
    : -equation.memory.workspace.exact.dot(start, startResidual, nodes.count).value;
  return Math.sqrt(Math.max(square, 0));
}

/** Each cell's volume; 0 in inactive cells. */
export function volumes(problem: Problem): Field {
  const { nodes } = equationOf(problem);
  return { shape: problem.shape, data: nodes.volumes.slice() };
}

/** Weighted by volume, over the active cells. */
export function l2Norm(problem: Problem, v: Field): number {
  const equation = equationOf(problem);
  requireShape("field", v, equation.nodes.shape);
  const sum = equation.squareIntegral(v);
  if (!Number.isFinite(sum)) equation.nodes.requireFinite("field", v);
  return Math.sqrt(sum);
}

/** The plain errors of a prediction against a label. */
export function errorAgainst(problem: Problem, u: Field, truth: Field): Errors {
  const { nodes, hasEnergy } = equationOf(problem);
  requireShape("prediction", u, nodes.shape);
  requireShape("truth", truth, nodes.shape);
  const weights = nodes.volumes;
  const data = new Float64Array(weights.length);
  let max = 0;
  for (let i = 0; i < data.length; i++) {
    if (weights[i] > 0) data[i] = truth.data[i] - u.data[i];
    max = Math.max(max, Math.abs(data[i]));
  }
  if (!Number.isFinite(max)) {
    nodes.requireFinite("prediction", u);
    nodes.requireFinite("truth", truth);
  }
  const error = { shape: u.shape, data };
  const l2 = l2Norm(problem, error);
  const relativeL2 = l2 === 0 ? 0 : l2 / l2Norm(problem, truth);
  return { energy: hasEnergy ? energyNorm(problem, error) : Number.NaN, l2, relativeL2, max };
}
