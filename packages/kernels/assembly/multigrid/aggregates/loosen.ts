// Lists a level's loose nodes, and the faces of its loose cells as edges. The smoother keeps using those as faces.
import { reserve } from "../../host";
import { SIZE } from "../../lanes";
import { EDGE_BYTES, edgeAt, edgesEnd, putEdge, reserveEdges } from "../edges";
import { at, blank, Level, set } from "../level";
import { DETACHED_BYTES, detachedAt, detachedEnd } from "../pairs/detached";
import { pairsOf } from "../pairs/pairs";
import { Aggregates, aggregatesOf, MEMBER_BYTES, memberAt } from "./aggregates";

/** The axis of the face that an edge stands for. @inline */
export function axisOf(level: Level, edge: usize): i32 {
  const stride = edgeAt(edge).to - edgeAt(edge).from;
  return stride === level.stride(0) ? 0 : stride === level.stride(1) ? 1 : 2;
}

/** Lists the face ahead of a cell, if it conducts, and returns the list's new end. @inline */
function listFace(end: usize, faces: usize, cell: usize, stride: usize): usize {
  putEdge(end, cell, cell + stride, at(faces, cell));
  return end + (at(faces, cell) > 0 ? EDGE_BYTES : 0);
}

function listAllFaces(level: Level, start: usize): usize {
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  let end = start;
  for (let cell: usize = 0, bytes = level.cells * SIZE; cell < bytes; cell += SIZE) {
    end = listFace(end, level.t2, cell, SIZE);
    end = listFace(end, level.t1, cell, s1);
    if (s0) end = listFace(end, level.t0, cell, s0);
  }
  return end;
}

/** Clears each face as it goes, so that one between two detached cells is listed once. */
function listFacesAround(level: Level, cell: usize, start: usize): usize {
  let end = start;
  for (let axis = level.n0 > 1 ? 0 : 1; axis < 3; axis++) {
    const faces = level.faces(axis);
    const stride = level.stride(axis);
    end = listFace(listFace(end, faces, cell - stride, stride), faces, cell, stride);
    set(faces, cell - stride, 0);
    set(faces, cell, 0);
  }
  return end;
}

/** Takes the detached cells' faces and ground out of the lattice, where the pairs' jobs would count them, or back. */
export function hideDetached(level: Level, hidden: bool): void {
  for (let e = edgesEnd(level), end = aggregatesOf(level).linksEnd; e < end; e += EDGE_BYTES) {
    set(level.faces(axisOf(level, e)), edgeAt(e).from, hidden ? 0 : edgeAt(e).conductance);
  }
  const pairs = pairsOf(level);
  for (let d = pairs.detached, end = detachedEnd(pairs); d < end; d += DETACHED_BYTES) {
    set(level.ground, detachedAt(d).cell, hidden ? 0 : detachedAt(d).ground);
  }
}

function moveEdges(level: Level, moreRoom: usize): void {
  const edges = reserveEdges(level.edgeCount + moreRoom);
  memory.copy(edges, level.edges, level.edgeCount * EDGE_BYTES);
  level.edges = edges;
  level.edgeDrops = reserve((level.edgeCount + moreRoom) * SIZE);
}

/** Without pairs, every cell is loose. */
export function loosen(level: Level): Aggregates {
  const aggregates = blank<Aggregates>();
  level.aggregates = changetype<usize>(aggregates);
  const pairs = pairsOf(level);
  const axes: usize = level.n0 > 1 ? 3 : 2;
  const first = level.pairs ? level.cells : 0;
  const detached = level.pairs ? pairs.detachedCount : 0;
  if (first < level.cells || detached) moveEdges(level, axes * (level.cells - first + 2 * detached));
  let member = reserve((level.nodes - first + detached) * MEMBER_BYTES);
  let end = edgesEnd(level);
  aggregates.members = member;
  if (first < level.cells) end = listAllFaces(level, end);
  for (let d: usize = 0; d < detached; d++, member += MEMBER_BYTES) {
    const cell = detachedAt(pairs.detached + d * DETACHED_BYTES).cell;
    memberAt(member).node = cell;
    end = listFacesAround(level, cell, end);
  }
  for (let node = first * SIZE, bytes = level.bytes; node < bytes; node += SIZE, member += MEMBER_BYTES) {
    memberAt(member).node = node;
  }
  aggregates.membersEnd = member;
  aggregates.linksEnd = end;
  return aggregates;
}
