// Many solvers fix an unknown by a huge diagonal entry, such as 1e30. No double is near enough to such an unknown to
// leave a small residual. So it is held at rhs / diagonal, and how far it truly is from there is bounded and carried
// as rounding. docs/proofs.md has the argument.
import { type Equation, FREE, linearBarrier, type Rows, rootAbove, UNDERFLOW, type Value, valueAt } from "@rb/network";
import { largestOf } from "./pairs.js";
import type { Split } from "./split.js";

/** A diagonal entry is a penalty if it is this many times every entry off the diagonal. */
const DOMINANCE = 1e12;

/** The most that the held unknowns may move themselves, by way of the free ones, as a share of their own move. */
const MAX_FEEDBACK = 1e-3;

/** The size from which a diagonal entry is a penalty. It is infinite if that would leave no unknown free. */
export function leastPenalty({ size, rowStart, columns, values }: Rows, diagonal: Float64Array): number {
  let strongest = 0;
  let weakest = Number.POSITIVE_INFINITY;
  for (let row = 0; row < size; row++) {
    if (rowStart[row + 1] - rowStart[row] === 1) continue;
    if (Math.abs(diagonal[row]) > strongest) strongest = Math.abs(diagonal[row]);
    if (Math.abs(diagonal[row]) < weakest) weakest = Math.abs(diagonal[row]);
  }
  let least = 0;
  for (let row = 0; row < size && least <= strongest; row++) {
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) {
      if (columns[entry] !== row) least = Math.max(least, DOMINANCE * Math.abs(values[entry]));
    }
  }
  return weakest < least ? least : Number.POSITIVE_INFINITY;
}

/** Bounds the largest free unknown, for any right side that is at most `sizes` in each free row. */
function responseTo(equation: Equation, sizes: Float64Array): number {
  const { memory, nodes, network, coercivity } = equation;
  if (coercivity === 0) {
    const { height, least } = linearBarrier(equation);
    const { volumes } = nodes;
    return (height / least) * largestOf(sizes.map((size, node) => size / volumes[node]));
  }
  const reach = network.paths();
  const ground = network.ground();
  const { f64 } = memory.workspace;
  // The right side's norm in N^-1 is at most that of each entry alone, summed, and that of each node's own ground.
  let alone = 0;
  let straight = 0;
  for (let node = 0; node < sizes.length; node++) {
    const size = sizes[node];
    if (size === 0) continue;
    alone += size * f64[reach.nodes / 8 + node];
    straight += (size / f64[ground / 8 + node]) * size;
  }
  return (reach.largest * Math.min(alone, rootAbove(straight, 0))) / coercivity;
}

/** Bounds the largest unknown, where there is no other load than held values of size 1. */
function gainOf(equation: Equation, { couplings, diagonal }: Split): number {
  const sizes = new Float64Array(diagonal.length);
  for (let e = 0; e < couplings.values.length; e++) sizes[couplings.from[e]] += Math.abs(couplings.values[e]);
  return Math.max(1, responseTo(equation, sizes));
}

/** Whether the penalties are large enough for the rest of this matrix. `equation` is that of the free unknowns. */
export function holdsFirmly(equation: Equation, parts: Split): boolean {
  return parts.pull === 0 || parts.pull * gainOf(equation, parts) <= MAX_FEEDBACK;
}

/** Bounds how far any held unknown is from rhs / diagonal, if the penalties hold firmly. */
export function slipOf(equation: Equation, parts: Split, rhs: Value): number {
  if (parts.pull === 0) return 0;
  const { nodes } = equation;
  const loads = parts.diagonal.map((_, node) => (nodes.roleOf(node) === FREE ? Math.abs(valueAt(rhs, node)) : 0));
  const held = largestOf(nodes.heldValues.map(Math.abs));
  // Doubling covers the feedback, and all rounding here.
  return 2 * parts.pull * (responseTo(equation, loads) + gainOf(equation, parts) * held + UNDERFLOW);
}
