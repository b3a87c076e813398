// A lattice's smoothing. The coarse correction is constant on each block, so most of it comes after that.
// Each weight is one over a root of the polynomial that damps the error. With a the level's `axisShare`, what the
// coarse level cannot see lies from a to 2, and the steps between its blocks lie at 2 a. The roots are placed to leave
// the least error after two cycles.
import { Real } from "../lanes";
import { Level } from "./level";
import { firstResidual, relax, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { copy } from "./vectors";

/** Under this share, as in a solid, the range is so long that it takes one more root. */
const LONG_RANGE: f32 = 0.42;

/** Where k is rough, large weights gain nothing, and may stall the iteration. @inline */
function shareOf(level: Level): Real {
  const least: f32 = level.isEven ? 0.3 : 0.5;
  return level.axisShare > least ? level.axisShare : least;
}

/** The steps go to and fro between x and `work`, and must end in x. @inline */
function firstOf(level: Level): usize {
  return shareOf(level) < LONG_RANGE ? level.work : level.x;
}

/** @inline */
function secondOf(level: Level): usize {
  return shareOf(level) < LONG_RANGE ? level.x : level.work;
}

export function smoothAndRestrict(level: Level): void {
  const weight: Real = (level.isEven && !level.isCoarse ? <Real>0.47 : <Real>0.51) / shareOf(level);
  relaxFromZero(level, firstOf(level), weight);
  if (!level.next) return;
  firstResidual(level, firstOf(level), secondOf(level), weight);
  restrict(level, secondOf(level));
}

export function prolongAndSmooth(level: Level): void {
  const x = level.x;
  const work = level.work;
  const share = shareOf(level);
  // Its roots may lie lower, as the finer level smooths what they leave.
  const reachesLow = level.isEven && level.isCoarse;
  if (level.next) prolong(level, firstOf(level), secondOf(level));
  else copy(level, firstOf(level), secondOf(level));
  if (share < LONG_RANGE) relax(level, x, work, reachesLow ? 0.77 : 0.65);
  relax(level, work, x, (reachesLow ? <Real>1.45 : <Real>0.7) / share);
  relax(level, x, work, (reachesLow ? <Real>0.52 : <Real>0.48) / share);
  relax(level, work, x, reachesLow ? 0.55 : 0.52);
}
