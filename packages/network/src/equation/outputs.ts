// The numbers that users sign off, each a function of the field: a flow, a value at a point, a mean or a weighted sum.
import type { Address, Vector } from "@rb/kernels";
import { cellOf, type Field, isField, requireShape } from "../input/field.js";
import { InputError } from "../input/input-error.js";
import { requireKeys } from "../input/keys.js";
import { snapshotField } from "../input/snapshot.js";
import { LINK, linkAt, nodeOfLink } from "../network/links.js";
import type { Nodes, Run } from "../nodes/nodes.js";
import { FREE, INACTIVE } from "../nodes/roles.js";

export type OutputSpec =
  | { flow: string }
  | { at: readonly number[] }
  | { node: number | readonly number[] }
  | { mean: Field }
  | { weights: Field };

/** A computed sum, and the sum of its terms' sizes. */
export interface Sum {
  value: number;
  mass: number;
}

/**
 * An output on one operator: c'u and a constant, of which only the constant may depend on the loads.
 * Where the equation is not linear, it may have a further part, whose `change` is bounded.
 */
export interface Output {
  /** Adds c, on the free nodes. Each entry is within the equation's `sumError` of its exact value. */
  addWeights(c: Vector): void;
  /** Where weights cancel, a bound on the 1-norm of what more they may be off by. */
  weightError?: number;
  /** Whether it is 0 for every field under the present loads, as the flow through an insulated side is. */
  isZero?(): boolean;
  /** The most that the part which is not linear can change when each node of w moves by `radius`. */
  change?(w: Vector, radius: number): number;
  /** Of w, with the held nodes at their values. It is within `sumError` times its mass of the exact sum. */
  at(w: Vector): Sum;
  /** Of the prediction, whose free nodes are in `start`. */
  predicted(u: Field, start: Vector): number;
}

const KINDS = ["flow", "at", "node", "mean", "weights"];

/** A checked copy. A bare field stands for weights. */
export function readOutputSpec(label: string, given: OutputSpec | Field): OutputSpec {
  const spec = isField(given) ? { weights: given } : given;
  requireKeys(label, spec, [...KINDS, "unit"]);
  const entries = Object.entries(spec).filter(([key, value]) => key !== "unit" && value !== undefined);
  if (entries.length !== 1) throw new InputError(`${label} must have one of ${KINDS.join(", ")}`, label);
  const [[kind, value]] = entries;
  if (kind === "flow") return { flow: String(value) };
  if (kind === "at") return { at: [value].flat() };
  if (kind === "node") return { node: [value].flat() };
  const field = snapshotField(label, value, [...(value?.shape ?? [])]);
  if (kind === "mean") return { mean: field };
  // Every prediction would meet a limit on the error of such an output.
  if (spec === given && field.data.every((weight) => weight === 0)) {
    throw new InputError(`${label}: the weights are all 0, so the output says nothing; check the array`, label);
  }
  return { weights: field };
}

export function addTerm(sum: Sum, term: number): void {
  sum.value += term;
  sum.mass += Math.abs(term);
}

/** The sum of weights times the values of some active nodes. */
export function weightedSum(nodes: Nodes, places: ArrayLike<number>, factors: ArrayLike<number>): Output {
  const [at, weights] = [new Int32Array(places), new Float64Array(factors)];
  return {
    addWeights(c) {
      const entries = nodes.memory.view(c);
      for (let i = 0; i < at.length; i++) if (nodes.roleOf(at[i]) === FREE) entries[at[i]] += weights[i];
    },
    at(w) {
      const { f64 } = nodes.memory.workspace;
      const first = w >>> 3;
      const allAreFree = !nodes.roles;
      let value = 0;
      let mass = 0;
      for (let i = 0; i < at.length; i++) {
        const term = weights[i] * (allAreFree ? f64[first + at[i]] : nodes.valueIn(w, at[i]));
        value += term;
        mass += Math.abs(term);
      }
      return { value, mass };
    },
    predicted({ data }) {
      let value = 0;
      for (let i = 0; i < at.length; i++) value += weights[i] * data[at[i]];
      return value;
    },
  };
}

