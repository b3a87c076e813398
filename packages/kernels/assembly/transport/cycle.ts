// The multigrid cycle.
import { combine } from "../multigrid/vectors";
import { solveDense } from "./dense";
import { residual, smooth, smoothFromZero, substitute } from "./matrix";
import { prolongFrom, restrictTo, Stage } from "./stage";

/** Upwinding makes a coarse lattice too diffusive for an eddy, so its cycles fall short. The second makes up for it. */
const SECOND_WEIGHT: f64 = 1.5;

/** Approximates level.x = A^-1 level.rhs. */
export function cycle(stage: Stage): void {
  const level = stage.level;
  if (stage.dense) solveDense(stage);
  else if (!stage.next) substitute(stage, level.rhs, level.x);
  else {
    const coarser = stage.coarser;
    smoothFromZero(stage);
    restrictTo(level, level.work, coarser.level);
    if (coarser.firstX) cycleTwice(coarser);
    else cycle(coarser);
    prolongFrom(coarser.level, level, level.x, level.work);
    smooth(stage);
  }
}

/** Two cycles, the second for what the first has left: a W-cycle. */
function cycleTwice(stage: Stage): void {
  const level = stage.level;
  cycle(stage);
  residual(stage, level.x, level.rhs);
  const first = level.x;
  level.x = stage.firstX;
  stage.firstX = first;
  cycle(stage);
  combine(level, first, level.cells ? SECOND_WEIGHT : 1, level.x, level.x);
}
