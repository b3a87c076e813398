// Builds the levels: pairs along the strongest axis while every pair holds together, and aggregates after that.
import { Lattice } from "../lattice";
import { aggregate } from "./aggregates";
import { Level, newLevel } from "./level";
import { hasWeakPair, joinPairs } from "./pairs";
import { invertDiagonal } from "./stencil";
import { narrow } from "./vectors";

export enum Coarsening {
  /** Pairs throughout: for a network that is known to be even. */
  Pairs,
  /** Pairs, down to the first level that has a weak one. */
  Inspected,
  Aggregates,
}

/** A Jacobi step does not smooth along an axis that is this much weaker than the strongest. */
const WEAK_AXIS: f64 = 0.3;

function addVectors(level: Level): void {
  level.rhs = level.vector();
  level.drop1 = level.stencilVector();
  // With no faces on the axis, any finite drops serve.
  level.drop0 = level.n0 > 1 ? level.stencilVector() : level.drop1;
  level.drop2 = level.stencilVector();
  level.dropGround = level.stencilVector();
  // The cycle and the balanced flow never run at once.
  level.x = level.dropGround;
  level.work = level.drop2;
}

function addSmoother(level: Level): void {
  level.smooths = true;
  if (!level.inverse) invertDiagonal(level);
}

/** `unit` is the conductance that becomes 1. */
export function buildHierarchy(lattice: Lattice, ground: usize, unit: f64, coarsening: Coarsening): Level {
  const top = newLevel(lattice.n0, lattice.n1, lattice.n2);
  top.scale0 = 1;
  top.scale1 = 1;
  top.scale2 = 1;
  if (top.n0 > 1) top.t0 = top.stencilVector();
  top.t1 = top.stencilVector();
  top.t2 = top.stencilVector();
  top.ground = top.vector();
  top.effectiveGround = top.ground;
  narrow(top, ground, 1 / unit, top.ground);
  // Each axis's mean conductance. The contiguous axis is marked down, to go last in a tie: its pairs cost more.
  let strength0 = top.n0 > 1 ? narrow(top, lattice.t0, 1 / unit, top.t0) / (1 - 1 / <f64>top.n0) : 0;
  let strength1 = narrow(top, lattice.t1, 1 / unit, top.t1) / max(1 - 1 / <f64>top.n1, 0.5);
  let strength2 = (0.8 * narrow(top, lattice.t2, 1 / unit, top.t2)) / max(1 - 1 / <f64>top.n2, 0.5);
  addVectors(top);

  let level = top;
  let smoothed = top;
  // One bit for each axis that may pair off before the next smoothing.
  let ready = 0;
  while (level.cells > 1 && coarsening !== Coarsening.Aggregates) {
    let axis = level.n2 > 1 ? 2 : level.n1 > 1 ? 1 : 0;
    let strongest = axis === 2 ? strength2 : axis === 1 ? strength1 : strength0;
    if (level.n1 > 1 && strength1 > strongest) {
      axis = 1;
      strongest = strength1;
    }
    if (level.n0 > 1 && strength0 > strongest) {
      axis = 0;
      strongest = strength0;
    }
    if (!(ready & (1 << axis))) {
      addSmoother(level);
      smoothed = level;
      const least = WEAK_AXIS * strongest;
      ready = (strength0 > least ? 1 : 0) | (strength1 > least ? 2 : 0) | (strength2 > least ? 4 : 0);
    }
    ready &= ~(1 << axis);
    const next = newLevel(
      axis === 0 ? (level.n0 + 1) >> 1 : level.n0,
      axis === 1 ? (level.n1 + 1) >> 1 : level.n1,
      axis === 2 ? (level.n2 + 1) >> 1 : level.n2,
    );
    level.axis = axis;
    level.next = changetype<usize>(next);
    if (coarsening === Coarsening.Inspected) {
      if (!level.inverse) invertDiagonal(level);
      if (hasWeakPair(level)) {
        level = smoothed;
        break;
      }
    }
    joinPairs(level);
    addVectors(next);
    strength0 *= axis === 0 ? 0.5 : 2;
    strength1 *= axis === 1 ? 0.5 : 2;
    strength2 *= axis === 2 ? 0.5 : 2;
    level = next;
  }
  if (!level.smooths) addSmoother(level);
  if (level.cells > 1) aggregate(level, top.cells);
  return top;
}
