// Walls, fixed cells and masks, as links to ground.
import { Address, Spread, Vector } from "../address";
import { report } from "../host";
import { get, larger, smaller } from "../lanes";
import { latticeAt } from "../lattice";
import { LINK_BYTES, Link, linkAt } from "../link";
import { spreadAt, spreadMask } from "../spread";

/**
 * Sets each link of a wall to area / (distance / k + 1 / h).
 * h is Infinity on a wall with a fixed value, and 0 on one with a prescribed inflow.
 */
export function lowerWall(links: Address, count: usize, areas: Vector, k: Vector, distance: f64, h: Spread): void {
  let film = 1 / spreadAt(h, 0);
  for (let i: usize = 0; i < count; i++) {
    if (spreadMask(h)) film = 1 / spreadAt(h, i * 8);
    const link = linkAt(links, i);
    const conductivity = load<f64>(k + link.offset);
    link.conductance = (load<f64>(areas + i * 8) * conductivity) / (distance + conductivity * film);
  }
}

/** Sets the value behind each link, and the inflow per area through it. */
export function loadLinks(links: Address, count: usize, areas: Vector, value: Spread, inflow: Spread): void {
  for (let i: usize = 0; i < count; i++) {
    const link = linkAt(links, i);
    link.value = spreadAt(value, i * 8);
    link.inflow = spreadAt(inflow, i * 8) * load<f64>(areas + i * 8);
  }
}

/** Takes away the links of cells whose volume is 0. */
export function muteLinks(links: Address, count: usize, volumes: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const link = linkAt(links, i);
    if (load<f64>(volumes + link.offset) > 0) continue;
    link.conductance = 0;
    link.inflow = 0;
  }
}

/** @inline */
function cutAxis(t: usize, offset: usize, stride: usize): void {
  store<f64>(t + offset, 0);
  store<f64>(t + offset - stride, 0);
}

/** Takes every face away from the listed cells (i32 indices). */
export function cutCells(address: Address, cells: Address, count: usize): void {
  const lattice = latticeAt(address);
  for (let i: usize = 0; i < count; i++) {
    const offset = <usize>load<i32>(cells + i * 4) * 8;
    if (lattice.n0 > 1) cutAxis(lattice.t0, offset, lattice.stride0 * 8);
    cutAxis(lattice.t1, offset, lattice.stride1 * 8);
    cutAxis(lattice.t2, offset, 8);
  }
}

/** Adds each link's conductance to its cell's entry of `ground`. */
export function gatherGround(links: Address, count: usize, ground: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const link = linkAt(links, i);
    store<f64>(ground + link.offset, load<f64>(ground + link.offset) + link.conductance);
  }
}

/**
 * The range of the values behind links that conduct, and that of the inflows, 0 included.
 * @reports least most leastInflow mostInflow
 */
export function linkRanges(links: Address, count: usize): void {
  // The value in one lane and the inflow in the other, which lie side by side.
  let least = f64x2(Infinity, 0);
  let most = f64x2(-Infinity, 0);
  for (let at = links, end = links + count * LINK_BYTES; at < end; at += LINK_BYTES) {
    let both = get(at + offsetof<Link>("value"));
    if (linkAt(at, 0).conductance === 0) both = f64x2.replace_lane(both, 0, NaN);
    least = smaller(least, both);
    most = larger(most, both);
  }
  report(0, f64x2.extract_lane(least, 0));
  report(1, f64x2.extract_lane(most, 0));
  report(2, f64x2.extract_lane(least, 1));
  report(3, f64x2.extract_lane(most, 1));
}
