import type { Vector } from "@rb/kernels";
import { FINITE, INACTIVE, type Nodes, type Value, valueAt } from "@rb/network";
import { requireAll } from "../input/coefficients.js";
import type { Side } from "../input/sides.js";
import { type Elements, type Simplices, spreadOf } from "../mesh/elements.js";
import { type Boundary, BY_FIXED } from "./boundary.js";
import type { Matrix } from "./matrix.js";

export interface CheckedLoads {
  /** A field of the elements' length is on the elements, and any other on the nodes. */
  source: Value;
  sides: ReadonlyMap<string, Side>;
  fixedValue: Value;
}

/** b, in the held nodes too, and the sum of its terms' sizes. */
export interface Supply {
  values: Vector;
  magnitudes: Vector;
}

/** Adds the integral of density times x against each node's basis function. Only elements have a density that varies. */
export function addIntegral(
  elements: Elements,
  { nodes, count, corners, sizes }: Simplices,
  density: Value,
  x: Value,
  to: Supply,
): void {
  const { workspace } = elements.memory;
  const { top } = workspace;
  const [weights, nodal] = [elements.spread(density), spreadOf(workspace, x)];
  workspace.exact.addMassProduct(nodes, count, corners, sizes, weights, nodal, to.values, to.magnitudes);
  workspace.top = top;
}

/** Fills the supply, and the held nodes' values. */
export function placeLoads(
  elements: Elements,
  boundary: Boundary,
  nodes: Nodes,
  loads: CheckedLoads,
  supply: Supply,
): void {
  const { memory, volumes } = elements;
  const { exact } = memory.workspace;
  const { source, sides } = loads;
  memory.clear(supply.values);
  memory.clear(supply.magnitudes);
  if (typeof source === "number") {
    exact.addScaled(supply.values, supply.values, source, volumes, memory.count);
    exact.addScaled(supply.magnitudes, supply.magnitudes, Math.abs(source), volumes, memory.count);
  } else if (source.data.length === elements.count) addIntegral(elements, elements, source, 1, supply);
  else {
    requireAll("source", source, FINITE, "node", (node) => nodes.roleOf(node) !== INACTIVE);
    addIntegral(elements, elements, 1, source, supply);
  }
  for (const [name, { load, h, given }] of sides) {
    if (load === "value" || given === 0) continue;
    requireAll(`boundary.${name}.${load}`, given, FINITE, "node", among(boundary.facetsOf(name)));
    addIntegral(elements, boundary.placed(name), load === "inflow" ? 1 : h, given, supply);
  }
  const { holders, holderOf, roles } = boundary;
  const values = holders.map((holder) => (holder === BY_FIXED ? loads.fixedValue : (sides.get(holder) as Side).given));
  for (let i = 0; i < holderOf.length; i++) {
    nodes.heldValues[i] = valueAt(values[holderOf[i]], roles.held[i]);
    if (Number.isFinite(nodes.heldValues[i])) continue;
    const holder = holders[holderOf[i]];
    const label = holder === BY_FIXED ? "fixed.value" : `boundary.${holder}.value`;
    requireAll(label, values[holderOf[i]], FINITE, "node", (node) => node === roles.held[i]);
  }
}

/** A test that costs nothing until it is first used. */
function among(nodes: Int32Array): (node: number) => boolean {
  let set: Set<number> | undefined;
  return (node) => {
    set ??= new Set(nodes);
    return set.has(node);
  };
}

/**
 * For a matrix that is a network: a rate with A (u_h - base) >= rate V in every free node, where `base` is at most every
 * held value. Only a positive one is of use.
 */
export function leastRate({ memory, sink, nodeError }: Matrix, nodes: Nodes, supply: Supply, base: number): number {
  const { exact } = memory.workspace;
  const release = memory.mark();
  const least = memory.vector();
  exact.addScaled(least, supply.values, -2 * nodeError, supply.magnitudes, memory.count);
  exact.addScaled(least, least, -base - 2 * nodeError * Math.abs(base), sink, memory.count);
  const rate = exact.leastSource(least, nodes.volume, memory.count);
  release();
  return rate * (1 - 2 * nodeError);
}
