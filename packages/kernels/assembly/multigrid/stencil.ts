// K x on a lattice, and the steps built on it.
import { add, get, mul, put, Real, ratio, SIZE, splat, sub, VECTOR } from "../lanes";
import { Level } from "./level";

enum Step {
  Apply,
  Residual,
  Relax,
  Invert,
}

/** The flow out through one axis's two faces; jumps keep a constant exact at any contrast. @inline */
function outflow(step: Step, t: usize, x: usize, stride: usize, here: v128): v128 {
  if (step === Step.Invert) return add(get(t), get(t - stride));
  return add(mul(get(t), sub(here, get(x + stride))), mul(get(t - stride), sub(here, get(x - stride))));
}

/** @inline */
function sweep(step: Step, solid: bool, level: Level, x: usize, out: usize, weight: Real): void {
  const t0 = level.t0;
  const t1 = level.t1;
  const t2 = level.t2;
  const s0 = level.stride0 * SIZE;
  const s1 = level.stride1 * SIZE;
  const scale0 = splat(level.scale0);
  const scale1 = splat(level.scale1);
  const scale2 = splat(level.scale2);
  const ground = level.effectiveGround;
  const rhs = level.rhs;
  const inverse = level.inverse;
  const omega = splat(weight);
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    const here = step === Step.Invert ? splat(1) : get(x + i);
    let kx = add(
      mul(scale2, outflow(step, t2 + i, x + i, SIZE, here)),
      mul(scale1, outflow(step, t1 + i, x + i, s1, here)),
    );
    if (solid) kx = add(kx, mul(scale0, outflow(step, t0 + i, x + i, s0, here)));
    kx = add(kx, mul(get(ground + i), here));
    if (step === Step.Apply) put(out + i, kx);
    else if (step === Step.Invert) put(out + i, ratio(splat(1), kx));
    else if (step === Step.Residual) put(out + i, sub(get(rhs + i), kx));
    else put(out + i, add(here, mul(mul(omega, get(inverse + i)), sub(get(rhs + i), kx))));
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

export function residual(level: Level, x: usize, out: usize): void {
  sweepLevel(Step.Residual, level, x, out, 0);
}

/** One weighted Jacobi step from x. */
export function relax(level: Level, x: usize, out: usize, weight: Real): void {
  sweepLevel(Step.Relax, level, x, out, weight);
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

export function invertDiagonal(level: Level): void {
  level.inverse = level.vector();
  sweepLevel(Step.Invert, level, 0, level.inverse, 0);
}
