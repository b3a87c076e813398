// The levels under a lattice. Each halves one axis of the one before, until a graph would cost less.
import { Lattice } from "../lattice";
import { addSmoother, isMostlyGround, newBuilder, TWICE_EVERY } from "./builder";
import { coarsen } from "./coarsen";
import { addGraphs } from "./graph-levels";
import { Level, newLevel } from "./level";
import { listSeams } from "./listed";
import { newPairs } from "./pairs/pairs";
import { weighPairs } from "./pairs/weigh";
import { restrict } from "./transfer";
import { narrow } from "./vectors";

export enum Coarsening {
  /** Plain pairs: for a lattice that is known to be even. */
  Pairs,
  /** Pairs that are weighed, and split where they do not hold together. */
  Inspected,
  /** A graph from the top. */
  Aggregates,
}

/** A Jacobi step does not smooth along an axis that is this much weaker than the strongest. */
const WEAK_AXIS: f64 = 0.45;
/** The contiguous axis is marked down, to go last in a tie: its pairs cost more. */
const CONTIGUOUS: f64 = 0.8;
/** A lattice becomes a graph once this share of its cells is loose. */
const MAX_LOOSE: f64 = 0.1;
/** An uneven lattice is worth a smaller factor, by which a solid doubles at each smoothing. */
const TWICE_EVERY_UNEVEN: f64 = 6;

/** Pairs off the cells along an axis, unless so many would be left out that a graph costs less. */
function tryPairs(level: Level, axis: i32, isEven: bool): bool {
  const pairs = newPairs(level, axis);
  const limit = <usize>(MAX_LOOSE * <f64>level.cells);
  if (!isEven) weighPairs(pairs, limit);
  if (pairs.detachedCount + level.nodes - level.cells > limit) return false;
  level.pairs = changetype<usize>(pairs);
  return true;
}

/** `unit` is the conductance that becomes 1. */
export function buildOnLattice(lattice: Lattice, ground: usize, unit: f64, coarsening: Coarsening): Level {
  const top = newLevel(lattice.n0, lattice.n1, lattice.n2, 0);
  narrow(top, ground, 1 / unit, top.ground);
  if (lattice.seamCount) listSeams(top, lattice, unit);
  // Each axis's mean conductance, and 0 where it has no faces.
  let strength0 = top.n0 > 1 ? narrow(top, lattice.t0, 1 / unit, top.t0) / (1 - 1 / <f64>top.n0) : 0;
  let strength1 = narrow(top, lattice.t1, 1 / unit, top.t1) / max(1 - 1 / <f64>top.n1, 0.5);
  let strength2 = narrow(top, lattice.t2, 1 / unit, top.t2) / max(1 - 1 / <f64>top.n2, 0.5);

  const builder = newBuilder(top, coarsening === Coarsening.Pairs ? TWICE_EVERY : TWICE_EVERY_UNEVEN);
  let level = top;
  let finer = top;
  let isEven = coarsening === Coarsening.Pairs;
  // An odd size leaves a narrow last cell. From the next smoothing on, the pairs are weighed for its sake.
  let isRagged = false;
  // One bit for each axis that may pair off before the next smoothing.
  let ready = 0;
  for (;;) {
    let axis = level.n2 > 1 ? 2 : level.n1 > 1 ? 1 : 0;
    let strongest = axis === 2 ? CONTIGUOUS * strength2 : axis === 1 ? strength1 : strength0;
    if (level.n1 > 1 && strength1 > strongest) {
      axis = 1;
      strongest = strength1;
    }
    if (level.n0 > 1 && strength0 > strongest) {
      axis = 0;
      strongest = strength0;
    }
    if (level.cells > 1 && ready & (1 << axis)) {
      if (!isEven) restrict(finer, finer.mass);
    } else {
      if (isRagged) isEven = false;
      level.isCoarse = level !== top;
      level.isEven = coarsening === Coarsening.Pairs;
      addSmoother(builder, level);
      if (isMostlyGround(level)) return top;
      const least = WEAK_AXIS * max(strongest, strength2);
      ready = (strength0 > least ? 1 : 0) | (strength1 > least ? 2 : 0) | (strength2 > least ? 4 : 0);
      let weakest = ready & 1 ? strength0 : Infinity;
      if (ready & 2) weakest = min(weakest, strength1);
      if (ready & 4) weakest = min(weakest, strength2);
      level.axisShare = ready ? <f32>(weakest / (strength0 + strength1 + strength2)) : 1;
    }
    ready &= ~(1 << axis);
    if (level.cells === 1 || coarsening === Coarsening.Aggregates || !tryPairs(level, axis, isEven)) break;
    if (level.size(axis) & 1) isRagged = true;
    finer = level;
    level = coarsen(level, builder.scratch);
    strength0 *= level.n0 === 1 ? 0 : axis === 0 ? 0.5 : 2;
    strength1 *= level.n1 === 1 ? 0 : axis === 1 ? 0.5 : 2;
    strength2 *= level.n2 === 1 ? 0 : axis === 2 ? 0.5 : 2;
  }
  addGraphs(builder, level);
  return top;
}
