// The steps between a lattice and the next, whose cells are its pairs along one axis.
import {
  abs,
  add,
  get,
  larger,
  leading,
  mul,
  positive,
  put,
  Real,
  ratio,
  SIZE,
  smaller,
  splat,
  sub,
  VECTOR,
} from "../lanes";
import { Level } from "./level";
import { first, Layout, putPair, second } from "./paired";

enum Job {
  Sum,
  Spread,
  SpreadOnto,
  Join,
  Inspect,
  Balance,
  BalanceSolid,
}

/** A pair whose own link is under this share of the lighter cell's diagonal does not move as one. */
const WEAK_PAIR: Real = 0.04;

/** @inline */
function inSeries(a: v128, b: v128): v128 {
  return ratio(mul(a, b), add(a, b));
}

/** @inline */
function pairSum(layout: Layout, at: usize, gap: usize, present: v128): v128 {
  return add(first(layout, at), second(layout, at, gap, present));
}

/** The ground that only one of a pair has is reached through half of their inner link, which at most halves it. @inline */
function joinedGround(a: v128, b: v128, inner: v128): v128 {
  const excess = abs(sub(a, b));
  const shared = smaller(a, b);
  const reached = larger(inSeries(excess, add(inner, inner)), mul(excess, splat(0.5)));
  return add(add(shared, shared), v128.bitselect(reached, excess, positive(inner)));
}

/** Gives a and b the coarse drop on a crosswise axis, and returns what then leaves a along it. @inline */
function crosswise(
  layout: Layout,
  t: usize,
  stride: usize,
  drop: usize,
  toSecond: usize,
  coarse: usize,
  coarseStride: usize,
): v128 {
  const ahead = get(coarse);
  putPair(layout, drop, toSecond, ahead, ahead);
  return sub(mul(first(layout, t), ahead), mul(first(layout, t - stride), get(coarse - coarseStride)));
}

/** @inline */
function facesOf(level: Level, axis: i32): usize {
  return axis === 0 ? level.t0 : axis === 1 ? level.t1 : level.t2;
}

/** @inline */
function dropsOf(level: Level, axis: i32): usize {
  return axis === 0 ? level.drop0 : axis === 1 ? level.drop1 : level.drop2;
}

/** @inline */
function farOf(axis: i32): i32 {
  return axis === 0 ? 1 : 0;
}

/** @inline */
function sizeOf(level: Level, axis: i32): usize {
  return axis === 0 ? level.n0 : axis === 1 ? level.n1 : level.n2;
}

/** @inline */
function strideOf(level: Level, axis: i32): usize {
  return (axis === 0 ? level.stride0 : axis === 1 ? level.stride1 : 1) * SIZE;
}

/** Runs a job over all pairs; `fine`, `coarse` and `onto` are its arrays. True if it met a weak pair. @inline */
function visit(job: Job, layout: Layout, level: Level, fine: usize, coarse: usize, onto: usize): bool {
  const next = level.coarser;
  const axis = level.axis;
  const woven = layout !== Layout.Runs;
  const size = layout === Layout.Woven ? level.cells : sizeOf(level, axis);
  const stride = woven ? SIZE : strideOf(level, axis);
  const run = woven ? ((size + 1) >> 1) * SIZE : stride;
  const tail = (run - 1) & ~15;
  const coarseBytes = next.bytes;
  const t = facesOf(level, axis);
  const scale = splat(axis === 0 ? level.scale0 : axis === 1 ? level.scale1 : level.scale2);
  // The other two axes; the second only in a solid.
  const near = axis === 2 ? 1 : 2;
  const far = farOf(axis);
  const tNear = facesOf(level, near);
  const tFar = facesOf(level, far);
  const strideNear = strideOf(level, near);
  const strideFar = strideOf(level, far);
  const coarseNear = strideOf(next, near);
  const coarseFar = strideOf(next, far);
  const coarseAlong = strideOf(next, axis);
  const ground = level.ground;
  const coarseGround = next.ground;
  const coarseFaces = facesOf(next, axis);
  const coarseFacesNear = facesOf(next, near);
  const dropsAlong = dropsOf(level, axis);
  const dropsNear = dropsOf(level, near);
  const dropsFar = dropsOf(level, far);
  const dropsGround = level.dropGround;
  const coarseDropsAlong = dropsOf(next, axis);
  const coarseDropsNear = dropsOf(next, near);
  const coarseDropsFar = dropsOf(next, far);
  const coarseDropsGround = next.dropGround;
  let weak = splat(0);
  let start: usize = 0;
  let left = size;
  let coarseStart: usize = 0;
  do {
    const paired = left > 1 ? -1 : 0;
    const gap = stride & paired;
    // The run's last vector goes first, so that what it spills into b's run is written over.
    let j = woven ? 0 : tail;
    let done: usize = 0;
    do {
      const a = start + (woven ? 2 * j : j);
      const c = coarseStart + j;
      const present = woven ? leading(<i32>((size >> 1) * SIZE - j)) : i32x4.splat(paired);
      if (job === Job.Sum) {
        put(coarse + c, pairSum(layout, fine + a, gap, present));
      } else if (job === Job.Spread) {
        putPair(layout, fine + a, stride, get(coarse + c), get(coarse + c));
      } else if (job === Job.SpreadOnto) {
        const x = get(coarse + c);
        putPair(
          layout,
          fine + a,
          stride,
          add(first(layout, onto + a), x),
          add(second(layout, onto + a, gap, present), x),
        );
      } else if (job === Job.Join) {
        const inner = mul(scale, first(layout, t + a));
        put(coarse + c, joinedGround(first(layout, fine + a), second(layout, fine + a, gap, present), inner));
        put(coarseGround + c, pairSum(layout, ground + a, gap, present));
        put(coarseFaces + c, second(layout, t + a, gap, present));
        put(coarseFacesNear + c, pairSum(layout, tNear + a, gap, present));
      } else if (job === Job.Inspect) {
        const grounds = level.effectiveGround + a;
        const viaGround = inSeries(first(layout, grounds), second(layout, grounds, gap, present));
        const link = add(mul(scale, first(layout, t + a)), viaGround);
        const inverseA = first(layout, fine + a);
        const inverseB = second(layout, fine + a, gap, present);
        const alive = v128.and(positive(smaller(inverseA, inverseB)), leading(<i32>(run - j)));
        weak = v128.or(weak, v128.and(alive, v128.lt<Real>(mul(link, larger(inverseA, inverseB)), splat(WEAK_PAIR))));
      } else {
        // Every link that leaves the pair keeps its coarse drop. What a is then left with crosses to b,
        // directly or by way of ground, in proportion to the two conductances.
        const along = coarseDropsAlong + c;
        const toGround = get(coarseDropsGround + c);
        const ga = first(layout, ground + a);
        const gb = second(layout, ground + a, gap, present);
        let out = sub(mul(ga, toGround), mul(first(layout, t + a - stride), get(along - coarseAlong)));
        const dropNear = dropsNear + a;
        out = add(out, crosswise(layout, tNear + a, strideNear, dropNear, stride, coarseDropsNear + c, coarseNear));
        if (job === Job.BalanceSolid) {
          const dropFar = dropsFar + a;
          out = add(out, crosswise(layout, tFar + a, strideFar, dropFar, stride, coarseDropsFar + c, coarseFar));
        }
        const both = add(add(ga, gb), splat(SIZE === 8 ? <Real>1e-100 : <Real>1e-15));
        const unit = ratio(sub(first(layout, fine + a), out), add(mul(first(layout, t + a), both), mul(ga, gb)));
        putPair(layout, dropsAlong + a, stride, mul(unit, both), get(along));
        putPair(layout, dropsGround + a, stride, add(toGround, mul(unit, gb)), sub(toGround, mul(unit, ga)));
      }
      j = woven ? j + VECTOR : done;
      done += VECTOR;
    } while (done <= tail);
    start += woven ? size * SIZE : stride + gap;
    left = left > 2 ? left - 2 : size;
    coarseStart += run;
  } while (coarseStart < coarseBytes);
  return v128.any_true(weak);
}

