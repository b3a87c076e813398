// A level's listed edges. Each step is one flat loop over them: a loop over each node's edges would mispredict its end.
import { reserve } from "../host";
import { Real, SIZE } from "../lanes";
import { at, Level, raise, set } from "./level";

@unmanaged
export class Edge {
  conductance: Real;
  from: usize;
  to: usize;
}

export const EDGE_BYTES: usize = SIZE + 8;

/** Some loops take four edges at a time. */
export const BATCH: usize = 4 * EDGE_BYTES;

/** @inline */
export function edgeAt(address: usize): Edge {
  return changetype<Edge>(address);
}

/** @inline */
export function putEdge(address: usize, from: usize, to: usize, conductance: Real): void {
  const edge = edgeAt(address);
  edge.conductance = conductance;
  edge.from = from;
  edge.to = to;
}

/** @inline */
export function edgesEnd(level: Level): usize {
  return level.edges + level.edgeCount * EDGE_BYTES;
}

/** With room for one more batch. @inline */
export function reserveEdges(count: usize): usize {
  return reserve(count * EDGE_BYTES + BATCH);
}

/** Puts a batch of idle edges after a list. */
export function fillBatch(end: usize, node: usize): void {
  for (let e = end; e < end + BATCH; e += EDGE_BYTES) putEdge(e, node, node, 0);
}

export function addEdgeDiagonal(level: Level, diagonal: usize): void {
  for (let e = level.edges, end = edgesEnd(level); e < end; e += EDGE_BYTES) {
    const edge = edgeAt(e);
    raise(diagonal, edge.from, edge.conductance);
    raise(diagonal, edge.to, edge.conductance);
  }
}

/** @inline */
function addFlow(edge: Edge, x: usize, out: usize): void {
  const from = edge.from;
  const to = edge.to;
  const flow = edge.conductance * (at(x, from) - at(x, to));
  raise(out, from, flow);
  set(out, to, at(out, to) - flow);
}

/** Adds what x sends out of each node. The list's halves take turns, so that one node's edges wait less for each other. */
export function addEdgeFlows(level: Level, x: usize, out: usize): void {
  const half = (level.edgeCount / 2) * EDGE_BYTES;
  for (let e = level.edges, end = e + half; e < end; e += EDGE_BYTES) {
    addFlow(edgeAt(e), x, out);
    addFlow(edgeAt(e + half), x, out);
  }
  if (level.edgeCount & 1) addFlow(edgeAt(edgesEnd(level) - EDGE_BYTES), x, out);
}

/** Adds each neighbour's x times its conductance. */
export function addEdgeNeighbours(level: Level, x: usize, out: usize): void {
  for (let e = level.edges, end = edgesEnd(level); e < end; e += EDGE_BYTES) {
    const from = edgeAt(e).from;
    const to = edgeAt(e).to;
    const conductance = edgeAt(e).conductance;
    raise(out, from, conductance * at(x, to));
    raise(out, to, conductance * at(x, from));
  }
}

/** The edges' part of a weighted Jacobi step from x. */
export function relaxEdges(level: Level, x: usize, out: usize, weight: Real): void {
  const inverse = level.inverse;
  for (let e = level.edges, end = edgesEnd(level); e < end; e += EDGE_BYTES) {
    const from = edgeAt(e).from;
    const to = edgeAt(e).to;
    const pull = weight * edgeAt(e).conductance;
    raise(out, from, pull * at(inverse, from) * at(x, to));
    raise(out, to, pull * at(inverse, to) * at(x, from));
  }
}

/** x, or -x if the lowest bit of `turned` is set, with no branch to mispredict. @inline */
export function signed(x: Real, turned: usize): Real {
  if (SIZE === 4) return <Real>reinterpret<f32>(reinterpret<u32>(<f32>x) ^ ((<u32>turned) << 31));
  return <Real>reinterpret<f64>(reinterpret<u64>(<f64>x) ^ ((<u64>turned) << 63));
}
