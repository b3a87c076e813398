// The top level's edges, from the network's own list of doubles.
import { LISTED_EDGE_BYTES, listedEdgeAt } from "../edge";
import { reserve } from "../host";
import { Real, SIZE } from "../lanes";
import { Lattice } from "../lattice";
import { EDGE_BYTES, putEdge, reserveEdges } from "./edges";
import { Level, newLevel } from "./level";
import { narrow } from "./vectors";

/** @inline */
function nodeOf(offset: usize): usize {
  return offset / (8 / SIZE);
}

function copyList(level: Level, list: usize, count: usize, unit: f64): void {
  level.edgeCount = count;
  level.edges = reserveEdges(count);
  level.edgeDrops = reserve(count * SIZE);
  const scale = 1 / unit;
  for (let e = level.edges, l = list, end = e + count * EDGE_BYTES; e < end; e += EDGE_BYTES, l += LISTED_EDGE_BYTES) {
    const listed = listedEdgeAt(l, 0);
    const conductance: f64 = listed.from === listed.to ? 0 : listed.conductance * scale;
    putEdge(e, nodeOf(listed.from), nodeOf(listed.to), <Real>conductance);
  }
}

export function listSeams(level: Level, lattice: Lattice, unit: f64): void {
  copyList(level, lattice.seams, lattice.seamCount, unit);
}

export function graphOfList(nodes: usize, list: usize, count: usize, ground: usize, unit: f64): Level {
  const graph = newLevel(1, 1, 0, nodes);
  narrow(graph, ground, 1 / unit, graph.ground);
  copyList(graph, list, count, unit);
  return graph;
}
