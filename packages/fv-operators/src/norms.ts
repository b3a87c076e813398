import { type Field, requireShape } from "./field.js";
import { type Network, networkOf } from "./network.js";
import type { Problem } from "./problem.js";

export interface Errors {
  energy: number;
  l2: number;
  relativeL2: number;
  max: number;
}

/** r = b - K u, integrated over each cell; 0 in fixed and inactive cells. */
export function residual(problem: Problem, u: Field): Field {
  const network = networkOf(problem);
  network.startFrom(u);
  return network.read(network.frame.startResidual);
}

/** sqrt(v'Kv), over the cells that are not fixed. */
export function energyNorm(problem: Problem, v: Field): number {
  const network = networkOf(problem);
  const field = network.write("field", v, network.frame.start);
  network.loadUnit({});
  const { energy } = network.residual(field, network.frame.startResidual);
  if (!Number.isFinite(energy)) network.requireFinite("field", v);
  return Math.sqrt(energy);
}

function volumesOf(network: Network): Float64Array {
  return network.keep("all volumes", () => {
    const { workspace, cells, conductances, problem } = network;
    const uniform = workspace.uniformValue(conductances.volume);
    if (uniform !== undefined) return new Float64Array(cells).fill(uniform);
    const all = workspace.view(conductances.volume, cells).slice();
    for (const [index, cell] of problem.operator.roles?.held.entries() ?? [])
      all[cell] = conductances.heldVolumes[index];
    return all;
  });
}

/** Each cell's volume; 0 in inactive cells. */
export function volumes(problem: Problem): Field {
  return { shape: [...problem.shape], data: volumesOf(networkOf(problem)).slice() };
}

/** Weighted by volume, over the active cells. */
export function l2Norm(problem: Problem, v: Field): number {
  requireShape("field", v, problem.shape);
  const network = networkOf(problem);
  const weights = volumesOf(network);
  let sum = 0;
  for (let i = 0; i < weights.length; i++) if (weights[i] > 0) sum += weights[i] * v.data[i] * v.data[i];
  if (!Number.isFinite(sum)) network.requireFinite("field", v);
  return Math.sqrt(sum);
}

/** The plain errors of a prediction against a label. */
export function errorAgainst(problem: Problem, u: Field, truth: Field): Errors {
  requireShape("prediction", u, problem.shape);
  requireShape("truth", truth, problem.shape);
  const network = networkOf(problem);
  const weights = volumesOf(network);
  const data = new Float64Array(weights.length);
  let max = 0;
  for (let i = 0; i < data.length; i++) {
    if (weights[i] > 0) data[i] = truth.data[i] - u.data[i];
    max = Math.max(max, Math.abs(data[i]));
  }
  if (!Number.isFinite(max)) {
    network.requireFinite("prediction", u);
    network.requireFinite("truth", truth);
  }
  const error = { shape: problem.shape, data };
  const l2 = l2Norm(problem, error);
  const relativeL2 = l2 === 0 ? 0 : l2 / l2Norm(problem, truth);
  return { energy: energyNorm(problem, error), l2, relativeL2, max };
}
