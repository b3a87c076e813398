// Cells paired off along one axis of a lattice: a and b become one coarse cell, and an odd size leaves an a alone.
// Along the contiguous axis a and b alternate in memory; along the others they are in neighbouring runs.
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

enum Job {
  Sum,
  KeepSecond,
  Spread,
  SpreadOnto,
  Ground,
  Inspect,
  Balance,
}

/** A pair whose own link is under this share of the lighter cell's diagonal does not move as one. */
const WEAK_PAIR: Real = 0.04;

/** @inline */
function first(woven: bool, at: usize): v128 {
  if (!woven) return get(at);
  if (SIZE === 8) return f64x2.shuffle(get(at), get(at + VECTOR), 0, 2);
  return f32x4.shuffle(get(at), get(at + VECTOR), 0, 2, 4, 6);
}

/** `present` masks the lanes that have a b. @inline */
function second(woven: bool, at: usize, gap: usize, present: v128): v128 {
  if (!woven) return v128.and(get(at + gap), present);
  if (SIZE === 8) return v128.and(f64x2.shuffle(get(at), get(at + VECTOR), 1, 3), present);
  return v128.and(f32x4.shuffle(get(at), get(at + VECTOR), 1, 3, 5, 7), present);
}

/** With no b the gap is 0. @inline */
function putPair(woven: bool, at: usize, gap: usize, a: v128, b: v128): void {
  if (!woven) {
    put(at, a);
    if (gap) put(at + gap, b);
  } else if (SIZE === 8) {
    put(at, f64x2.shuffle(a, b, 0, 2));
    put(at + VECTOR, f64x2.shuffle(a, b, 1, 3));
  } else {
    put(at, f32x4.shuffle(a, b, 0, 4, 1, 5));
    put(at + VECTOR, f32x4.shuffle(a, b, 2, 6, 3, 7));
  }
}

/** @inline */
function inSeries(a: v128, b: v128): v128 {
  return ratio(mul(a, b), add(a, b));
}

