// What a stage does with its matrix, on a lattice or a graph.
// The smoother is the incomplete LU that changes only the diagonal (Meijerink and van der Vorst 1977). Its two sweeps
// carry a value any distance downstream, and it is stable for every M-matrix.
import { get, mul, put, sub, VECTOR } from "../lanes";
import { combine, copy, multiply } from "../multigrid/vectors";
import { addArcDiagonal, addArcFlows, addArcInflows, factorGraph, substituteOnGraph } from "./arcs";
import { Stage } from "./stage";
import { addFaceDiagonal, factorLattice, multiplyOnLattice, Product, substituteOnLattice } from "./stencil";

export function apply(stage: Stage, x: usize, out: usize): void {
  if (stage.level.cells) multiplyOnLattice(Product.Applied, stage, x, out);
  else multiply(stage.level, stage.level.ground, x, out);
  addArcFlows(stage, x, 1, out);
}

/** out = rhs - A x, where out may be rhs. */
export function residual(stage: Stage, x: usize, out: usize): void {
  const level = stage.level;
  if (level.cells) multiplyOnLattice(Product.Residual, stage, x, out);
  else {
    for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) {
      put(out + i, sub(get(level.rhs + i), mul(get(level.ground + i), get(x + i))));
    }
  }
  addArcFlows(stage, x, -1, out);
}

/** Leaves the diagonal in the level's right-hand side. A lattice's seams count only there. */
export function factor(stage: Stage): void {
  const level = stage.level;
  copy(level, level.ground, level.rhs);
  addArcDiagonal(stage, level.rhs);
  if (level.cells) {
    addFaceDiagonal(stage, level.rhs);
    factorLattice(stage, level.rhs);
  } else factorGraph(stage, level.rhs);
}

/** y = (LU)^-1 r. They may be one vector. */
export function substitute(stage: Stage, r: usize, y: usize): void {
  if (stage.level.cells) substituteOnLattice(stage, r, y);
  else substituteOnGraph(stage, r, y);
}

/** Smooths from 0 into the level's x, and leaves the residual in `work`. */
export function smoothFromZero(stage: Stage): void {
  const level = stage.level;
  substitute(stage, level.rhs, level.x);
  if (level.cells) {
    multiplyOnLattice(Product.Fill, stage, level.x, level.work);
    addArcInflows(stage, level.x, level.work);
  } else residual(stage, level.x, level.work);
}

/** Smooths from the level's `work` into its x. On a lattice, that solves LU x = rhs + (LU - A) work. */
export function smooth(stage: Stage): void {
  const level = stage.level;
  if (level.cells) {
    multiplyOnLattice(Product.FillAndRightSide, stage, level.work, level.x);
    addArcInflows(stage, level.work, level.x);
  } else residual(stage, level.work, level.x);
  substitute(stage, level.x, level.x);
  if (!level.cells) combine(level, level.x, 1, level.work, level.x);
}