/** What leaves by some links: those that `accepts` takes from a run. `own` adds what does not depend on the field. */
export function linkFlow(
  { memory }: Nodes,
  runs: { run: Run; accepts?(index: number): boolean }[],
  own?: (sum: Sum) => void,
): Output {
  const { workspace } = memory;
  const links: Address[] = [];
  for (const { run, accepts } of runs) {
    for (let index = 0; index < run.count; index++) if (!accepts || accepts(index)) links.push(linkAt(run, index));
  }
  const at = (w: Vector): Sum => {
    const { f64 } = workspace;
    let value = 0;
    let mass = 0;
    for (const link of links) {
      const entry = link >>> 3;
      const jump = f64[(w >>> 3) + nodeOfLink(workspace, link)] - f64[entry + LINK.value];
      const flow = f64[entry + LINK.conductance] * jump;
      const inflow = f64[entry + LINK.inflow];
      value = value + flow - inflow;
      mass = mass + Math.abs(flow) + Math.abs(inflow);
    }
    const sum = { value, mass };
    own?.(sum);
    return sum;
  };
  return {
    addWeights(c) {
      const { f64 } = workspace;
      for (const link of links) f64[c / 8 + nodeOfLink(workspace, link)] += f64[link / 8 + LINK.conductance];
    },
    at,
    predicted: (_, start) => at(start).value,
  };
}

/** The active nodes at which a field is not 0. */
function support(nodes: Nodes, label: string, field: Field): number[] {
  requireShape(label, field, nodes.shape);
  nodes.requireFinite(label, field);
  const at: number[] = [];
  for (let i = 0; i < nodes.count; i++) if (field.data[i] !== 0 && nodes.roleOf(i) !== INACTIVE) at.push(i);
  return at;
}

export function weightsOutput(nodes: Nodes, label: string, weights: Field): Output {
  const at = support(nodes, label, weights);
  return weightedSum(
    nodes,
    at,
    at.map((node) => weights.data[node]),
  );
}

export function meanOutput(nodes: Nodes, label: string, mask: Field): Output {
  const at = support(nodes, label, mask);
  if (at.length === 0)
    throw new InputError(`${label}: the mask is 0 in every active cell; set 1 where to average`, label);
  const { volumes } = nodes;
  const total = at.reduce((sum, node) => sum + volumes[node], 0);
  return weightedSum(
    nodes,
    at,
    at.map((node) => volumes[node] / total),
  );
}

export function requireActive(nodes: Nodes, label: string, node: number): void {
  if (nodes.roleOf(node) !== INACTIVE) return;
  const cell = cellOf(node, nodes.shape);
  throw new InputError(`${label} is in cell (${cell.join(", ")}), which is inactive; move it`, label, cell);
}

/** `place` has an index for each axis, or one number in C order. */
export function nodeOutput(nodes: Nodes, label: string, place: readonly number[]): Output {
  const shape = place.length === 1 ? [nodes.count] : nodes.shape;
  if (place.length !== shape.length || !place.every((i, axis) => Number.isInteger(i) && i >= 0 && i < shape[axis])) {
    const found = `there is no node (${place.join(", ")}) in the shape (${nodes.shape.join(", ")})`;
    throw new InputError(`${label}: ${found}; nodes are counted from 0`, label);
  }
  const node = place.reduce((index, i, axis) => index * shape[axis] + i, 0);
  requireActive(nodes, label, node);
  return weightedSum(nodes, [node], [1]);
}

export function sumOfOutputs(parts: Output[]): Output {
  if (parts.length === 1) return parts[0];
  return {
    addWeights(c) {
      for (const part of parts) part.addWeights(c);
    },
    change: (w, radius) => parts.reduce((sum, part) => sum + (part.change?.(w, radius) ?? 0), 0),
    at: (w) => parts.map((part) => part.at(w)).reduce((a, b) => ({ value: a.value + b.value, mass: a.mass + b.mass })),
    predicted: (u, start) => parts.reduce((sum, part) => sum + part.predicted(u, start), 0),
  };
}
