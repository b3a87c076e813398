// A large graph whose neighbours lie far apart in memory misses the cache at every edge. Its levels are built on a copy
// that is numbered breadth first, and vectors are carried to and from that copy.
import { LISTED_EDGE_BYTES, listedEdgeAt } from "../edge";
import { reserve } from "../host";
import { SIZE } from "../lanes";
import { EDGE_BYTES, edgeAt } from "./edges";
import { at, blank, Level, set } from "./level";

/** Nodes this many bytes apart, in an array of doubles, seldom share the cache. */
const FAR: i32 = 1 << 17;
const SAMPLES: usize = 32;
/** How many ends are brought into the cache at a time. */
const FETCHED: usize = 128;

/** Marks a node's entry that holds its new offset, and no longer its first edge. */
const NUMBERED: usize = 1;

@unmanaged
export class Numbering {
  /** By old node, in a Real's room: its new offset. */
  places: usize;
  /** By new edge: the offset of its drop in the old order. */
  origins: usize;
  /** The balanced flow's drops in the old order. */
  dropGround: usize;
  edgeDrops: usize;
}

/** An end of an edge, chained to the other ends at its node. Both ends of an edge share a cache line. */
@unmanaged
class End {
  node: usize;
  next: usize;
}

/** @inline */
function isFar(a: usize, b: usize): bool {
  return abs<i32>(<i32>(a - b)) > FAR;
}

/** Whether most edges of the network's list join distant nodes, or lie far from the edge before. */
export function isScattered(list: usize, count: usize): bool {
  let far: usize = 0;
  for (let k: usize = 0; k < SAMPLES && count > SAMPLES; k++) {
    const edge = listedEdgeAt(list, k * (count / SAMPLES - 1));
    const next = listedEdgeAt(changetype<usize>(edge) + LISTED_EDGE_BYTES, 0);
    far += <usize>(isFar(edge.from, edge.to) || isFar(edge.from, next.from));
  }
  return far * 2 > SAMPLES;
}

/** Leaves each node's first end in `heads`. */
function chainEnds(graph: Level, heads: usize, ends: usize): void {
  memory.fill(heads, 0, graph.bytes);
  for (let k: usize = 0, count = graph.edgeCount * 2; k < count; k++) {
    const end = changetype<End>(ends + 8 * k);
    const node = load<usize>(graph.edges + (k >> 1) * EDGE_BYTES + (k & 1) * 4, SIZE);
    end.node = node;
    end.next = load<usize>(heads + node);
    store<usize>(heads + node, changetype<usize>(end));
  }
}

/** WebAssembly has no prefetch. A short loop of loads has many under way at once, and its result must be used. */
function fetch(places: usize, first: usize, last: usize): usize {
  let sum: usize = 0;
  for (let item = first; item < last; item += 4)
    sum += load<usize>(places + changetype<End>(load<usize>(item) ^ 8).node);
  return sum;
}

/**
 * Numbers the nodes as a search meets them, and writes the edges' ends likewise. The queue holds ends and not nodes, so
 * that no branch depends on a node's degree.
 */
function search(graph: Level, numbering: Numbering, ends: usize, queue: usize): void {
  const places = numbering.places;
  let head = queue;
  let tail = queue;
  let fresh = NUMBERED;
  let origin = numbering.origins;
  let edge = graph.edges;
  for (let root = places, last = places + graph.bytes; root < last; root += SIZE) {
    if (load<usize>(root) & NUMBERED) continue;
    store<usize>(tail, load<usize>(root));
    tail += <usize>(load<usize>(root) !== 0) * 4;
    store<usize>(root, fresh);
    fresh += SIZE;
    while (head < tail) {
      const stop = min(tail, head + FETCHED * 4);
      store<usize>(tail, fetch(places, head, stop));
      do {
        const end = changetype<End>(load<usize>(head));
        const isTo = (changetype<usize>(end) >> 3) & 1;
        const other = places + changetype<End>(changetype<usize>(end) ^ 8).node;
        const entry = load<usize>(other);
        const isNew = ~entry & NUMBERED;
        const number = select<usize>(fresh, entry, isNew);
        store<usize>(other, number);
        fresh += isNew * SIZE;
        store<usize>(tail, end.next);
        tail += <usize>(end.next !== 0) * 4;
        store<usize>(tail, entry);
        tail += isNew * 4;
        // Each edge is written at both its ends, and kept at one.
        edgeAt(edge).from = load<usize>(places + end.node) - NUMBERED;
        edgeAt(edge).to = number - NUMBERED;
        store<usize>(origin, (changetype<usize>(end) - ends) / (16 / SIZE));
        edge += (isTo ^ 1) * EDGE_BYTES;
        origin += (isTo ^ 1) * 4;
        head += 4;
      } while (head < stop);
    }
  }
}

/** Renumbers a graph that has only its ground and its edges. */
export function renumber(graph: Level): Numbering {
  const count = graph.edgeCount;
  const numbering = blank<Numbering>();
  const places = graph.vector();
  const origins = reserve(count * 4 + 4);
  const queue = reserve(count * 8 + 8);
  const ends = reserve(count * 16);
  numbering.places = places;
  numbering.origins = origins;
  numbering.dropGround = graph.vector();
  numbering.edgeDrops = queue;
  chainEnds(graph, places, ends);
  search(graph, numbering, ends, queue);
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += SIZE)
    store<usize>(places + i, load<usize>(places + i) - NUMBERED);
  const conductances = queue;
  const edges = graph.edges;
  for (let k: usize = 0; k < count; k++) set(conductances, k * SIZE, edgeAt(edges + k * EDGE_BYTES).conductance);
  for (let k: usize = 0; k < count; k++)
    edgeAt(edges + k * EDGE_BYTES).conductance = at(conductances, load<usize>(origins + k * 4));
  carryIn(graph, numbering, graph.ground);
  return numbering;
}

/** Puts a vector in the new order. It writes over `work`. */
export function carryIn(graph: Level, numbering: Numbering, vector: usize): void {
  const old = graph.work;
  const places = numbering.places;
  memory.copy(old, vector, graph.bytes);
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += SIZE) set(vector, load<usize>(places + i), at(old, i));
}

/** to = from + factor * p, where p is in the new order and the doubles are in the old. */
export function advanceOut(graph: Level, numbering: Numbering, from: usize, p: usize, factor: f64, to: usize): void {
  const places = numbering.places;
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += SIZE) {
    const wide = i * (8 / SIZE);
    store<f64>(to + wide, load<f64>(from + wide) + factor * at(p, load<usize>(places + i)));
  }
}

export function carryDropsOut(graph: Level, numbering: Numbering): void {
  for (let i: usize = 0, bytes = graph.bytes; i < bytes; i += SIZE) {
    set(numbering.dropGround, i, at(graph.dropGround, load<usize>(numbering.places + i)));
  }
  for (let k: usize = 0, count = graph.edgeCount; k < count; k++) {
    set(numbering.edgeDrops, load<usize>(numbering.origins + 4 * k), at(graph.edgeDrops, k * SIZE));
  }
}
