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
  KeepSecond,
  Spread,
  SpreadOnto,
  Ground,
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
  const far = axis === 0 ? 1 : 0;
  const tNear = facesOf(level, near);
  const tFar = facesOf(level, far);
  const strideNear = strideOf(level, near);
  const strideFar = strideOf(level, far);
  const coarseNear = strideOf(next, near);
  const coarseFar = strideOf(next, far);
  const coarseAlong = strideOf(next, axis);
  const ground = level.ground;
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
        put(coarse + c, add(first(layout, fine + a), second(layout, fine + a, gap, present)));
      } else if (job === Job.KeepSecond) {
        put(coarse + c, second(layout, fine + a, gap, present));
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
      } else if (job === Job.Ground) {
        // What only one of the two has is reached through half of the link between them, which at most halves it.
        const ga = first(layout, fine + a);
        const gb = second(layout, fine + a, gap, present);
        const half = mul(add(scale, scale), first(layout, t + a));
        const excess = abs(sub(ga, gb));
        const shared = smaller(ga, gb);
        const reached = larger(inSeries(excess, half), mul(excess, splat(0.5)));
        put(coarse + c, add(add(shared, shared), v128.bitselect(reached, excess, positive(half))));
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

function coarseFaces(level: Level, axis: i32): usize {
  const faces = level.coarser.stencilVector();
  if (axis !== level.axis) sumPairs(level, facesOf(level, axis), faces);
  else {
    run(Job.KeepSecond, level, facesOf(level, axis), faces, 0);
    trim(faces, level.coarser);
  }
  return faces;
}

/** Fills the coarser level's conductances. */
export function joinPairs(level: Level): void {
  const next = level.coarser;
  if (next.n0 > 1) next.t0 = coarseFaces(level, 0);
  next.t1 = coarseFaces(level, 1);
  next.t2 = coarseFaces(level, 2);
  next.scale0 = level.axis === 0 ? level.scale0 / 2 : level.scale0;
  next.scale1 = level.axis === 1 ? level.scale1 / 2 : level.scale1;
  next.scale2 = level.axis === 2 ? level.scale2 / 2 : level.scale2;
  next.ground = next.vector();
  sumPairs(level, level.ground, next.ground);
  next.effectiveGround = next.vector();
  run(Job.Ground, level, level.effectiveGround, next.effectiveGround, 0);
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
