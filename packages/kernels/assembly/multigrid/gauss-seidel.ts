// Over-relaxed Gauss-Seidel sweeps on a graph. They run in `work`, on the matrix scaled to an even diagonal. There a
// sweep is one pass over the edges, sorted by their earlier node, with one product for each.
import { add, get, mul, put, Real, ratio, SIZE, splat, sub, VECTOR } from "../lanes";
import { BATCH, EDGE_BYTES, edgeAt, edgesEnd, fillBatch, putEdge, reserveEdges } from "./edges";
import { at, Level } from "./level";
import { clear, multiply } from "./vectors";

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

/** @inline */
function hand(toLater: bool, address: usize, shift: usize): void {
  const edge = edgeAt(address + shift);
  const taker = toLater ? edge.to : edge.from;
  store<Real>(taker, load<Real>(taker) + edge.conductance * load<Real>(toLater ? edge.from : edge.to));
}

/** Passes values along the edges. Against the order of the pass, each node hands on only what it began with. @inline */
function pass(upward: bool, toLater: bool, graph: Level): void {
  const first = graph.sweeps;
  const last = first + (graph.edgeCount / 4) * BATCH;
  const stop = upward ? last + BATCH : first - BATCH;
  let e = upward ? first : last;
  do {
    hand(toLater, e, (upward ? 0 : 3) * EDGE_BYTES);
    hand(toLater, e, (upward ? 1 : 2) * EDGE_BYTES);
    hand(toLater, e, (upward ? 2 : 1) * EDGE_BYTES);
    hand(toLater, e, (upward ? 3 : 0) * EDGE_BYTES);
    e = upward ? e + BATCH : e - BATCH;
  } while (e !== stop);
}

/**
 * A sweep starts from the right side, what the last pass added, and 1 - OVERSHOOT times the field. `x` keeps where that
 * pass began. The field is either that or the pass's result, and the weights of the two say which.
 */
function turn(graph: Level, ofResult: Real, ofStart: Real): void {
  const rhs = graph.rhs;
  const scale = graph.scale;
  const y = graph.work;
  const began = graph.x;
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += VECTOR) {
    const carried = sub(mul(splat(ofResult), get(y + i)), mul(splat(ofStart), get(began + i)));
    const start = add(mul(get(scale + i), get(rhs + i)), carried);
    put(y + i, start);
    put(began + i, start);
  }
}

/** One sweep from zero. It leaves its scaled result in `x`, and its residual in `work`. */
export function sweepFromZero(graph: Level): void {
  const scale = graph.scale;
  const y = graph.work;
  const x = graph.x;
  const bytes = graph.bytes;
  multiply(graph, scale, graph.rhs, y);
  pass(true, true, graph);
  for (let i: usize = 0; i < bytes; i += VECTOR) put(x + i, get(y + i));
  pass(true, false, graph);
  for (let i: usize = 0; i < bytes; i += VECTOR)
    put(y + i, ratio(sub(get(y + i), mul(splat(OVERSHOOT), get(x + i))), get(scale + i)));
}

/** Adds the correction in `work` to what `sweepFromZero` found, and sweeps down and up. */
export function sweepCorrected(graph: Level): void {
  const scale = graph.scale;
  const y = graph.work;
  const x = graph.x;
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += VECTOR) {
    const start = add(get(x + i), ratio(get(y + i), get(scale + i)));
    put(y + i, start);
    put(x + i, start);
  }
  pass(false, true, graph);
  turn(graph, 1, OVERSHOOT);
  pass(false, false, graph);
  turn(graph, 2 - OVERSHOOT, 1);
  pass(true, true, graph);
  multiply(graph, scale, y, x);
}