/** Gives a and b the coarse drop on a crosswise axis, and returns what then leaves a along it. @inline */
function crosswise(
  woven: bool,
  t: usize,
  stride: usize,
  drop: usize,
  gap: usize,
  coarse: usize,
  coarseStride: usize,
): v128 {
  const ahead = get(coarse);
  putPair(woven, drop, gap, ahead, ahead);
  return sub(mul(first(woven, t), ahead), mul(first(woven, t - stride), get(coarse - coarseStride)));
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
function strideOf(level: Level, axis: i32): usize {
  return (axis === 0 ? level.stride0 : axis === 1 ? level.stride1 : 1) * SIZE;
}

/** Runs a job over all pairs; `fine`, `coarse` and `onto` are its arrays. True if it met a weak pair. @inline */
function visit(job: Job, woven: bool, level: Level, fine: usize, coarse: usize, onto: usize): bool {
  const next = level.coarser;
  const axis = level.axis;
  const size = axis === 0 ? level.n0 : axis === 1 ? level.n1 : level.n2;
  const stride = strideOf(level, axis);
  const run = woven ? ((size + 1) >> 1) * SIZE : stride;
  const tail = (run - 1) & ~15;
  const coarseBytes = next.bytes;
  const t = facesOf(level, axis);
  const scale = splat(axis === 0 ? level.scale0 : axis === 1 ? level.scale1 : level.scale2);
  // The other two axes; the second only in a solid.
  const near = axis === 2 ? 1 : 2;
  const far = axis === 0 ? 1 : 0;
  const hasFar = level.n0 > 1;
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
    const gap = woven || left > 1 ? stride : 0;
    // The run's last vector goes first, so that what it spills into b's run is written over.
    let j = woven ? 0 : tail;
    let done: usize = 0;
    do {
      const a = start + (woven ? 2 * j : j);
      const c = coarseStart + j;
      const present = woven ? leading(<i32>((size >> 1) * SIZE - j)) : i32x4.splat(gap ? -1 : 0);
      if (job === Job.Sum) {
        put(coarse + c, add(first(woven, fine + a), second(woven, fine + a, gap, present)));
      } else if (job === Job.KeepSecond) {
        put(coarse + c, second(woven, fine + a, gap, present));
      } else if (job === Job.Spread) {
        putPair(woven, fine + a, gap, get(coarse + c), get(coarse + c));
      } else if (job === Job.SpreadOnto) {
        const x = get(coarse + c);
        putPair(woven, fine + a, gap, add(first(woven, onto + a), x), add(second(woven, onto + a, gap, present), x));
      } else if (job === Job.Ground) {
        // What only one of the two has is reached through half of the link between them, which at most halves it.
        const ga = first(woven, fine + a);
        const gb = second(woven, fine + a, gap, present);
        const half = mul(add(scale, scale), first(woven, t + a));
        const excess = abs(sub(ga, gb));
        const shared = smaller(ga, gb);
        const reached = larger(inSeries(excess, half), mul(excess, splat(0.5)));
        put(coarse + c, add(add(shared, shared), v128.bitselect(reached, excess, positive(half))));
      } else if (job === Job.Inspect) {
        const grounds = level.effectiveGround + a;
        const viaGround = inSeries(first(woven, grounds), second(woven, grounds, gap, present));
        const link = add(mul(scale, first(woven, t + a)), viaGround);
        const inverseA = first(woven, fine + a);
        const inverseB = second(woven, fine + a, gap, present);
        const alive = v128.and(positive(smaller(inverseA, inverseB)), leading(<i32>(run - j)));
        weak = v128.or(weak, v128.and(alive, v128.lt<Real>(mul(link, larger(inverseA, inverseB)), splat(WEAK_PAIR))));
      } else {
        // Every link that leaves the pair keeps its coarse drop. What a is then left with crosses to b,
        // directly or by way of ground, in proportion to the two conductances.
        const along = coarseDropsAlong + c;
        const toGround = get(coarseDropsGround + c);
        const ga = first(woven, ground + a);
        const gb = second(woven, ground + a, gap, present);
        let out = sub(mul(ga, toGround), mul(first(woven, t + a - stride), get(along - coarseAlong)));
        const dropNear = dropsNear + a;
        out = add(out, crosswise(woven, tNear + a, strideNear, dropNear, gap, coarseDropsNear + c, coarseNear));
        if (hasFar) {
          const dropFar = dropsFar + a;
          out = add(out, crosswise(woven, tFar + a, strideFar, dropFar, gap, coarseDropsFar + c, coarseFar));
        }
        const both = add(add(ga, gb), splat(SIZE === 8 ? <Real>1e-100 : <Real>1e-15));
        const unit = ratio(sub(first(woven, fine + a), out), add(mul(first(woven, t + a), both), mul(ga, gb)));
        putPair(woven, dropsAlong + a, gap, mul(unit, both), get(along));
        putPair(woven, dropsGround + a, gap, add(toGround, mul(unit, gb)), sub(toGround, mul(unit, ga)));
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
  if (level.axis === 2) return visit(job, true, level, fine, coarse, onto);
  return visit(job, false, level, fine, coarse, onto);
}

/** Clears what the last vectors spilled past an array's end. @inline */
function trim(array: usize, level: Level): void {
  put(array + level.bytes, splat(0));
  put(array + level.bytes + VECTOR, splat(0));
}

export function sumPairs(level: Level, fine: usize, coarse: usize): void {
  run(Job.Sum, level, fine, coarse, 0);
  trim(coarse, level.coarser);
}

/** fine = onto + the coarse value, or the coarse value alone if `onto` is 0. */
export function spreadPairs(level: Level, coarse: usize, onto: usize, fine: usize): void {
  if (onto) run(Job.SpreadOnto, level, fine, coarse, onto);
  else run(Job.Spread, level, fine, coarse, 0);
  trim(fine, level);
}

export function hasWeakPair(level: Level): bool {
  return run(Job.Inspect, level, level.inverse, 0, 0);
}

function coarseFaces(level: Level, axis: i32): usize {
  const faces = level.coarser.vector();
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
  run(Job.Balance, level, level.rhs, 0, 0);
  if (level.n0 > 1) trim(level.drop0, level);
  trim(level.drop1, level);
  trim(level.drop2, level);
  trim(level.dropGround, level);
}