/** @inline */
function run(job: Job, level: Level, fine: usize, coarse: usize, onto: usize): bool {
  if (level.axis !== 2) return visit(job, Layout.Runs, level, fine, coarse, onto);
  if (level.n2 & 1) return visit(job, Layout.WovenRows, level, fine, coarse, onto);
  return visit(job, Layout.Woven, level, fine, coarse, onto);
}

/** Clears what the last vector spilled past a coarse array's end. @inline */
function trim(array: usize, level: Level): void {
  put(array + level.bytes, splat(0));
}

/** The same for a fine array, which also takes the last run of b's that are not there. */
function trimFine(array: usize, level: Level): void {
  const spilled = (sizeOf(level, level.axis) & 1) * strideOf(level, level.axis) + 2 * VECTOR;
  const end = array + level.bytes;
  for (let i: usize = 0; i < spilled; i += VECTOR) put(end + i, splat(0));
}

export function sumPairs(level: Level, fine: usize, coarse: usize): void {
  run(Job.Sum, level, fine, coarse, 0);
  trim(coarse, level.coarser);
}

/** fine = onto + the coarse value, or the coarse value alone if `onto` is 0. */
export function spreadPairs(level: Level, coarse: usize, onto: usize, fine: usize): void {
  if (onto) run(Job.SpreadOnto, level, fine, coarse, onto);
  else run(Job.Spread, level, fine, coarse, 0);
  trimFine(fine, level);
}

export function hasWeakPair(level: Level): bool {
  return run(Job.Inspect, level, level.inverse, 0, 0);
}

/** Fills the coarser level's conductances. */
export function joinPairs(level: Level): void {
  const next = level.coarser;
  const axis = level.axis;
  next.t1 = next.stencilVector();
  next.t2 = next.stencilVector();
  if (level.n0 > 1) next.t0 = next.stencilVector();
  next.ground = next.vector();
  next.effectiveGround = next.vector();
  next.scale0 = axis === 0 ? level.scale0 / 2 : level.scale0;
  next.scale1 = axis === 1 ? level.scale1 / 2 : level.scale1;
  next.scale2 = axis === 2 ? level.scale2 / 2 : level.scale2;
  run(Job.Join, level, level.effectiveGround, next.effectiveGround, 0);
  if (level.n0 > 1) {
    sumPairs(level, facesOf(level, farOf(axis)), facesOf(next, farOf(axis)));
    trim(next.t0, next);
  }
  trim(next.t1, next);
  trim(next.t2, next);
  trim(next.ground, next);
  trim(next.effectiveGround, next);
}

/** From the coarser level's balanced flow to this one's. */
export function balancePairs(level: Level): void {
  if (level.n0 > 1) run(Job.BalanceSolid, level, level.rhs, 0, 0);
  else run(Job.Balance, level, level.rhs, 0, 0);
  if (level.n0 > 1) trimFine(level.drop0, level);
  trimFine(level.drop1, level);
  trimFine(level.drop2, level);
  trimFine(level.dropGround, level);
}
