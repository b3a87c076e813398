// Loose nodes pair off along edges that are strong for both, and each node left over follows its strongest edge.
import { reserve } from "../../host";
import { Real, SIZE, smaller, splat } from "../../lanes";
import { EDGE_BYTES, Edge, edgeAt } from "../edges";
import { at, Level, set } from "../level";
import { pairOf, pairsOf } from "../pairs/pairs";
import { evenEccentricity } from "../pairs/weigh";
import { aggregatesOf, GROUNDED, MEMBER_BYTES, MOSTLY_GROUND, memberAt, TIE_BYTES, tieAt } from "./aggregates";
import { isOnBeat, runsAlongAxes } from "./beat";
import { indexAt, Scratch, setIndex } from "./scratch";

/** The shares of their strongest edges that two nodes need between them, to be a first choice or a second. */
const FIRST_CHOICE: Real = 0.6;
const SECOND_CHOICE: Real = 0.3;
/** An edge under this share of the lighter node's mass ties nothing. */
const WEAK_TIE: Real = 0.02;
/** A tie with this share of the lighter node's mass is part of a chain. */
const IN_CHAIN: Real = 0.42;
/** How much of a node's other edges counts as a way around its tie. */
const BYPASS: Real = 0.25;

// What a loose node has for an owner until the aggregates are numbered. No coarse node has an odd offset.
const FREE: usize = 1;
const LEADS: usize = 3;
const SECOND: usize = 5;
const FOLLOWS: usize = 7;

/** A node's strongest edge is kept as its conductance's bits above its address, so one comparison serves. @inline */
function offer(strongest: usize, node: usize, key: i64): void {
  const best = load<i64>(strongest + 2 * node);
  store<i64>(strongest + 2 * node, select<i64>(key, best, key > best));
}

/** The leading bits of a float above zero are in its own order. @inline */
function bitsOf(conductance: Real): i32 {
  if (SIZE === 4) return reinterpret<i32>(<f32>conductance);
  return <i32>(reinterpret<i64>(<f64>conductance) >> 32);
}

/** A node that is no longer free has a strongest edge that nothing matches. @inline */
function take(strongest: usize, node: usize): void {
  store<i32>(strongest + 2 * node, i32.MAX_VALUE, 4);
}

/** @inline */
function place(level: Level, scratch: Scratch, cell: usize): void {
  const pairs = pairsOf(level);
  take(scratch.strongest, cell);
  setIndex(scratch.owners, cell, pairOf(pairs, cell));
  if (!pairs.isWeighed) set(level.eccentricity, cell, evenEccentricity(pairs, cell));
}

/** Gives every cell at the end of an edge to its pair. The loose ones are then taken back. */
function placeCells(level: Level, scratch: Scratch): void {
  const cells = level.cells * SIZE;
  for (let e = level.edges, end = aggregatesOf(level).linksEnd; e < end; e += EDGE_BYTES) {
    if (edgeAt(e).from < cells) place(level, scratch, edgeAt(e).from);
    if (edgeAt(e).to < cells) place(level, scratch, edgeAt(e).to);
  }
}

function free(level: Level, scratch: Scratch): void {
  const aggregates = aggregatesOf(level);
  const owners = scratch.owners;
  const strongest = scratch.strongest;
  const masses = level.mass;
  const ground = level.ground;
  const eccentricity = level.eccentricity;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    const mass = at(masses, node);
    store<i64>(strongest + 2 * node, 0);
    set(eccentricity, node, 0);
    const isFree = mass > 0 && at(ground, node) < MOSTLY_GROUND * mass;
    setIndex(owners, node, isFree ? FREE : GROUNDED);
    if (!isFree) take(strongest, node);
  }
}

function findStrongest(level: Level, strongest: usize): void {
  for (let e = level.edges, end = aggregatesOf(level).linksEnd; e < end; e += EDGE_BYTES) {
    const key = ((<i64>bitsOf(edgeAt(e).conductance)) << 32) | <i64>(<u32>e);
    offer(strongest, edgeAt(e).from, key);
    offer(strongest, edgeAt(e).to, key);
  }
}

/** @inline */
function tie(end: usize, node: usize, edge: usize): usize {
  tieAt(end).node = node;
  tieAt(end).edge = edge;
  return end + TIE_BYTES;
}

/** WebAssembly's scalar minimum is slow, for the sake of NaN. @inline */
function lesser(a: Real, b: Real): Real {
  return v128.extract_lane<Real>(smaller(splat(a), splat(b)), 0);
}

/** The conductance between two tied nodes, with the ways around their edge. In a chain there are none. @inline */
function linkOf(conductance: Real, mass: Real): Real {
  return conductance - BYPASS * lesser(2 * conductance - mass, 0);
}

/** The bits of the strongest edge at either end of this one. No edge is as strong, once an end is taken. @inline */
function bestAt(strongest: usize, edge: Edge): i32 {
  return max(load<i32>(strongest + 2 * edge.from, 4), load<i32>(strongest + 2 * edge.to, 4));
}

/** Takes an edge's nodes, unless it is weak beside both their masses. Returns the new end of the ties. @inline */
function pair(strongest: usize, mass: usize, edge: Edge, weak: Real, ties: usize): usize {
  const from = edge.from;
  const to = edge.to;
  if (edge.conductance < weak * lesser(at(mass, from), at(mass, to))) return ties;
  take(strongest, from);
  take(strongest, to);
  return tie(ties, to, changetype<usize>(edge));
}

