// A lattice's smoothing. The coarse correction is constant on each block, so most of it comes after that.
// The weights' inverses are the roots of a polynomial that is small from 0.5 to 2, or from 1/3 in a solid. They are
// placed to leave the least error after two cycles. A coarse level's roots lie lower, as the finer level smooths what
// they leave. Where k is rough, such large weights gain nothing, and may stall the iteration.
import { Real } from "../lanes";
import { Level } from "./level";
import { firstResidual, relax, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { copy } from "./vectors";

/** @inline */
function isEvenSolid(level: Level): bool {
  return level.isEven && level.n0 > 1 && level.n1 > 1 && level.n2 > 1;
}

/** The steps go to and fro between x and `work`, and must end in x. @inline */
function firstOf(level: Level): usize {
  return isEvenSolid(level) ? level.work : level.x;
}

/** @inline */
function secondOf(level: Level): usize {
  return isEvenSolid(level) ? level.x : level.work;
}

export function smoothAndRestrict(level: Level): void {
  const weight: Real = !isEvenSolid(level) ? 1.02 : level.isCoarse ? 1.6 : 1.35;
  relaxFromZero(level, firstOf(level), weight);
  if (!level.next) return;
  firstResidual(level, firstOf(level), secondOf(level), weight);
  restrict(level, secondOf(level));
}

/** @inline */
function relaxThrice(level: Level, first: Real, second: Real, third: Real): void {
  relax(level, level.work, level.x, first);
  relax(level, level.x, level.work, second);
  relax(level, level.work, level.x, third);
}

export function prolongAndSmooth(level: Level): void {
  if (level.next) prolong(level, firstOf(level), secondOf(level));
  else copy(level, firstOf(level), secondOf(level));
  if (isEvenSolid(level)) {
    relax(level, level.x, level.work, level.isCoarse ? 4 : 2.1);
    if (level.isCoarse) relaxThrice(level, 1.45, 0.7, 0.53);
    else relaxThrice(level, 1.22, 0.64, 0.53);
  } else if (level.isEven && level.isCoarse) relaxThrice(level, 2.8, 1.05, 0.56);
  else relaxThrice(level, level.isEven ? 1.35 : 1.47, 0.97, 0.52);
}
