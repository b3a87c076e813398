// Gauss-Seidel sweeps on a graph. With its edges sorted by their earlier node, a sweep is one pass over them.
// The sweeps work on y, which is x times the diagonal, in `work`.
import { add, get, put, sub, VECTOR } from "../lanes";
import { EDGE_BYTES, edgeAt, edgesEnd } from "./edges";
import { at, Level, raise } from "./level";
import { clear, copy, multiply } from "./vectors";

const SWEEPS_AFTER: i32 = 2;

/** Passes each value along the edges, to the later node or the earlier. `source` is y if `sweeps`, else x. @inline */
function pass(upward: bool, sweeps: bool, graph: Level, source: usize, out: usize): void {
  if (!graph.edgeCount) return;
  const inverse = graph.inverse;
  const last = edgesEnd(graph) - EDGE_BYTES;
  const stop = upward ? last + EDGE_BYTES : graph.edges - EDGE_BYTES;
  let e = upward ? graph.edges : last;
  do {
    const edge = edgeAt(e);
    const giver = upward ? edge.from : edge.to;
    const share = sweeps ? edge.conductance * at(inverse, giver) : edge.conductance;
    raise(out, upward ? edge.to : edge.from, share * at(source, giver));
    e = upward ? e + EDGE_BYTES : e - EDGE_BYTES;
  } while (e !== stop);
}

function sweepUp(graph: Level): void {
  const y = graph.work;
  pass(true, true, graph, y, y);
}

function sweepDown(graph: Level): void {
  const y = graph.work;
  pass(false, true, graph, y, y);
}

/** What a sweep added to y is what the next, in the other direction, starts from. `x` keeps where each began. */
function turn(graph: Level): void {
  const rhs = graph.rhs;
  const y = graph.work;
  const began = graph.x;
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += VECTOR) {
    const start = add(get(rhs + i), sub(get(y + i), get(began + i)));
    put(y + i, start);
    put(began + i, start);
  }
}

/** One upward sweep from zero, which leaves its residual in `work`. */
export function sweepFromZero(graph: Level): void {
  copy(graph, graph.rhs, graph.work);
  sweepUp(graph);
  multiply(graph, graph.inverse, graph.work, graph.x);
  clear(graph, graph.work);
  pass(false, false, graph, graph.x, graph.work);
}

/** Sweeps from x, downward first. */
export function sweep(graph: Level): void {
  copy(graph, graph.rhs, graph.work);
  pass(true, false, graph, graph.x, graph.work);
  copy(graph, graph.work, graph.x);
  for (let done = 0; done < SWEEPS_AFTER; done++) {
    if (done) turn(graph);
    if (done & 1) sweepUp(graph);
    else sweepDown(graph);
  }
  multiply(graph, graph.inverse, graph.work, graph.x);
}
