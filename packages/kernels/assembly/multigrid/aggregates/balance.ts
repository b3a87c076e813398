// From the balanced flow between coarse nodes to that along the listed links, and from the loose nodes to ground.
import { Real, SIZE } from "../../lanes";
import { EDGE_BYTES, edgeAt, edgesEnd, signed } from "../edges";
import { at, Level, raise, set } from "../level";
import { aggregatesOf, GROUNDED, MEMBER_BYTES, memberAt, TIE_BYTES, tieAt } from "./aggregates";
import { axisOf } from "./loosen";

/**
 * Every link that leaves a coarse node keeps its coarse drop. Then each node, from the last to join, passes what it
 * has left along its tie. `left` starts as the level's right-hand side, and ends as what the pairs have to carry.
 */
export function balanceLinks(level: Level, left: usize): void {
  const aggregates = aggregatesOf(level);
  const edges = level.edges;
  const drops = level.edgeDrops;
  let source = aggregates.sources;
  for (let e = edges, end = aggregates.linksEnd, k: usize = 0; e < end; e += EDGE_BYTES, k += SIZE, source += 4) {
    const coarse = load<usize>(source);
    const drop = signed(load<Real>(coarse & ~1), coarse);
    const flow = edgeAt(e).conductance * drop;
    const from = edgeAt(e).from;
    const to = edgeAt(e).to;
    set(drops, k, drop);
    set(left, from, at(left, from) - flow);
    raise(left, to, flow);
  }
  const toGround = level.coarser.dropGround;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    raise(left, node, -at(level.ground, node) * at(toGround, memberAt(m).owner));
  }
  for (let t = aggregates.tiesEnd, start = aggregates.ties; t > start; ) {
    t -= TIE_BYTES;
    const node = tieAt(t).node;
    const e = tieAt(t).edge;
    const flow = at(left, node);
    const drop = signed(flow, <usize>(edgeAt(e).to === node)) / edgeAt(e).conductance;
    set(drops, (e - edges) / (EDGE_BYTES / SIZE), drop);
    raise(left, edgeAt(e).from ^ edgeAt(e).to ^ node, flow);
  }
}

/** Writes the loose nodes' drops over those that the pairs gave them. A grounded node sends all it has to ground. */
export function settleLoose(level: Level, left: usize): void {
  const aggregates = aggregatesOf(level);
  const toGround = level.coarser.dropGround;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    const owner = memberAt(m).owner;
    const ground = at(level.ground, node);
    set(level.dropGround, node, owner === GROUNDED && ground > 0 ? at(left, node) / ground : at(toGround, owner));
  }
  let k = level.edgeCount * SIZE;
  for (let e = edgesEnd(level), end = aggregates.linksEnd; e < end; e += EDGE_BYTES, k += SIZE) {
    set(level.drops(axisOf(level, e)), edgeAt(e).from, at(level.edgeDrops, k));
  }
}
