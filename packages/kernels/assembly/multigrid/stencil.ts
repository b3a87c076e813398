// The five- and seven-point steps on a lattice.
import { add, get, mul, put, Real, ratio, SIZE, splat, sub, VECTOR } from "../lanes";
import { Level } from "./level";

enum Step {
  Apply,
  Invert,
  FirstResidual,
  Relax,
}

/** One axis's part, from the faces `back` and `ahead` and the cells beyond them. @inline */
function along(step: Step, back: usize, ahead: usize, before: usize, after: usize, here: v128): v128 {
  if (step === Step.Invert) return add(get(back), get(ahead));
  // Jumps keep K x balanced at any contrast. The smoother can do without, and is a third faster.
  if (step === Step.Apply) return add(mul(get(back), sub(here, get(before))), mul(get(ahead), sub(here, get(after))));
  return add(mul(get(back), get(before)), mul(get(ahead), get(after)));
}

/** @inline */
function sweep(step: Step, solid: bool, level: Level, x: usize, out: usize, weight: Real): void {
  const t0 = level.t0;
  const t1 = level.t1;
  const t2 = level.t2 - SIZE;
  const s0 = level.stride0 * SIZE;
  const s1 = level.stride1 * SIZE;
  const scale0 = splat(level.scale0);
  const scale1 = splat(level.scale1);
  const scale2 = splat(level.scale2);
  const ground = level.effectiveGround;
  const rhs = level.rhs;
  const inverse = level.inverse;
  const omega = splat(weight);
  const rest = splat(1 - weight);
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    const at = x + i;
    const here = step === Step.Invert ? splat(1) : get(at);
    let sum = add(
      mul(scale2, along(step, t2 + i, t2 + i + SIZE, at - SIZE, at + SIZE, here)),
      mul(scale1, along(step, t1 + i - s1, t1 + i, at - s1, at + s1, here)),
    );
    if (solid) sum = add(sum, mul(scale0, along(step, t0 + i - s0, t0 + i, at - s0, at + s0, here)));
    if (step === Step.Apply) put(out + i, add(sum, mul(get(ground + i), here)));
    else if (step === Step.Invert) put(out + i, ratio(here, add(sum, get(ground + i))));
    else if (step === Step.FirstResidual) put(out + i, add(sum, mul(rest, get(rhs + i))));
    else put(out + i, add(mul(rest, here), mul(mul(omega, get(inverse + i)), add(sum, get(rhs + i)))));
    i += VECTOR;
  } while (i < bytes);
}

/** @inline */
function sweepLevel(step: Step, level: Level, x: usize, out: usize, weight: Real): void {
  if (level.n0 > 1) sweep(step, true, level, x, out, weight);
  else sweep(step, false, level, x, out, weight);
}

export function apply(level: Level, x: usize, out: usize): void {
  sweepLevel(Step.Apply, level, x, out, 0);
}

export function invertDiagonal(level: Level): void {
  level.inverse = level.vector();
  sweepLevel(Step.Invert, level, 0, level.inverse, 0);
}

/** One weighted Jacobi step from zero. */
export function relaxFromZero(level: Level, out: usize, weight: Real): void {
  const rhs = level.rhs;
  const inverse = level.inverse;
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    put(out + i, mul(mul(splat(weight), get(inverse + i)), get(rhs + i)));
    i += VECTOR;
  } while (i < bytes);
}

/** The residual of the x that `relaxFromZero` gave with this weight. */
export function firstResidual(level: Level, x: usize, out: usize, weight: Real): void {
  sweepLevel(Step.FirstResidual, level, x, out, weight);
}

/** One weighted Jacobi step from x. */
export function relax(level: Level, x: usize, out: usize, weight: Real): void {
  sweepLevel(Step.Relax, level, x, out, weight);
}
