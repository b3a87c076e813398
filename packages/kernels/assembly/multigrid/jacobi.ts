// A lattice's smoothing. The coarse correction is constant on each block, so most of it comes after that.
// The weights' inverses are the roots of a polynomial that is small from 0.5 to 2, or from 1/3 in a solid. They are
// placed to leave the least error after two cycles.
import { Level } from "./level";
import { firstResidual, relax, relaxFromZero } from "./stencil";
import { prolong, restrict } from "./transfer";
import { copy } from "./vectors";

/** Where k is rough, a solid gains nothing by the longer polynomial, whose large weights may then stall it. @inline */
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
  const weight: f32 = isEvenSolid(level) ? 1.41 : 1.02;
  relaxFromZero(level, firstOf(level), weight);
  if (!level.next) return;
  firstResidual(level, firstOf(level), secondOf(level), weight);
  restrict(level, secondOf(level));
}

export function prolongAndSmooth(level: Level): void {
  const x = level.x;
  const work = level.work;
  const solid = isEvenSolid(level);
  if (level.next) prolong(level, firstOf(level), secondOf(level));
  else copy(level, firstOf(level), secondOf(level));
  if (solid) relax(level, x, work, 2.1);
  relax(level, work, x, solid ? 1.26 : 1.47);
  relax(level, x, work, solid ? 0.66 : 0.98);
  relax(level, work, x, 0.53);
}