/** Pairs off along first choices, or those on the beat. Lists the other choices from `list` on, and returns their end. */
function pairFirst(level: Level, strongest: usize, list: usize, hasBeat: bool, weak: Real): usize {
  const aggregates = aggregatesOf(level);
  const mass = level.mass;
  let ties = aggregates.tiesEnd;
  let waiting = list;
  for (let e = level.edges, end = aggregates.linksEnd; e < end; e += EDGE_BYTES) {
    const edge = edgeAt(e);
    const bits = bitsOf(edge.conductance * (1 / SECOND_CHOICE));
    const best = bestAt(strongest, edge);
    if (bitsOf(edge.conductance * (1 / FIRST_CHOICE)) > best && (!hasBeat || isOnBeat(edge))) {
      ties = pair(strongest, mass, edge, weak, ties);
    } else {
      store<usize>(waiting, e);
      waiting += <usize>(bits > best) * 4;
    }
  }
  aggregates.tiesEnd = ties;
  return waiting;
}

/** Pairs off along the listed edges that have this share of the strongest edge of both their nodes. */
function pairWaiting(level: Level, strongest: usize, list: usize, end: usize, share: Real, weak: Real): void {
  const aggregates = aggregatesOf(level);
  const mass = level.mass;
  let ties = aggregates.tiesEnd;
  for (let waiting = list; waiting < end; waiting += 4) {
    const edge = edgeAt(load<usize>(waiting));
    if (bitsOf(edge.conductance / share) > bestAt(strongest, edge)) ties = pair(strongest, mass, edge, weak, ties);
  }
  aggregates.tiesEnd = ties;
}

/** Gives each pair's nodes their roles, and their eccentricities about its centre of mass. */
function centrePairs(level: Level, owners: usize): void {
  const aggregates = aggregatesOf(level);
  const mass = level.mass;
  const eccentricity = level.eccentricity;
  let chained: usize = 0;
  for (let t = aggregates.ties, end = aggregates.tiesEnd; t < end; t += TIE_BYTES) {
    const edge = edgeAt(tieAt(t).edge);
    const from = edge.from;
    const to = edge.to;
    const conductance = edge.conductance;
    const massFrom = at(mass, from);
    const massTo = at(mass, to);
    const lighter = lesser(massFrom, massTo);
    const unit: Real = 1 / (linkOf(conductance, lighter) * (massFrom + massTo));
    chained += <usize>(conductance > IN_CHAIN * lighter);
    setIndex(owners, from, LEADS);
    setIndex(owners, to, SECOND);
    set(eccentricity, from, -unit * massTo);
    set(eccentricity, to, unit * massFrom);
  }
  aggregates.chained = chained;
}

function follow(level: Level, scratch: Scratch, weak: Real): void {
  const aggregates = aggregatesOf(level);
  const owners = scratch.owners;
  let ties = aggregates.tiesEnd;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    if (indexAt(owners, node) !== FREE) continue;
    const mass = at(level.mass, node);
    if (load<i32>(scratch.strongest + 2 * node, 4) <= bitsOf(weak * mass)) continue;
    const edge = load<usize>(scratch.strongest + 2 * node);
    const other = edgeAt(edge).from ^ edgeAt(edge).to ^ node;
    const theirs = indexAt(owners, other);
    if (theirs === GROUNDED || theirs === FOLLOWS) continue;
    if (theirs === FREE) setIndex(owners, other, LEADS);
    setIndex(owners, node, FOLLOWS);
    ties = tie(ties, node, edge);
    // It lies beyond the node that it follows, and is too light to move the centre.
    const beyond = at(level.eccentricity, other);
    set(level.eccentricity, node, beyond + copysign<Real>(1 / linkOf(edgeAt(edge).conductance, mass), beyond));
  }
  aggregates.tiesEnd = ties;
}

/** Numbers the aggregates from `first`, and returns the end of their range. */
function number(level: Level, owners: usize, first: usize): usize {
  const aggregates = aggregatesOf(level);
  let next = first;
  for (let m = aggregates.members, end = aggregates.membersEnd; m < end; m += MEMBER_BYTES) {
    const node = memberAt(m).node;
    const role = indexAt(owners, node);
    const leads = role <= LEADS;
    setIndex(owners, node, select<usize>(next, role, leads));
    next += <usize>leads * SIZE;
  }
  for (let t = aggregates.ties, end = aggregates.tiesEnd; t < end; t += TIE_BYTES) {
    const node = tieAt(t).node;
    const edge = edgeAt(tieAt(t).edge);
    setIndex(owners, node, indexAt(owners, edge.from ^ edge.to ^ node));
  }
  return next;
}

/** Leaves each node's coarse node in `scratch.owners`, and returns how many there are after the `coarseCells`. */
export function match(level: Level, scratch: Scratch, coarseCells: usize): usize {
  const aggregates = aggregatesOf(level);
  if (level.pairs) placeCells(level, scratch);
  if (aggregates.members === aggregates.membersEnd) return 0;
  aggregates.ties = reserve(aggregates.membersEnd - aggregates.members);
  aggregates.tiesEnd = aggregates.ties;
  // Where a smoother runs, a node's mass is its own diagonal, so its strongest edge is never weak.
  const weak: Real = level.inverse ? 0 : WEAK_TIE;
  free(level, scratch);
  const strongest = scratch.strongest;
  findStrongest(level, strongest);
  const hasBeat = !level.pairs && runsAlongAxes(level);
  const waiting = pairFirst(level, strongest, scratch.table, hasBeat, weak);
  if (hasBeat) pairWaiting(level, strongest, scratch.table, waiting, FIRST_CHOICE, weak);
  pairWaiting(level, strongest, scratch.table, waiting, SECOND_CHOICE, weak);
  centrePairs(level, scratch.owners);
  follow(level, scratch, weak);
  return number(level, scratch.owners, coarseCells * SIZE) / SIZE - coarseCells;
}
