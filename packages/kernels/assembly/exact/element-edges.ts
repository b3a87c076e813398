// A mesh's edges, by a counting sort: the time is linear whatever the nodes' valence.
import { Address } from "../address";
import { report } from "../host";
import { entry, MESH_EDGE_BYTES, meshEdgeAt, take } from "../mesh-edge";

// A node has two counters in one u64. The lower counts the bytes filed under it, and the upper its elements.
const FILED_BYTES: usize = 4;
const ONE_ELEMENT: u64 = 1 << 32;

/** @inline */
function countCorner(counters: usize, node: usize, edges: usize): void {
  store<u64>(counters + node * 8, load<u64>(counters + node * 8) + ONE_ELEMENT + <u64>(edges * FILED_BYTES));
}

/** Puts each element's corners in rising order, and counts its edges under their lower nodes. @inline */
function countEdges(solid: bool, cells: usize, count: usize, counters: usize): void {
  const bytes: usize = solid ? 16 : 12;
  const end = cells + count * bytes;
  let cell = cells;
  do {
    const low = min(entry(cell, 0), entry(cell, 1));
    const high = max(entry(cell, 0), entry(cell, 1));
    const otherLow = solid ? min(entry(cell, 2), entry(cell, 3)) : entry(cell, 2);
    const otherHigh = max(entry(cell, 2), entry(cell, 3));
    const middle = solid ? min(high, otherHigh) : high;
    const a = min(low, otherLow);
    const b = min(max(low, otherLow), middle);
    const c = max(max(low, otherLow), middle);
    store<usize>(cell, a);
    store<usize>(cell, b, 4);
    store<usize>(cell, c, 8);
    countCorner(counters, a, solid ? 3 : 2);
    countCorner(counters, b, solid ? 2 : 1);
    countCorner(counters, c, solid ? 1 : 0);
    if (solid) {
      store<usize>(cell, max(high, otherHigh), 12);
      countCorner(counters, max(high, otherHigh), 0);
    }
    cell += bytes;
  } while (cell < end);
}

/** @inline */
function nodeAt(order: usize, place: usize): usize {
  return order ? entry(order, place) : place;
}

/** Turns the lower counters into the addresses of runs, in the nodes' `order` if there is one. Gives the largest upper one. */
function startRuns(counters: usize, nodes: usize, order: usize, filed: usize): usize {
  let valence: usize = 0;
  let start = filed;
  for (let i: usize = 0; i < nodes; i++) {
    const node = nodeAt(order, i);
    const bytes = entry(counters, 2 * node);
    store<usize>(counters + node * 8, start);
    start += bytes;
    valence = max(valence, entry(counters, 2 * node + 1));
  }
  return valence;
}

/** Files an edge as the byte offset of its higher node, and notes where. @inline */
function file(at: usize, to: usize, place: usize): void {
  store<usize>(at, to);
  store<usize>(place, at);
}

/** @inline */
function fileEdges(solid: bool, cells: usize, count: usize, counters: usize, places: usize): void {
  const bytes: usize = solid ? 16 : 12;
  const end = cells + count * bytes;
  let cell = cells;
  let place = places;
  do {
    const a = entry(cell, 0) * 8;
    const b = entry(cell, 1) * 8;
    const c = entry(cell, 2) * 8;
    const underA = take(counters + a, 0, (solid ? 3 : 2) * FILED_BYTES);
    const underB = take(counters + b, 0, (solid ? 2 : 1) * FILED_BYTES);
    file(underA, b, place);
    file(underA + FILED_BYTES, c, place + 4);
    file(underB, c, place + 8);
    if (solid) {
      const d = entry(cell, 3) * 8;
      file(underA + 2 * FILED_BYTES, d, place + 12);
      file(underB + FILED_BYTES, d, place + 16);
      file(take(counters + c, 0, FILED_BYTES), d, place + 20);
    }
    place += solid ? 24 : 12;
    cell += bytes;
  } while (cell < end);
}

/**
 * Lists each filed edge once, and writes its address over every copy. Gives the list's end. A node's upper counter becomes
 * the last edge that came to it; as a count, it is under any edge's address, since the elements lie before the list.
 */
function mergeCopies(counters: usize, nodes: usize, order: usize, filed: usize, edges: usize, firstEdge: usize): usize {
  let next = edges;
  let at = filed;
  for (let i: usize = 0; i < nodes; i++) {
    const from = nodeAt(order, i) * 8;
    const first = next;
    store<usize>(firstEdge + (from >> 1), first);
    for (const end = load<usize>(counters + from); at < end; at += FILED_BYTES) {
      const to = load<usize>(at);
      const known = load<usize>(counters + to, 4);
      // The next edge is written either way, as a branch here could not be predicted.
      const found = select<usize>(next, known, known < first);
      meshEdgeAt(next).from = from;
      meshEdgeAt(next).to = to;
      store<usize>(counters + to, found, 4);
      store<usize>(at, found);
      next += <usize>(known < first) * MESH_EDGE_BYTES;
    }
  }
  return next;
}

/**
 * Sorts each element's corners, and lists the edges with no weights, by their lower nodes. `order` is 0, or the order to
 * take those in. `edgesOf` gets each element's edges, and `firstEdge` each node's first. One more edge, which joins
 * nothing, ends the list. `scratch` needs 8 bytes a node, and as many as `edgesOf`.
 * @reports listed valence
 */
export function listMeshEdges(
  cells: Address,
  count: usize,
  corners: usize,
  nodes: usize,
  order: Address,
  edges: Address,
  firstEdge: Address,
  edgesOf: Address,
  scratch: Address,
): void {
  const filed = scratch + nodes * 8;
  const copies = count * (corners === 4 ? 6 : 3);
  memory.fill(scratch, 0, nodes * 8);
  if (corners === 4) countEdges(true, cells, count, scratch);
  else countEdges(false, cells, count, scratch);
  report(1, <f64>startRuns(scratch, nodes, order, filed));
  if (corners === 4) fileEdges(true, cells, count, scratch, edgesOf);
  else fileEdges(false, cells, count, scratch, edgesOf);
  const end = mergeCopies(scratch, nodes, order, filed, edges, firstEdge);
  for (let row = edgesOf; row < edgesOf + copies * 4; row += 12) {
    store<usize>(row, load<usize>(entry(row, 0)));
    store<usize>(row, load<usize>(entry(row, 1)), 4);
    store<usize>(row, load<usize>(entry(row, 2)), 8);
  }
  for (let at = edges; at <= end; at += MESH_EDGE_BYTES) {
    meshEdgeAt(at).weight = 0;
    meshEdgeAt(at).error = 0;
    meshEdgeAt(at).conductance = 0;
  }
  meshEdgeAt(end).from = 0;
  meshEdgeAt(end).to = 0;
  meshEdgeAt(end).conductance = Infinity;
  report(0, <f64>((end - edges) / MESH_EDGE_BYTES));
}
