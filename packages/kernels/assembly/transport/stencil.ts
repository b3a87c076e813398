// A x, and the incomplete factorisation, on a lattice whose rows are at least one vector long.
import { add, get, mul, put, SIZE, splat, sub, VECTOR } from "../lanes";
import { at, set } from "../multigrid/level";
import { inverseOfPivot, Stage } from "./stage";

/** What leaves a vector of cells along one axis. Both cells of a face round its flow alike. @inline */
function leaving(forward: usize, backward: usize, x: usize, stride: usize): v128 {
  const ahead = sub(mul(get(forward), get(x)), mul(get(backward), get(x + stride)));
  return sub(ahead, sub(mul(get(forward - stride), get(x - stride)), mul(get(backward - stride), get(x))));
}

/** What the factors bring into a cell by way of the one behind it, along one axis, from that one's other axes. @inline */
function filled(solid: bool, forward: usize, inverse: usize, x: usize, b: usize, s: usize, c: usize, t: usize): v128 {
  const first = mul(get(b), get(x + s));
  return mul(mul(get(forward), get(inverse)), solid ? add(first, mul(get(c), get(x + t))) : first);
}

/** What a stencil gives. The fill is (LU - A) x, which costs half of A x. */
export enum Product {
  Applied,
  Residual,
  Fill,
  FillAndRightSide,
}

/** @inline */
function multiplyAll(solid: bool, product: Product, stage: Stage, x: usize, out: usize): void {
  const level = stage.level;
  const f0 = level.t0;
  const f1 = level.t1;
  const f2 = level.t2;
  const b0 = stage.backward0;
  const b1 = stage.backward1;
  const b2 = stage.backward2;
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  const ground = level.ground;
  const inverse = level.inverse;
  const rhs = level.rhs;
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    if (product <= Product.Residual) {
      let sum = add(leaving(f2 + i, b2 + i, x + i, SIZE), leaving(f1 + i, b1 + i, x + i, s1));
      if (solid) sum = add(sum, leaving(f0 + i, b0 + i, x + i, s0));
      sum = add(sum, mul(get(ground + i), get(x + i)));
      put(out + i, product === Product.Residual ? sub(get(rhs + i), sum) : sum);
    } else {
      let j = i - SIZE;
      let sum = filled(solid, f2 + j, inverse + j, x + j, b1 + j, s1, b0 + j, s0);
      j = i - s1;
      sum = add(sum, filled(solid, f1 + j, inverse + j, x + j, b2 + j, SIZE, b0 + j, s0));
      j = i - s0;
      if (solid) sum = add(sum, filled(solid, f0 + j, inverse + j, x + j, b2 + j, SIZE, b1 + j, s1));
      put(out + i, product === Product.Fill ? sum : add(get(rhs + i), sum));
    }
    i += VECTOR;
  } while (i < bytes);
}

/** @inline */
export function multiplyOnLattice(product: Product, stage: Stage, x: usize, out: usize): void {
  if (stage.level.n0 > 1) multiplyAll(true, product, stage, x, out);
  else multiplyAll(false, product, stage, x, out);
}

export function addFaceDiagonal(stage: Stage, diagonal: usize): void {
  const level = stage.level;
  for (let axis = level.n0 > 1 ? 0 : 1; axis < 3; axis++) {
    const forward = level.faces(axis);
    const behind = stage.backward(axis) - level.stride(axis);
    for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) {
      put(diagonal + i, add(get(diagonal + i), add(get(forward + i), get(behind + i))));
    }
  }
}

export function factorLattice(stage: Stage, diagonal: usize): void {
  const level = stage.level;
  const f0 = level.t0;
  const f1 = level.t1;
  const f2 = level.t2;
  const b0 = stage.backward0;
  const b1 = stage.backward1;
  const b2 = stage.backward2;
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  const inverse = level.inverse;
  let last = at(inverse, 0 - SIZE);
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += SIZE) {
    let pivot = at(diagonal, i) - at(f1, i - s1) * at(b1, i - s1) * at(inverse, i - s1);
    if (s0) pivot -= at(f0, i - s0) * at(b0, i - s0) * at(inverse, i - s0);
    last = inverseOfPivot(pivot - at(f2, i - SIZE) * at(b2, i - SIZE) * last, at(diagonal, i));
    set(inverse, i, last);
  }
}

/** Moves the lanes one or two places along a sweep, and fills up with those of `fill`. @inline */
function shifted(upward: bool, places: i32, x: v128, fill: v128): v128 {
  if (places * <i32>SIZE === 8) return upward ? f64x2.shuffle(fill, x, 1, 2) : f64x2.shuffle(x, fill, 1, 2);
  return upward ? f32x4.shuffle(fill, x, 3, 4, 5, 6) : f32x4.shuffle(x, fill, 1, 2, 3, 4);
}

/** y = own + share times the y before it, in all lanes at once: only the last step waits for `previous`. @inline */
function recur(upward: bool, own: v128, share: v128, previous: v128): v128 {
  let sum = add(own, mul(share, shifted(upward, 1, own, splat(0))));
  let product = mul(share, shifted(upward, 1, share, splat(1)));
  if (SIZE === 8) {
    const last = upward ? f64x2.shuffle(previous, previous, 1, 1) : f64x2.shuffle(previous, previous, 0, 0);
    return add(sum, mul(product, last));
  }
  sum = add(sum, mul(product, shifted(upward, 2, sum, splat(0))));
  product = mul(product, shifted(upward, 2, product, splat(1)));
  const last = upward ? f32x4.shuffle(previous, previous, 3, 3, 3, 3) : f32x4.shuffle(previous, previous, 0, 0, 0, 0);
  return add(sum, mul(product, last));
}

/** @inline */
function sweepUp(solid: bool, stage: Stage, r: usize, y: usize): void {
  const level = stage.level;
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  const f0 = level.t0 - s0;
  const f1 = level.t1 - s1;
  const f2 = level.t2 - SIZE;
  const inverse = level.inverse;
  const bytes = level.bytes;
  let previous = splat(0);
  let i: usize = 0;
  do {
    let sum = add(get(r + i), mul(get(f1 + i), get(y + i - s1)));
    if (solid) sum = add(sum, mul(get(f0 + i), get(y + i - s0)));
    previous = recur(true, mul(get(inverse + i), sum), mul(get(inverse + i), get(f2 + i)), previous);
    put(y + i, previous);
    i += VECTOR;
  } while (i < bytes);
}

/** @inline */
function sweepDown(solid: bool, stage: Stage, y: usize): void {
  const level = stage.level;
  const s0 = level.stride(0);
  const s1 = level.stride(1);
  const b0 = stage.backward0;
  const b1 = stage.backward1;
  const b2 = stage.backward2;
  const inverse = level.inverse;
  let previous = splat(0);
  let i = (level.bytes + VECTOR - 1) & ~15;
  do {
    i -= VECTOR;
    let sum = mul(get(b1 + i), get(y + i + s1));
    if (solid) sum = add(sum, mul(get(b0 + i), get(y + i + s0)));
    previous = recur(false, add(get(y + i), mul(get(inverse + i), sum)), mul(get(inverse + i), get(b2 + i)), previous);
    put(y + i, previous);
  } while (i > 0);
}

export function substituteOnLattice(stage: Stage, r: usize, y: usize): void {
  if (stage.level.n0 > 1) {
    sweepUp(true, stage, r, y);
    sweepDown(true, stage, y);
  } else {
    sweepUp(false, stage, r, y);
    sweepDown(false, stage, y);
  }
}
