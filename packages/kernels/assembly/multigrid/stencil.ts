// K x, its diagonal, and Jacobi steps: five- and seven-point stencils on the lattice, and then the listed edges.
import { add, ahead, behind, get, mul, put, Real, splat, sub, totals, VECTOR } from "../lanes";
import { addEdgeDiagonal, addEdgeFlows, addEdgeNeighbours, relaxEdges } from "./edges";
import { Level, OVERRUN } from "./level";
import { copy, dot, multiply } from "./vectors";

enum Step {
  Apply,
  Excess,
  Diagonal,
  FirstResidual,
  Relax,
}

/** Jumps keep K x balanced at any contrast. The smoother can do without, and is faster. @inline */
function takesJumps(step: Step): bool {
  return step === Step.Apply || step === Step.Excess;
}

/** An outer axis's part, for the vector `here` at x and its faces t. @inline */
function across(step: Step, shift: usize, here: v128, x: usize, t: usize, stride: usize): v128 {
  const back = get(t - stride + shift);
  const forth = get(t + shift);
  if (step === Step.Diagonal) return add(back, forth);
  const before = get(x - stride + shift);
  const after = get(x + stride + shift);
  if (takesJumps(step)) return add(mul(back, sub(here, before)), mul(forth, sub(here, after)));
  return add(mul(back, before), mul(forth, after));
}

/** `own` is the cell's conductance to ground, or its right-hand side. @inline */
function finish(step: Step, sum: v128, here: v128, own: v128, inverse: usize, omega: v128, rest: v128): v128 {
  if (takesJumps(step)) return add(sum, mul(own, here));
  if (step === Step.Diagonal) return add(sum, own);
  if (step === Step.FirstResidual) return add(sum, mul(rest, own));
  return add(mul(rest, here), mul(mul(omega, get(inverse)), add(sum, own)));
}

/** Loads limit its speed, so along the contiguous axis each vector hands its part on to the next. @inline */
function sweep(step: Step, solid: bool, level: Level, x: usize, out: usize, weight: Real): void {
  const t0 = level.t0;
  const t1 = level.t1;
  const t2 = level.t2;
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  const own = takesJumps(step) || step === Step.Diagonal ? level.ground : level.rhs;
  const inverse = level.inverse;
  const omega = splat(weight);
  const rest = splat(1 - weight);
  const bytes = level.bytes;
  let next = step === Step.Diagonal ? splat(1) : get(x);
  const rhs = level.rhs;
  let handed = splat(0);
  let products = f64x2.splat(0);
  let i: usize = 0;
  do {
    const at = x + i;
    let slope = splat(0);
    let curvature = splat(0);
    for (let shift: usize = 0; shift < 4 * VECTOR; shift += VECTOR) {
      const here = next;
      if (step !== Step.Diagonal) next = get(at + shift + VECTOR);
      const face = get(t2 + i + shift);
      const received = handed;
      let sum: v128;
      if (takesJumps(step)) {
        handed = mul(face, sub(here, ahead(here, next)));
        sum = sub(handed, behind(received, handed));
      } else {
        handed = mul(face, here);
        sum = add(mul(face, ahead(here, next)), behind(received, handed));
      }
      sum = add(sum, across(step, shift, here, at, t1 + i, s1));
      if (solid) sum = add(sum, across(step, shift, here, at, t0 + i, s0));
      const result = finish(step, sum, here, get(own + i + shift), inverse + i + shift, omega, rest);
      put(out + i + shift, step === Step.Excess ? sub(result, get(rhs + i + shift)) : result);
      if (step === Step.Apply) {
        slope = add(slope, mul(here, get(rhs + i + shift)));
        curvature = add(curvature, mul(here, result));
      }
    }
    if (step === Step.Apply) products = f64x2.add(products, totals(slope, curvature));
    i += OVERRUN;
  } while (i < bytes);
  if (step !== Step.Apply) return;
  level.slope = f64x2.extract_lane(products, 0);
  level.curvature = f64x2.extract_lane(products, 1);
}

/** @inline */
function sweepLevel(step: Step, level: Level, x: usize, out: usize, weight: Real): void {
  if (level.n0 > 1) sweep(step, true, level, x, out, weight);
  else sweep(step, false, level, x, out, weight);
}

/** out = K x. It also sets the level's slope and curvature along x. */
export function apply(level: Level, x: usize, out: usize): void {
  if (level.n2) sweepLevel(Step.Apply, level, x, out, 0);
  else {
    multiply(level, level.ground, x, out);
    level.slope = dot(level, x, level.rhs);
  }
  if (level.edgeCount) addEdgeFlows(level, x, out);
  if (level.edgeCount || !level.n2) level.curvature = dot(level, x, out);
}

/** On a lattice, replaces the right-hand side by K x less itself, which is minus the residual of x. */
export function takeExcess(level: Level, x: usize): void {
  sweepLevel(Step.Excess, level, x, level.rhs, 0);
  if (level.edgeCount) addEdgeFlows(level, x, level.rhs);
}

export function findDiagonal(level: Level, out: usize): void {
  if (level.n2) sweepLevel(Step.Diagonal, level, 0, out, 0);
  else copy(level, level.ground, out);
  if (level.edgeCount) addEdgeDiagonal(level, out);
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
  if (level.edgeCount) addEdgeNeighbours(level, x, out);
}

/** One weighted Jacobi step from x. */
export function relax(level: Level, x: usize, out: usize, weight: Real): void {
  sweepLevel(Step.Relax, level, x, out, weight);
  if (level.edgeCount) relaxEdges(level, x, out, weight);
}
