// Whole-list steps on the edges of a graph, or the seams of a lattice.
import { Address, Spread, Vector } from "../address";
import { LISTED_EDGE_BYTES, listedEdgeAt } from "../edge";
import { report } from "../host";
import { add, get, larger, put, smaller, splat, sub } from "../lanes";
import { spreadAt, spreadMask, spreadStart } from "../spread";

/** Added to a whole number below it, this leaves that number in the low bits. */
const WHOLE: f64 = 4503599627370496;

/**
 * Turns pairs of node numbers, as doubles, into a list of edges in the same place. An edge from a node to itself conducts
 * nothing. Gives 1 if all numbers are nodes, and the range of the conductances that are not 0; a NaN makes it infinite.
 * @reports areNodes least most
 */
export function listEdges(edges: Address, conductances: Spread, count: usize, nodes: f64): void {
  const values = spreadStart(conductances);
  const mask = spreadMask(conductances);
  let areNodes = i32x4.splat(-1);
  let least = splat(Infinity);
  let most = splat(0);
  let areNumbers = areNodes;
  for (let i: usize = 0; i < count * 8; i += 8) {
    const edge = edges + 2 * i;
    const pair = get(edge);
    const shifted = add(pair, splat(WHOLE));
    const isInside = v128.and(f64x2.ge(pair, splat(0)), f64x2.lt(pair, splat(nodes)));
    areNodes = v128.and(areNodes, v128.and(isInside, f64x2.eq(sub(shifted, splat(WHOLE)), pair)));
    const conductance = v128.load64_splat(values + (i & mask));
    least = smaller(least, v128.or(conductance, f64x2.eq(conductance, splat(0))));
    most = larger(most, conductance);
    areNumbers = v128.and(areNumbers, f64x2.eq(conductance, conductance));
    const isLoop = f64x2.eq(pair, f64x2.shuffle(pair, pair, 1, 0));
    put(edge, i32x4.shuffle(v128.andnot(conductance, isLoop), i32x4.shl(shifted, 3), 0, 1, 4, 6));
  }
  report(0, i64x2.all_true(areNodes) ? 1 : 0);
  report(1, f64x2.extract_lane(least, 0));
  report(2, i64x2.all_true(areNumbers) ? f64x2.extract_lane(most, 0) : Infinity);
}

/** Adds each edge's conductance to the entries of both its nodes. */
export function gatherEdges(edges: Address, count: usize, sums: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const edge = listedEdgeAt(edges, i);
    store<f64>(sums + edge.from, load<f64>(sums + edge.from) + edge.conductance);
    store<f64>(sums + edge.to, load<f64>(sums + edge.to) + edge.conductance);
  }
}

/** @inline */
function addFlows(isEven: bool, edges: usize, count: usize, u: usize, reach: usize, r: usize): void {
  let energy: f64 = 0;
  let exposure: f64 = 0;
  for (let e = edges, end = edges + count * LISTED_EDGE_BYTES; e < end; e += LISTED_EDGE_BYTES) {
    const edge = listedEdgeAt(e, 0);
    const from = edge.from;
    const to = edge.to;
    const jump = load<f64>(u + from) - load<f64>(u + to);
    const flow = edge.conductance * jump;
    const drained = load<f64>(r + from) - flow;
    store<f64>(r + from, drained);
    const filled = load<f64>(r + to) + flow;
    store<f64>(r + to, filled);
    energy += flow * jump;
    if (isEven) exposure += Math.abs(drained) + Math.abs(filled);
    else exposure += Math.abs(drained) * load<f64>(reach + from) + Math.abs(filled) * load<f64>(reach + to);
  }
  report(0, energy);
  report(1, isEven && count ? exposure * spreadAt(reach, 0) : exposure);
}

/** Adds the flows along listed edges to r, as a part of residual.ts. @reports energy exposure */
export function throughEdges(edges: Address, count: usize, u: Vector, reach: Spread, r: Vector): void {
  if (spreadMask(reach)) addFlows(false, edges, count, u, reach, r);
  else addFlows(true, edges, count, u, reach, r);
}
