import type { Vector } from "@rb/kernels";
import { around, type Bracket, type Equation, type Output, rootAbove, type Slot, UNDERFLOW } from "@rb/network";
import type { Radius } from "./certificate.js";

const WEIGHTS: Slot<Vector> = {};

/** The norms of each output's c: the sum of |c|, and the root of the sum of c^2 / V. */
const norms = new WeakMap<Output, { sum: number; dual: number }>();

function normsOf({ memory, nodes, sumError: gamma }: Equation, output: Output): { sum: number; dual: number } {
  const known = norms.get(output);
  if (known) return known;
  const { volumes } = nodes;
  const c = memory.clear(memory.shared(WEIGHTS));
  output.addWeights(c);
  let sum = 0;
  let square = 0;
  const weights = memory.view(c);
  for (let node = 0; node < weights.length; node++) {
    const weight = weights[node];
    sum += Math.abs(weight);
    if (weight !== 0) square += (weight / volumes[node]) * weight;
  }
  const found = { sum: sum * (1 + 2 * gamma), dual: rootAbove(square, 2 * gamma) };
  norms.set(output, found);
  return found;
}

/**
 * An output of any field within `radius` of w, whose L2 norm is weighted by the nodes' volumes. It needs no adjoint.
 * `isExact` says that the radius adds nothing to it.
 */
export function encloseByRadius(
  equation: Equation,
  w: Vector,
  radius: Radius,
  output: Output,
): Bracket & { isExact: boolean } {
  const gamma = equation.sumError;
  const { sum, dual } = normsOf(equation, output);
  const { value, mass } = output.at(w);
  const linear = sum && Math.min(sum * radius.max, dual * radius.l2);
  const moved =
    linear + (output.weightError ? output.weightError * radius.max : 0) + (output.change?.(w, radius.max) ?? 0);
  return { ...around(value, (moved + gamma * mass) * (1 + gamma) + UNDERFLOW ** 2), isExact: moved === 0 };
}
