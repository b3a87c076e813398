// Over-relaxed Gauss-Seidel sweeps on a graph. They run in `work`, on the matrix scaled to an even diagonal. There a
// sweep is one pass over the edges, sorted by their earlier node, with one product for each.
import { add, get, mul, put, Real, ratio, SIZE, splat, sub, VECTOR } from "../lanes";
import { BATCH, EDGE_BYTES, edgeAt, edgesEnd, fillBatch, putEdge, reserveEdges } from "./edges";
import { at, Level } from "./level";
import { clear, copy, multiply } from "./vectors";

/** Each node moves this much farther than would balance it. */
const OVERSHOOT: Real = 1.15;

/**
 * A sweep takes the even nodes first and then the odd ones. Neighbours often have successive numbers, and in the order
 * of memory each would wait for the one before. @inline
 */
function earlier(a: usize, b: usize): usize {
  const shift: u32 = SIZE === 8 ? 4 : 3;
  return select<usize>(a, b, rotr<u32>(<u32>a, shift) < rotr<u32>(<u32>b, shift));
}

/** Leaves in `work` the address where each node's edges will start. */
function placeByNode(graph: Level): void {
  const places = graph.work;
  clear(graph, places);
  for (let e = graph.edges, end = edgesEnd(graph); e < end; e += EDGE_BYTES) {
    const count = places + earlier(edgeAt(e).from, edgeAt(e).to);
    store<usize>(count, load<usize>(count) + EDGE_BYTES);
  }
  let place = graph.sweeps;
  for (let parity: usize = 0; parity <= SIZE; parity += SIZE) {
    for (let node = places + parity, end = places + graph.bytes; node < end; node += 2 * SIZE) {
      const count = load<usize>(node);
      store<usize>(node, place);
      place += count;
    }
  }
}

/** Lists the scaled edges, between addresses in `work`. The graph must have its `inverse`. */
export function prepareSweeps(graph: Level): void {
  const scale = graph.vector();
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += VECTOR) {
    put(scale + i, v128.sqrt<Real>(mul(splat(OVERSHOOT), get(graph.inverse + i))));
  }
  graph.scale = scale;
  graph.sweeps = reserveEdges(graph.edgeCount);
  placeByNode(graph);
  const y = graph.work;
  for (let e = graph.edges, end = edgesEnd(graph); e < end; e += EDGE_BYTES) {
    const from = edgeAt(e).from;
    const to = edgeAt(e).to;
    const share = edgeAt(e).conductance * at(scale, from) * at(scale, to);
    const first = earlier(from, to);
    const place = load<usize>(y + first);
    store<usize>(y + first, place + EDGE_BYTES);
    putEdge(place, y + first, y + (from ^ to ^ first), share);
  }
  fillBatch(graph.sweeps + graph.edgeCount * EDGE_BYTES, y - SIZE);
}

/** Adds to the value at one end of an edge that at the other, which is read `shift` bytes on. @inline */
function hand(toLater: bool, address: usize, shift: usize): void {
  const edge = edgeAt(address);
  const taker = toLater ? edge.to : edge.from;
  store<Real>(taker, load<Real>(taker) + edge.conductance * load<Real>((toLater ? edge.from : edge.to) + shift));
}

/** Each node in turn passes its value on. @inline */
function sweep(upward: bool, graph: Level): void {
  const first = graph.sweeps;
  const last = first + (graph.edgeCount / 4) * BATCH;
  const stop = upward ? last + BATCH : first - BATCH;
  let e = upward ? first : last;
  do {
    hand(upward, e + (upward ? 0 : 3) * EDGE_BYTES, 0);
    hand(upward, e + (upward ? 1 : 2) * EDGE_BYTES, 0);
    hand(upward, e + (upward ? 2 : 1) * EDGE_BYTES, 0);
    hand(upward, e + (upward ? 3 : 0) * EDGE_BYTES, 0);
    e = upward ? e + BATCH : e - BATCH;
  } while (e !== stop);
}

/** Passes `x` on into `work`. The list's quarters take turns, so that one node's edges do not wait for each other. @inline */
function spread(toLater: bool, graph: Level): void {
  const shift = graph.x - graph.work;
  const quarter = (graph.edgeCount / 4 + 1) * EDGE_BYTES;
  let e = graph.sweeps;
  const stop = e + quarter;
  do {
    hand(toLater, e, shift);
    hand(toLater, e + quarter, shift);
    hand(toLater, e + quarter * 2, shift);
    hand(toLater, e + quarter * 3, shift);
    e += EDGE_BYTES;
  } while (e < stop);
}

/** One sweep from zero. It leaves its scaled result in `x`, and its residual in `work`. */
export function sweepFromZero(graph: Level): void {
  const scale = graph.scale;
  const y = graph.work;
  const x = graph.x;
  const bytes = graph.bytes;
  multiply(graph, scale, graph.rhs, y);
  sweep(true, graph);
  for (let i: usize = 0; i < bytes; i += VECTOR) {
    const field = get(y + i);
    put(x + i, field);
    put(y + i, mul(splat(1 - OVERSHOOT), field));
  }
  spread(false, graph);
  for (let i: usize = 0; i < bytes; i += VECTOR) put(y + i, ratio(get(y + i), get(scale + i)));
}

/** What a sweep starts from, before the nodes that it has not reached add theirs. @inline */
function startAt(field: v128, rhs: usize, scale: usize): v128 {
  return add(mul(get(scale), get(rhs)), mul(splat(1 - OVERSHOOT), field));
}

/** Adds the correction in `work` to what `sweepFromZero` found, and sweeps down and up. */
export function sweepCorrected(graph: Level): void {
  const rhs = graph.rhs;
  const scale = graph.scale;
  const y = graph.work;
  const x = graph.x;
  const bytes = graph.bytes;
  for (let i: usize = 0; i < bytes; i += VECTOR) {
    const field = add(get(x + i), ratio(get(y + i), get(scale + i)));
    put(x + i, field);
    put(y + i, startAt(field, rhs + i, scale + i));
  }
  spread(true, graph);
  copy(graph, y, x);
  sweep(false, graph);
  // What the downward sweep added is what the upward one needs of the later nodes.
  for (let i: usize = 0; i < bytes; i += VECTOR) {
    const field = get(y + i);
    put(y + i, add(startAt(field, rhs + i, scale + i), sub(field, get(x + i))));
  }
  sweep(true, graph);
  multiply(graph, scale, y, x);
}
