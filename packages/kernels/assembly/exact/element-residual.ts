// The part of a mesh's residual that runs along its edges. Here u holds the held nodes' values too.
import { Address, Spread, Vector } from "../address";
import { report } from "../host";
import { abs, add, div, get, mul, splat, sub, total, VECTOR } from "../lanes";
import { addAt, loadPair, MESH_EDGE_BYTES, MeshEdge, meshEdgeAt } from "../mesh-edge";
import { spreadMask, spreadStart } from "../spread";

/** Moves a flow from one end of an edge to the other, and gives the size of each end's new total times its reach. @inline */
function move(edge: MeshEdge, flow: f64, r: usize, reach: usize, mask: usize): v128 {
  const from = edge.from;
  const to = edge.to;
  const drained = load<f64>(r + from) - flow;
  store<f64>(r + from, drained);
  const fed = load<f64>(r + to) + flow;
  store<f64>(r + to, fed);
  return mul(abs(f64x2(drained, fed)), loadPair(reach + (from & mask), reach + (to & mask)));
}

/**
 * Takes each edge's flow off r. The flows' errors are a flow themselves, which costs at most `errorCost` on the
 * network. `exposure` sums the size of each running total times its node's reach.
 * @reports energy errorCost exposure
 */
export function throughMeshEdges(edges: Address, count: usize, u: Vector, reach: Spread, r: Vector): void {
  const start = spreadStart(reach);
  const mask = spreadMask(reach);
  // Neighbours in the list share a node, and would wait for each other. So each lane takes one half of it.
  const half = ((count + 1) >> 1) * MESH_EDGE_BYTES;
  let energy = splat(0);
  let errorCost = splat(0);
  let exposure = splat(0);
  let at = edges;
  do {
    const a = meshEdgeAt(at);
    const b = meshEdgeAt(at + half);
    const jump = sub(loadPair(u + a.from, u + b.from), loadPair(u + a.to, u + b.to));
    const flow = mul(f64x2(a.weight, b.weight), jump);
    const error = mul(f64x2(a.error, b.error), jump);
    energy = add(energy, mul(flow, jump));
    errorCost = add(errorCost, mul(error, div(error, f64x2(a.conductance, b.conductance))));
    const ofFirst = move(a, f64x2.extract_lane(flow, 0), r, start, mask);
    exposure = add(exposure, add(ofFirst, move(b, f64x2.extract_lane(flow, 1), r, start, mask)));
    at += MESH_EDGE_BYTES;
  } while (at < edges + half);
  report(0, total(energy));
  report(1, total(errorCost));
  report(2, total(exposure));
}

/** The sums of s^2 and of s^2 / volume. @reports plain byVolume */
export function residualSquares(s: Vector, volume: Spread, count: usize): void {
  let plain = splat(0);
  let byVolume = splat(0);
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    const value = get(s + i);
    const density = div(value, get(spreadStart(volume) + (i & spreadMask(volume))));
    plain = add(plain, mul(value, value));
    byVolume = add(byVolume, v128.and(mul(value, density), f64x2.ne(value, splat(0))));
  }
  report(0, total(plain));
  report(1, total(byVolume));
}

/** Adds to both ends of each edge the error of its flow, and `share` of the flow's size. */
export function addMeshEdgeErrors(edges: Address, count: usize, u: Vector, share: f64, errors: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const edge = meshEdgeAt(edges + i * MESH_EDGE_BYTES);
    const jump = Math.abs(load<f64>(u + edge.from) - load<f64>(u + edge.to));
    const error = (edge.error + share * Math.abs(edge.weight)) * jump;
    addAt(errors + edge.from, error);
    addAt(errors + edge.to, error);
  }
}
