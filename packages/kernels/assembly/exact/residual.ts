// r = b - K u, from jumps. docs/proofs.md bounds the rounding of exactly these operations.
import { Address, Spread, Vector } from "../address";
import { report } from "../host";
import { abs, add, behind, get, mul, put, splat, sub, total, VECTOR } from "../lanes";
import { Lattice, latticeAt } from "../lattice";
import { LINK_BYTES, linkAt } from "../link";
import { spreadAt, spreadLanes, spreadMask, spreadStart } from "../spread";

/** What differs from cell to cell. Only the last has a sink. */
enum Varying {
  Nothing,
  Supply,
  All,
}

/** Both cells of a face use the same computed flow, so rounding never unbalances it. @inline */
function throughFaces(
  solid: bool,
  varying: Varying,
  lattice: Lattice,
  u: usize,
  supply: usize,
  sink: usize,
  reach: usize,
  r: usize,
): void {
  const t0 = lattice.t0;
  const t1 = lattice.t1;
  const t2 = lattice.t2;
  const s0 = lattice.stride0 * 8;
  const s1 = lattice.stride1 * 8;
  const bytes = lattice.cells * 8;
  const supplyMask = spreadMask(supply);
  const sinkMask = spreadMask(sink);
  const reachMask = spreadMask(reach);
  const supplies = spreadStart(supply);
  const sinks = spreadStart(sink);
  const reaches = spreadStart(reach);
  const evenSupply = get(supplies);
  const plain = varying !== Varying.All;
  let previous = splat(0);
  let energy = splat(0);
  let exposure = splat(0);
  let i: usize = 0;
  do {
    const here = get(u + i);
    const jump2 = sub(here, get(u + i + 8));
    const jump1 = sub(here, get(u + i + s1));
    const flow2 = mul(get(t2 + i), jump2);
    const flow1 = mul(get(t1 + i), jump1);
    const net2 = sub(flow2, behind(previous, flow2));
    previous = flow2;
    const net1 = add(flow1, mul(get(t1 + i - s1), sub(here, get(u + i - s1))));
    const given = varying === Varying.Nothing ? evenSupply : get(supplies + (i & supplyMask));
    let outflow = add(net2, net1);
    let size = add(abs(net2), abs(net1));
    let work = add(mul(flow2, jump2), mul(flow1, jump1));
    if (varying !== Varying.Nothing) size = add(size, abs(given));
    if (!plain) {
      const sunk = mul(get(sinks + (i & sinkMask)), here);
      outflow = add(outflow, sunk);
      size = add(size, abs(sunk));
      work = add(work, mul(sunk, here));
    }
    if (solid) {
      const jump0 = sub(here, get(u + i + s0));
      const flow0 = mul(get(t0 + i), jump0);
      const net0 = add(flow0, mul(get(t0 + i - s0), sub(here, get(u + i - s0))));
      outflow = add(outflow, net0);
      size = add(size, abs(net0));
      work = add(work, mul(flow0, jump0));
    }
    put(r + i, sub(given, outflow));
    energy = add(energy, work);
    exposure = add(exposure, plain ? size : mul(size, get(reaches + (i & reachMask))));
    i += VECTOR;
  } while (i < bytes);
  store<f64>(r + bytes, 0);
  report(0, total(energy));
  const evenSize = varying === Varying.Nothing ? <f64>lattice.cells * Math.abs(spreadAt(supply, 0)) : 0;
  report(1, (total(exposure) + evenSize) * (plain ? spreadAt(reach, 0) : 1));
}

/** @inline */
function inAnyDimension(
  varying: Varying,
  lattice: Lattice,
  u: usize,
  supply: usize,
  sink: usize,
  reach: usize,
  r: usize,
): void {
  if (lattice.n0 > 1) throughFaces(true, varying, lattice, u, supply, sink, reach, r);
  else throughFaces(false, varying, lattice, u, supply, sink, reach, r);
}

// Each part of a residual gives the energy of u in it, conductance times jump squared, and its exposure: the sizes of
// the terms that it sums in each node, times that node's reach.

/** Starts r on a lattice: the supply, less what the sink (reaction times volume) and the faces take. @reports energy exposure */
export function throughLattice(
  address: Address,
  u: Vector,
  supply: Spread,
  sink: Spread,
  reach: Spread,
  r: Vector,
): void {
  const lattice = latticeAt(address);
  const hasSink = spreadMask(sink) !== 0 || spreadAt(sink, 0) !== 0;
  if (hasSink || spreadMask(reach)) inAnyDimension(Varying.All, lattice, u, supply, sink, reach, r);
  else if (spreadMask(supply)) inAnyDimension(Varying.Supply, lattice, u, supply, sink, reach, r);
  else inAnyDimension(Varying.Nothing, lattice, u, supply, sink, reach, r);
}

/** Starts r with no faces, or adds to a spread `before` that is r itself. @reports energy exposure */
export function throughNodes(
  count: usize,
  before: Spread,
  u: Vector,
  supply: Spread,
  sink: Spread,
  reach: Spread,
  r: Vector,
): void {
  let energy = splat(0);
  let exposure = splat(0);
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    const here = get(u + i);
    const earlier = spreadLanes(before, i);
    const given = spreadLanes(supply, i);
    const sunk = mul(spreadLanes(sink, i), here);
    const size = add(abs(earlier), add(abs(given), abs(sunk)));
    put(r + i, add(earlier, sub(given, sunk)));
    energy = add(energy, mul(sunk, here));
    exposure = add(exposure, mul(size, spreadLanes(reach, i)));
  }
  store<f64>(r + count * 8, 0);
  report(0, total(energy));
  report(1, total(exposure));
}

/** Adds the links' flows to r. `loaded` is 1, or 0 to leave out their values and inflows. @reports energy exposure */
export function throughLinks(links: Address, count: usize, loaded: f64, u: Vector, reach: Spread, r: Vector): void {
  const reaches = spreadStart(reach);
  const reachMask = spreadMask(reach);
  let energy: f64 = 0;
  let exposure: f64 = 0;
  for (let at = links, end = links + count * LINK_BYTES; at < end; at += LINK_BYTES) {
    const link = linkAt(at, 0);
    const offset = link.offset;
    const inflow = loaded * link.inflow;
    const jump = load<f64>(u + offset) - loaded * link.value;
    const flow = link.conductance * jump;
    const sum = load<f64>(r + offset) + (inflow - flow);
    store<f64>(r + offset, sum);
    energy += flow * jump;
    exposure += (Math.abs(sum) + Math.abs(inflow)) * load<f64>(reaches + (offset & reachMask));
  }
  report(0, energy);
  report(1, exposure);
}
