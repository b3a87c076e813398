// From a mesh's edges to the lists that a network and a multigrid take. `roles` has a byte a node: 0 where it is free.
import { Address, Vector } from "../address";
import { LISTED_EDGE_BYTES, listedEdgeAt } from "../edge";
import { report } from "../host";
import { abs, add, larger, mul, ratio, splat, total } from "../lanes";
import { addAt, EPSILON, loadPair, MESH_EDGE_BYTES, MeshEdge, meshEdgeAt, SHRINK } from "../mesh-edge";

/** @inline */
function roleAt(roles: usize, offset: usize): u8 {
  return load<u8>(roles + (offset >> 3));
}

/** No unknown feels an edge between two held nodes. @inline */
function isFelt(edge: MeshEdge, roles: usize): bool {
  return roleAt(roles, edge.from) === 0 || roleAt(roles, edge.to) === 0;
}

/**
 * The least weights also lie under the operator, and much closer, but some may be negative. Gives the largest share
 * of them, up to `most`, that a blend with the conductances can have while every edge keeps half of the rest; and
 * whether every weight that is felt is far above its error, or is exactly 0.
 * @reports share arePositive
 */
export function largestBlend(edges: Address, count: usize, roles: Address, most: f64): void {
  let share = most;
  report(1, 1);
  for (let at = edges, end = edges + count * MESH_EDGE_BYTES; at < end; at += MESH_EDGE_BYTES) {
    const edge = meshEdgeAt(at);
    if (edge.weight >= 1024 * edge.error || !isFelt(edge, roles)) continue;
    report(1, 0);
    const least = edge.weight - edge.error;
    const half = 0.5 * edge.conductance;
    if (!(share * least + (1 - share) * half >= 0)) share = half / (half - least);
    if (!(share > 0.125)) break;
  }
  report(0, share > 0.125 ? share : 0);
}

/**
 * Lists the edges between free nodes, and takes one to a held node for ground. With `blends`, their conductances become
 * the blend; without, the weights are listed.
 * @inline
 */
function listFree(
  blends: bool,
  edges: usize,
  count: usize,
  roles: usize,
  share: f64,
  list: usize,
  ground: usize,
): void {
  const end = edges + count * MESH_EDGE_BYTES;
  let largest = splat(0);
  let next = list;
  let at = edges;
  do {
    const edge = meshEdgeAt(at);
    const weight = edge.weight;
    const listed = blends ? SHRINK * (share * (weight - edge.error) + (1 - share) * edge.conductance) : weight;
    if (blends) {
      edge.conductance = listed;
      edge.error += 3 * EPSILON * Math.abs(weight);
    }
    if ((roleAt(roles, edge.from) | roleAt(roles, edge.to)) === 0) {
      listedEdgeAt(next, 0).conductance = listed;
      store<u64>(next, load<u64>(at), 8);
      next += LISTED_EDGE_BYTES;
      largest = larger(largest, abs(splat(listed)));
    } else {
      addAt(ground + edge.from, listed);
      addAt(ground + edge.to, listed);
      if (blends && !isFelt(edge, roles)) edge.conductance = Infinity;
    }
    at += MESH_EDGE_BYTES;
  } while (at < end);
  report(0, <f64>((next - list) / LISTED_EDGE_BYTES));
  report(1, f64x2.extract_lane(largest, 0));
}

/**
 * Makes that blend the edges' conductances, and lists them. An edge's error then covers the rounding of a flow along it
 * too. What is added to `ground` in nodes that are not free means nothing.
 * @reports listed largest
 */
export function listNetwork(
  edges: Address,
  count: usize,
  roles: Address,
  share: f64,
  list: Address,
  ground: Vector,
): void {
  listFree(true, edges, count, roles, share, list, ground);
}

/** The same for the operator's weights. @reports listed largest */
export function listOperator(edges: Address, count: usize, roles: Address, list: Address, ground: Vector): void {
  listFree(false, edges, count, roles, 0, list, ground);
}

/** Rescales a run of drops, two at a time, from weights to conductances that are `stride` apart. Gives both costs. @inline */
function carry(size: usize, drops: usize, count: usize, weights: usize, conductances: usize, stride: usize): v128 {
  let cost = splat(0);
  let before = splat(0);
  for (let i: usize = 0; i < count; i += 2) {
    // The last of an odd number goes with a 0 in the drops' margin.
    const isWhole = i + 1 < count;
    const step = isWhole ? stride : 0;
    const drop = drops + i * size;
    const both = size === 8 ? v128.load(drop) : f64x2.promote_low_f32x4(v128.load64_zero(drop));
    const given = isWhole ? both : f64x2.replace_lane(both, 1, 0);
    const flow = mul(loadPair(weights + i * stride, weights + i * stride + step), given);
    const needed = ratio(flow, loadPair(conductances + i * stride, conductances + i * stride + step));
    if (size === 8) v128.store(drop, needed);
    else v128.store64_lane(drop, f32x4.demote_f64x2_zero(needed), 0);
    cost = add(cost, mul(flow, needed));
    before = add(before, abs(mul(flow, given)));
  }
  return f64x2(total(cost), total(before));
}

/**
 * Turns the drops of a flow through the operator's weights into those of the same flow through the network, whose list
 * has the same edges. `drops` is as in flow.ts. Gives the flow's cost there, and what it was with every weight positive.
 * @reports cost before
 */
export function carryOnNetwork(
  operator: Address,
  operatorGround: Vector,
  network: Address,
  ground: Vector,
  count: usize,
  nodes: usize,
  drops: Address,
  size: usize,
): void {
  const costs = add(
    carry(size, load<usize>(drops, 12), nodes, operatorGround, ground, 8),
    carry(size, load<usize>(drops, 16), count, operator, network, LISTED_EDGE_BYTES),
  );
  report(0, f64x2.extract_lane(costs, 0));
  report(1, f64x2.extract_lane(costs, 1));
}
