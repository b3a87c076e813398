// The multigrid cycle.
import { interpolate, sumIntoLattice } from "./embedding";
import { sweepCorrected, sweepFromZero } from "./gauss-seidel";
import { prolongAndSmooth, smoothAndRestrict } from "./jacobi";
import { Level } from "./level";
import { apply, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { clear, combine, copy, dot } from "./vectors";

function cycleOnLattice(level: Level): void {
  smoothAndRestrict(level);
  if (level.next) solveCoarse(level.coarser);
  prolongAndSmooth(level);
}

function cycleOnGraph(graph: Level): void {
  sweepFromZero(graph);
  if (graph.embedding) {
    sumIntoLattice(graph, graph.work, graph.coarser.rhs);
    solveCoarse(graph.coarser);
    interpolate(graph, graph.coarser.x, graph.work);
  } else if (graph.next) {
    restrict(graph, graph.work);
    solveCoarse(graph.coarser);
    prolong(graph, 0, graph.work);
  } else clear(graph, graph.work);
  sweepCorrected(graph);
}

/** Approximates level.x = K^-1 level.rhs. */
export function cycle(level: Level): void {
  if (!level.inverse) {
    restrict(level, level.rhs);
    solveCoarse(level.coarser);
    prolong(level, 0, level.x);
  } else if (level.cells <= 1 && !level.edgeCount) relaxFromZero(level, level.x, 1);
  else if (level.cells) cycleOnLattice(level);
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
