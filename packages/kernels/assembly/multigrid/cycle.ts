// The multigrid cycle.
import { Real } from "../lanes";
import { sweep, sweepFromZero } from "./gauss-seidel";
import { Level } from "./level";
import { apply, firstResidual, relax, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { combine, copy, dot } from "./vectors";

// Jacobi weights. The coarse correction is constant on each block, so most smoothing goes after it. Their inverses are
// the roots of a polynomial that is small from 0.5 to 2, or from 1/3 in a solid, and are placed to leave the least
// error after two cycles.

function cycleOnSheet(level: Level): void {
  const x = level.x;
  const work = level.work;
  correct(level, x, work, 1.02);
  relax(level, work, x, 1.47);
  relax(level, x, work, 0.98);
  relax(level, work, x, 0.53);
}

function cycleOnSolid(level: Level): void {
  const x = level.x;
  const work = level.work;
  correct(level, work, x, 1.41);
  relax(level, x, work, 2.1);
  relax(level, work, x, 1.26);
  relax(level, x, work, 0.66);
  relax(level, work, x, 0.53);
}

/** One Jacobi step from zero, into `first`; `out` is that plus the coarse correction. */
function correct(level: Level, first: usize, out: usize, weight: Real): void {
  relaxFromZero(level, first, weight);
  if (level.next) {
    firstResidual(level, first, out, weight);
    restrict(level, out);
    solveCoarse(level.coarser);
    prolong(level, first, out);
  } else copy(level, first, out);
}

function cycleOnGraph(graph: Level): void {
  sweepFromZero(graph);
  if (graph.next) {
    restrict(graph, graph.work);
    solveCoarse(graph.coarser);
    prolong(graph, graph.x, graph.x);
  }
  sweep(graph);
}

/** Approximates level.x = K^-1 level.rhs. */
export function cycle(level: Level): void {
  if (!level.inverse) {
    restrict(level, level.rhs);
    solveCoarse(level.coarser);
    prolong(level, 0, level.x);
  } else if (level.cells <= 1 && !level.edgeCount) relaxFromZero(level, level.x, 1);
  else if (level.n0 > 1 && level.n1 > 1 && level.n2 > 1) cycleOnSolid(level);
  else if (level.cells) cycleOnSheet(level);
  else cycleOnGraph(level);
}

/** Two cycles, combined as two conjugate-gradient steps would be (Notay's K-cycle). */
function cycleTwice(level: Level): void {
  const first = level.firstX;
  const kFirst = level.firstKx;
  cycle(level);
  copy(level, level.x, first);
  apply(level, first, kFirst);
  const curvature = level.curvature;
  if (!(curvature > 0)) return;
  const length = level.slope / curvature;
  combine(level, level.rhs, -length, kFirst, level.rhs);
  cycle(level);
  apply(level, level.x, level.work);
  const overlap = dot(level, level.x, kFirst) / curvature;
  const own = level.curvature;
  const fresh = own - overlap * overlap * curvature;
  const second = fresh > 1e-4 * own ? level.slope / fresh : 0;
  combine(level, level.x, second - 1, level.x, level.x);
  combine(level, level.x, length - second * overlap, first, level.x);
}

/** @inline */
function solveCoarse(level: Level): void {
  if (level.firstX) cycleTwice(level);
  else cycle(level);
}
