// The next level's ground and edges, summed from the loose nodes and the listed links.
import { reserve } from "../../host";
import { Real, SIZE, VECTOR } from "../../lanes";
import { EDGE_BYTES, edgeAt, fillBatch, putEdge, reserveEdges } from "../edges";
import { at, Level, raise, set } from "../level";
import { keptShare } from "../series";
import { clearFurther } from "../vectors";
import { aggregatesOf, GROUNDED, MEMBER_BYTES, memberAt } from "./aggregates";
import { BLOCK, indexAt, Scratch, SUM_BYTES, Sum } from "./scratch";
import { placeLinks, startSums, sumLinks } from "./sums";

/** A coarse cell's ground has been weakened already. That of a further node will be, by the loss summed in x. @inline */
function addGround(next: Level, owner: usize, conductance: Real, eccentricity: Real): void {
  if (owner < next.cells * SIZE) raise(next.ground, owner, conductance * at(next.groundKept, owner));
  else {
    raise(next.ground, owner, conductance);
    raise(next.x, owner, conductance * eccentricity);
  }
}

function gatherMembers(level: Level, owners: usize): void {
  const aggregates = aggregatesOf(level);
  const ground = level.ground;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    const owner = indexAt(owners, node);
    memberAt(m).owner = owner;
    if (at(ground, node) === 0 || owner === GROUNDED) continue;
    addGround(level.coarser, owner, at(ground, node), at(level.eccentricity, node));
  }
}

/** Of the links in this range, those to grounded nodes become ground. */
function groundLinks(level: Level, owners: usize, first: usize, end: usize): void {
  const next = level.coarser;
  for (let k = first; k < end; k++) {
    const edge = edgeAt(level.edges + k * EDGE_BYTES);
    const turned = indexAt(owners, edge.from) === GROUNDED;
    if (turned === (indexAt(owners, edge.to) === GROUNDED)) continue;
    const node = turned ? edge.to : edge.from;
    addGround(next, indexAt(owners, node), edge.conductance, at(level.eccentricity, node));
    store<usize>(aggregatesOf(level).sources + k * 4, next.dropGround + indexAt(owners, node) + <usize>turned);
  }
}

function weakenGround(next: Level): void {
  for (let node = next.cells * SIZE, bytes = next.bytes; node < bytes; node += SIZE) {
    const kept = keptShare(abs<Real>(at(next.x, node)));
    set(next.groundKept, node, kept);
    set(next.ground, node, at(next.ground, node) * kept);
  }
}

/** Leaves the sums in the scratch, and returns how many there are. */
function sumAllLinks(level: Level, scratch: Scratch, noDrop: usize): usize {
  const aggregates = aggregatesOf(level);
  const links = (aggregates.linksEnd - level.edges) / EDGE_BYTES;
  if (!links) return 0;
  fillBatch(aggregates.linksEnd, 0);
  startSums(scratch, links, level.coarser.bytes);
  for (let done: usize = 0; done < links; done += BLOCK) {
    const first = level.edges + done * EDGE_BYTES;
    const sources = aggregates.sources + done * 4;
    const count = min(links - done, BLOCK);
    for (let rest = placeLinks(scratch, first, count, level.eccentricity, sources, noDrop); rest; rest &= rest - 1) {
      const start = <usize>ctz(rest) * 4;
      groundLinks(level, scratch.owners, done + start, done + min(start + 4, count));
    }
    sumLinks(scratch, first, count, sources);
  }
  return scratch.fresh / SIZE - 1;
}

function weakenEdges(next: Level, sums: usize): void {
  next.edges = reserveEdges(next.edgeCount);
  next.edgeKept = reserve(next.edgeCount * SIZE);
  const end = sums + next.edgeCount * SUM_BYTES;
  for (let s = sums, e = next.edges, k = next.edgeKept; s < end; s += SUM_BYTES, e += EDGE_BYTES, k += SIZE) {
    const sum = changetype<Sum>(s);
    // A negative edge loses the most, which keeps the level positive definite.
    const kept = keptShare(sum.conductance < 0 ? Infinity : <Real>(abs<f32>(sum.lossFrom) + abs<f32>(sum.lossTo)));
    putEdge(e, load<usize>(s), load<usize>(s, 4), sum.conductance * kept);
    store<Real>(k, kept);
  }
}

/** The next level's cells must have their ground already. */
export function contract(level: Level, scratch: Scratch): void {
  const aggregates = aggregatesOf(level);
  const next = level.coarser;
  aggregates.sources = reserve(((aggregates.linksEnd - level.edges) / EDGE_BYTES) * 4);
  clearFurther(next, next.ground);
  clearFurther(next, next.x);
  gatherMembers(level, scratch.owners);
  // The links inside coarse nodes have a drop of 0. The others' drops follow it, and are reserved once they are counted.
  const noDrop = reserve(VECTOR) + VECTOR - SIZE;
  store<Real>(noDrop, 0);
  next.edgeCount = sumAllLinks(level, scratch, noDrop);
  next.edgeDrops = reserve(next.edgeCount * SIZE);
  next.summedDrops = next.edgeDrops;
  weakenGround(next);
  weakenEdges(next, scratch.sums + SUM_BYTES);
}
