// The stages of any graph. Its nodes join as the symmetric multigrid would join them for the matrix's symmetric part,
// and each coarse matrix is the sum of the fine one over those aggregates (Notay 2010). It needs double precision.
import { listedEdgeAt } from "../edge";
import { Real, SIZE } from "../lanes";
import { buildUnderGraph } from "../multigrid/graph-levels";
import { at, Level, newLevel, raise, set } from "../multigrid/level";
import { graphOfList } from "../multigrid/listed";
import { clear, copy, narrow } from "../multigrid/vectors";
import { gatherArcs, putArc } from "./arc-list";
import { prepare } from "./prepare";
import { scaleColumns } from "./scaling";
import { ARC_BYTES, arcAt, newStage, prolongFrom, Stage } from "./stage";

/** Sums overstate the diffusion between aggregates, by up to twice. This share of it is taken off. */
const WEAKENING: Real = 0.45;

/** Sums a stage over the aggregates that make a level. `spare` has room for all its arcs. */
function contract(stage: Stage, coarse: Level, spare: usize): Stage {
  const level = stage.level;
  const next = newStage(coarse);
  // Each node learns its aggregate's offset, plus one. A node that is left to the smoother gets 0.
  for (let node: usize = 0; node < coarse.bytes; node += SIZE) set(coarse.x, node, <Real>(node + 1));
  prolongFrom(coarse, level, 0, level.x);
  const owners = level.x;
  clear(coarse, coarse.ground);
  for (let node: usize = 0; node < level.bytes; node += SIZE) {
    const owner = <usize>at(owners, node);
    if (owner) raise(coarse.ground, owner - 1, at(level.ground, node));
  }
  let end = spare;
  for (let a = stage.arcs; a < stage.arcsEnd; a += ARC_BYTES) {
    const arc = arcAt(a);
    const from = <usize>at(owners, arc.from);
    const to = <usize>at(owners, arc.to);
    const lost = WEAKENING * min<Real>(arc.forward, arc.backward);
    if (from && to) end = putArc(end, from - 1, to - 1, arc.forward - lost, arc.backward - lost);
    else if (from) raise(coarse.ground, from - 1, arc.forward);
    else if (to) raise(coarse.ground, to - 1, arc.backward);
  }
  gatherArcs(next, spare, end);
  return next;
}

/** The hierarchy of a graph's symmetric part. `list` has room for an edge for each arc. */
function symmetricLevels(graph: Stage, list: usize): Level {
  const count = (graph.arcsEnd - graph.arcs) / ARC_BYTES;
  for (let k: usize = 0; k < count; k++) {
    const arc = arcAt(graph.arcs + k * ARC_BYTES);
    const edge = listedEdgeAt(list, k);
    edge.conductance = (arc.forward + arc.backward) / 2;
    edge.from = arc.from;
    edge.to = arc.to;
  }
  const top = graphOfList(graph.level.nodes, list, count, graph.level.ground, 1);
  for (let node: usize = 0; node < top.bytes; node += SIZE) if (at(top.ground, node) < 0) set(top.ground, node, 0);
  buildUnderGraph(top);
  copy(top, graph.level.ground, top.ground);
  return top;
}

/** The arcs from `start` to `end` may be in any order, and are written over. */
export function stagesOfGraph(nodes: usize, start: usize, end: usize, ground: usize, unit: f64): Stage {
  const top = newStage(newLevel(1, 1, 0, nodes));
  gatherArcs(top, start, end);
  narrow(top.level, ground, 1 / unit, top.level.ground);
  top.scales = scaleColumns(top);
  top.level = symmetricLevels(top, start);
  for (let stage = top; prepare(stage) && stage.level.next; stage = stage.coarser) {
    let coarse = stage.level.coarser;
    while (!coarse.inverse && coarse.next) coarse = coarse.coarser;
    if (!coarse.nodes) break;
    stage.next = changetype<usize>(contract(stage, coarse, start));
  }
  return top;
}
