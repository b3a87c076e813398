// The lines or triangles that bound a mesh's elements.
import { Address } from "../address";
import { crossComponent, high, stepAlong } from "../double-double";
import { THINNEST } from "../elements/pair";
import { accumulate, entry, MESH_EDGE_BYTES, meshEdgeAt, take } from "../mesh-edge";

/** The address of the edge between two nodes, or 0. */
function findEdge(firstEdge: usize, a: usize, b: usize): usize {
  const from = min(a, b) * 8;
  const to = max(a, b) * 8;
  // An edge that does not rise ends the list.
  for (
    let at = entry(firstEdge, min(a, b));
    meshEdgeAt(at).from === from && meshEdgeAt(at).to > from;
    at += MESH_EDGE_BYTES
  ) {
    if (meshEdgeAt(at).to === to) return at;
  }
  return 0;
}

/**
 * The length of a line in a plane, or the area of a triangle in space, within 8 roundings. It is 0 for a triangle so thin
 * that no element can have it for a face.
 */
function sizeOf(points: usize, facet: usize, corners: usize): f64 {
  const a = points + entry(facet, 0) * corners * 8;
  const b = points + entry(facet, 1) * corners * 8;
  const c = points + entry(facet, corners - 1) * corners * 8;
  let square: f64 = 0;
  let ab2: f64 = 0;
  let ac2: f64 = 0;
  for (let axis: usize = 0; axis < corners; axis++) {
    ab2 += high(stepAlong(a, b, axis)) * high(stepAlong(a, b, axis));
    ac2 += high(stepAlong(a, c, axis)) * high(stepAlong(a, c, axis));
    const part = corners === 3 ? high(crossComponent(a, b, c, axis)) : 0;
    square += part * part;
  }
  if (corners === 2) return Math.sqrt(ab2);
  return 4 * square > THINNEST * THINNEST * ab2 * ac2 ? 0.5 * Math.sqrt(square) : 0;
}

/** Fills `edgesOf` and `sizes` for some facets. Gives the first that cannot be on an element, or -1. */
export function measureFacets(
  points: Address,
  facets: Address,
  count: usize,
  corners: usize,
  firstEdge: Address,
  edgesOf: Address,
  sizes: Address,
): i32 {
  let place = edgesOf;
  for (let index: usize = 0; index < count; index++) {
    const facet = facets + index * corners * 4;
    for (let j: usize = 1; j < corners; j++) {
      for (let i: usize = 0; i < j; i++) {
        const edge = findEdge(firstEdge, entry(facet, i), entry(facet, j));
        if (!edge) return <i32>index;
        store<usize>(place, edge);
        place += 4;
      }
    }
    const size = sizeOf(points, facet, corners);
    if (size === 0) return <i32>index;
    store<f64>(sizes + index * 8, size);
  }
  return -1;
}

/** The most entries of `facets` that name one node. `scratch` needs 4 bytes a node. */
export function largestValence(facets: Address, entries: usize, nodes: usize, scratch: Address): usize {
  let valence: usize = 0;
  memory.fill(scratch, 0, nodes * 4);
  for (let i: usize = 0; i < entries; i++) valence = max(valence, take(scratch, entry(facets, i)) + 1);
  return valence;
}

/** @inline */
function visitFace(filing: bool, offset: usize, highest: usize, runs: usize, filed: usize): void {
  const at = take(runs, offset / MESH_EDGE_BYTES);
  if (filing) store<usize>(filed + at * 4, highest);
}

/** Counts each face under the edge that joins its two lower nodes, or files its highest node there. @inline */
function visitFaces(
  filing: bool,
  cells: usize,
  count: usize,
  edgesOf: usize,
  edges: usize,
  runs: usize,
  filed: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const own = edgesOf + i * 24;
    visitFace(filing, entry(own, 0) - edges, entry(cells, 4 * i + 2), runs, filed);
    for (let edge: usize = 0; edge < 3; edge++)
      visitFace(filing, entry(own, edge) - edges, entry(cells, 4 * i + 3), runs, filed);
  }
}

/** @inline */
function putEnds(out: usize, edges: usize, edge: usize): void {
  store<usize>(out, meshEdgeAt(edges + edge * MESH_EDGE_BYTES).from >> 3);
  store<usize>(out, meshEdgeAt(edges + edge * MESH_EDGE_BYTES).to >> 3, 4);
}

/** Writes the nodes of the edges that lie in one triangle, and gives their number. `scratch` needs 4 bytes an edge. */
export function listOuterLines(
  edgesOf: Address,
  count: usize,
  edges: Address,
  edgeCount: usize,
  out: Address,
  scratch: Address,
): usize {
  memory.fill(scratch, 0, edgeCount * 4);
  for (let i: usize = 0; i < 3 * count; i++) take(scratch, (entry(edgesOf, i) - edges) / MESH_EDGE_BYTES);
  let listed: usize = 0;
  for (let edge: usize = 0; edge < edgeCount; edge++) {
    if (entry(scratch, edge) === 1) putEnds(out + 8 * listed++, edges, edge);
  }
  return listed;
}

/** The same for the faces that lie in one tetrahedron. `scratch` needs 4 bytes a node and an edge, and 16 an element. */
export function listOuterFaces(
  cells: Address,
  edgesOf: Address,
  count: usize,
  nodes: usize,
  edges: Address,
  edgeCount: usize,
  out: Address,
  scratch: Address,
): usize {
  const seen = scratch;
  const runs = seen + nodes * 4;
  const filed = runs + edgeCount * 4;
  memory.fill(scratch, 0, filed - scratch);
  visitFaces(false, cells, count, edgesOf, edges, runs, filed);
  accumulate(runs, edgeCount);
  visitFaces(true, cells, count, edgesOf, edges, runs, filed);
  let listed: usize = 0;
  let at: usize = 0;
  for (let edge: usize = 0; edge < edgeCount; edge++) {
    const end = entry(runs, edge);
    for (let i = at; i < end; i++) take(seen, entry(filed, i));
    for (; at < end; at++) {
      const node = entry(filed, at);
      if (entry(seen, node) === 1) {
        putEnds(out + 12 * listed, edges, edge);
        store<usize>(out + 12 * listed++, node, 8);
      }
      store<usize>(seen + node * 4, 0);
    }
  }
  return listed;
}
