// The five- and seven-point steps on a lattice.
import { add, get, mul, put, Real, ratio, SIZE, splat, sub, VECTOR } from "../lanes";
import { Level, OVERRUN } from "./level";

enum Step {
  Apply,
  Invert,
  FirstResidual,
  Relax,
}

/** One axis's part, for the vector `shift` bytes past x and its faces t. @inline */
function along(step: Step, shift: usize, x: usize, t: usize, stride: usize): v128 {
  const back = get(t - stride + shift);
  const ahead = get(t + shift);
  if (step === Step.Invert) return add(back, ahead);
  const before = get(x - stride + shift);
  const after = get(x + stride + shift);
  // Jumps keep K x balanced at any contrast. The smoother can do without, and is faster.
  if (step === Step.Apply) return add(mul(back, sub(get(x + shift), before)), mul(ahead, sub(get(x + shift), after)));
  return add(mul(back, before), mul(ahead, after));
}

/** All axes' parts, from their faces t, strides s and scales c. @inline */
function neighbours(
  step: Step,
  solid: bool,
  shift: usize,
  x: usize,
  t0: usize,
  t1: usize,
  t2: usize,
  s0: usize,
  s1: usize,
  c0: v128,
  c1: v128,
  c2: v128,
): v128 {
  const flat = add(mul(c2, along(step, shift, x, t2, SIZE)), mul(c1, along(step, shift, x, t1, s1)));
  return solid ? add(flat, mul(c0, along(step, shift, x, t0, s0))) : flat;
}

/** `own` is the cell's conductance to ground, or its right-hand side. @inline */
function finish(step: Step, sum: v128, x: usize, own: usize, inverse: usize, omega: v128, rest: v128): v128 {
  if (step === Step.Apply) return add(sum, mul(get(own), get(x)));
  if (step === Step.Invert) return ratio(splat(1), add(sum, get(own)));
  if (step === Step.FirstResidual) return add(sum, mul(rest, get(own)));
  return add(mul(rest, get(x)), mul(mul(omega, get(inverse)), add(sum, get(own))));
}

/** @inline */
function sweep(step: Step, solid: bool, level: Level, x: usize, out: usize, weight: Real): void {
  const t0 = level.t0;
  const t1 = level.t1;
  const t2 = level.t2;
  const s0 = level.stride0 * SIZE;
  const s1 = level.stride1 * SIZE;
  const c0 = splat(level.scale0);
  const c1 = splat(level.scale1);
  const c2 = splat(level.scale2);
  const own = step === Step.Apply || step === Step.Invert ? level.effectiveGround : level.rhs;
  const inverse = level.inverse;
  const omega = splat(weight);
  const rest = splat(1 - weight);
  const bytes = level.bytes;
  let i: usize = 0;
  // Four vectors share each address, which otherwise costs as much as the arithmetic.
  do {
    const at = x + i;
    const a = neighbours(step, solid, 0, at, t0 + i, t1 + i, t2 + i, s0, s1, c0, c1, c2);
    put(out + i, finish(step, a, at, own + i, inverse + i, omega, rest));
    const b = neighbours(step, solid, 16, at, t0 + i, t1 + i, t2 + i, s0, s1, c0, c1, c2);
    put(out + i + 16, finish(step, b, at + 16, own + i + 16, inverse + i + 16, omega, rest));
    const c = neighbours(step, solid, 32, at, t0 + i, t1 + i, t2 + i, s0, s1, c0, c1, c2);
    put(out + i + 32, finish(step, c, at + 32, own + i + 32, inverse + i + 32, omega, rest));
    const d = neighbours(step, solid, 48, at, t0 + i, t1 + i, t2 + i, s0, s1, c0, c1, c2);
    put(out + i + 48, finish(step, d, at + 48, own + i + 48, inverse + i + 48, omega, rest));
    i += OVERRUN;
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
  level.inverse = level.stencilVector();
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
