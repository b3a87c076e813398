// A lattice's smoothing. The coarse correction is constant on each block, so most of it comes after that.
// Each weight is one over a root of the polynomial that damps the error. With a the level's `axisShare`, what the
// coarse level cannot see lies from a to 2, and the steps between its blocks lie at 2 a. The roots are placed to leave
// the least error after two cycles.
import { Real } from "../lanes";
import { Level } from "./level";
import { firstResidual, relax, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { copy } from "./vectors";

/** Where k is rough, large weights gain nothing, and may stall the iteration. @inline */
function shareOf(level: Level): Real {
  const least: f32 = level.isEven ? 0.3 : 0.5;
  return level.axisShare > least ? level.axisShare : least;
}

/** Whether the range is so long, as in a solid, that it takes one more root. @inline */
function isLong(level: Level): bool {
  return shareOf(level) < 0.42;
}

/** The steps go to and fro between x and `work`, and must end in x. @inline */
function firstOf(level: Level): usize {
  return isLong(level) ? level.work : level.x;
}

/** @inline */
function secondOf(level: Level): usize {
  return isLong(level) ? level.x : level.work;
}

export function smoothAndRestrict(level: Level): void {
  const weight: Real = !level.isEven || level.isCoarse ? 0.51 : isLong(level) ? 0.37 : 0.47;
  relaxFromZero(level, firstOf(level), weight / shareOf(level));
  if (!level.next) return;
  firstResidual(level, firstOf(level), secondOf(level), weight / shareOf(level));
  restrict(level, secondOf(level));
}

/** Two roots move with the share, and the last stays near 2. @inline */
function relaxThrice(level: Level, low: Real, middle: Real, high: Real): void {
  relax(level, level.work, level.x, low / shareOf(level));
  relax(level, level.x, level.work, middle / shareOf(level));
  relax(level, level.work, level.x, high);
}

export function prolongAndSmooth(level: Level): void {
  if (level.next) prolong(level, firstOf(level), secondOf(level));
  else copy(level, firstOf(level), secondOf(level));
  if (isLong(level)) relax(level, level.x, level.work, 0.7);
  // A coarse level's roots may lie lower, as the finer level smooths what they leave.
  if (level.isEven && level.isCoarse) relaxThrice(level, 1.38, 0.54, isLong(level) ? 0.51 : 0.55);
  else if (isLong(level)) relaxThrice(level, 0.62, 0.42, 0.52);
  else relaxThrice(level, 0.7, 0.48, 0.52);
}
