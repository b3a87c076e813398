// Checks a flow that is meant to carry s away. Nothing is assumed of it: what it leaves behind is measured.
import { report } from "../host";
import { abs, add, behind, get, mul, splat, sub, total, VECTOR } from "../lanes";
import { Lattice, latticeAt } from "../lattice";
import { spreadMask, spreadStart } from "../spread";

/** Two entries of an array of f64 or f32. @inline */
function drop(wide: bool, address: usize, scale: v128): v128 {
  return mul(wide ? get(address) : f64x2.promote_low_f32x4(v128.load64_zero(address)), scale);
}

/** @inline */
function weigh(
  solid: bool,
  wide: bool,
  lattice: Lattice,
  ground: usize,
  s: usize,
  reach: usize,
  drops: usize,
  factor: f64,
): void {
  const t0 = lattice.t0;
  const t1 = lattice.t1;
  const t2 = lattice.t2;
  const d0 = load<usize>(drops);
  const d1 = load<usize>(drops, 4);
  const d2 = load<usize>(drops, 8);
  const dg = load<usize>(drops, 12);
  const s0 = lattice.stride0 * 8;
  const s1 = lattice.stride1 * 8;
  const bytes = lattice.cells * 8;
  const reachMask = spreadMask(reach);
  const reaches = spreadStart(reach);
  const scale = splat(factor);
  let previous = splat(0);
  let cost = splat(0);
  let left = splat(0);
  let leftSquared = splat(0);
  let exposure = splat(0);
  let i: usize = 0;
  do {
    const j = wide ? i : i >> 1;
    const drop2 = drop(wide, d2 + j, scale);
    const drop1 = drop(wide, d1 + j, scale);
    const dropG = drop(wide, dg + j, scale);
    const flow2 = mul(get(t2 + i), drop2);
    const flow1 = mul(get(t1 + i), drop1);
    const flowG = mul(get(ground + i), dropG);
    const net2 = sub(flow2, behind(previous, flow2));
    previous = flow2;
    const net1 = sub(flow1, mul(get(t1 + i - s1), drop(wide, d1 + j - (wide ? s1 : s1 >> 1), scale)));
    let outflow = add(add(net2, net1), flowG);
    let size = add(add(abs(net2), abs(net1)), abs(flowG));
    let work = add(add(mul(flow2, drop2), mul(flow1, drop1)), mul(flowG, dropG));
    if (solid) {
      const drop0 = drop(wide, d0 + j, scale);
      const flow0 = mul(get(t0 + i), drop0);
      const net0 = sub(flow0, mul(get(t0 + i - s0), drop(wide, d0 + j - (wide ? s0 : s0 >> 1), scale)));
      outflow = add(outflow, net0);
      size = add(size, abs(net0));
      work = add(work, mul(flow0, drop0));
    }
    const imbalance = abs(sub(get(s + i), outflow));
    const weight = get(reaches + (i & reachMask));
    cost = add(cost, work);
    left = add(left, mul(imbalance, weight));
    leftSquared = add(leftSquared, mul(imbalance, imbalance));
    exposure = add(exposure, mul(size, weight));
    i += VECTOR;
  } while (i < bytes);
  report(0, total(cost));
  report(1, total(left));
  report(2, total(leftSquared));
  report(3, total(exposure));
}

/**
 * The flow through a face, or to ground, is its conductance times `scale` times its drop. `drops` holds the addresses
 * of four arrays (three axes, then ground) of `size` bytes an entry. Reports the flow's cost; the imbalance, summed
 * with each cell's reach and as a sum of squares; and the exposure to rounding, as `residual` does.
 */
export function weighFlow(
  address: usize,
  ground: usize,
  s: usize,
  reach: usize,
  drops: usize,
  size: i32,
  scale: f64,
): void {
  const lattice = latticeAt(address);
  if (lattice.n0 > 1) {
    if (size === 8) weigh(true, true, lattice, ground, s, reach, drops, scale);
    else weigh(true, false, lattice, ground, s, reach, drops, scale);
  } else if (size === 8) weigh(false, true, lattice, ground, s, reach, drops, scale);
  else weigh(false, false, lattice, ground, s, reach, drops, scale);
}
