// One SIMD vector of Real. The build compiles the multigrid twice, and the second time makes this f32.
// Hot loops are written as do-while: V8 hoists nothing out of a loop that might not run.
export type Real = f64;

export const SIZE: usize = sizeof<Real>();
export const VECTOR: usize = 16;

/** @inline */
export function get(address: usize): v128 {
  return v128.load(address);
}

/** @inline */
export function put(address: usize, x: v128): void {
  v128.store(address, x);
}

/** @inline */
export function splat(x: Real): v128 {
  return v128.splat<Real>(x);
}

/** @inline */
export function add(a: v128, b: v128): v128 {
  return v128.add<Real>(a, b);
}

/** @inline */
export function sub(a: v128, b: v128): v128 {
  return v128.sub<Real>(a, b);
}

/** @inline */
export function mul(a: v128, b: v128): v128 {
  return v128.mul<Real>(a, b);
}

/** @inline */
export function div(a: v128, b: v128): v128 {
  return v128.div<Real>(a, b);
}

/** @inline */
export function abs(a: v128): v128 {
  return v128.abs<Real>(a);
}

/** Ignores a NaN in b. @inline */
export function larger(a: v128, b: v128): v128 {
  return v128.pmax<Real>(a, b);
}

/** Ignores a NaN in b. @inline */
export function smaller(a: v128, b: v128): v128 {
  return v128.pmin<Real>(a, b);
}

/** A mask of the lanes above zero. @inline */
export function positive(a: v128): v128 {
  return v128.gt<Real>(a, splat(0));
}

/** a / b, and 0 where b is 0. @inline */
export function ratio(a: v128, b: v128): v128 {
  return v128.and(div(a, b), positive(b));
}

/** A mask of the lanes in the first `bytes` bytes. @inline */
export function leading(bytes: i32): v128 {
  return i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(bytes));
}

/** Each lane's predecessor in memory. @inline */
export function behind(previous: v128, current: v128): v128 {
  return SIZE === 8 ? f64x2.shuffle(previous, current, 1, 2) : f32x4.shuffle(previous, current, 3, 4, 5, 6);
}

/** Each lane's successor in memory. @inline */
export function ahead(current: v128, next: v128): v128 {
  return SIZE === 8 ? f64x2.shuffle(current, next, 1, 2) : f32x4.shuffle(current, next, 1, 2, 3, 4);
}

/** The sum of the lanes. @inline */
export function total(a: v128): f64 {
  if (SIZE === 8) return f64x2.extract_lane(a, 0) + f64x2.extract_lane(a, 1);
  const pairs = f32x4.add(a, f32x4.shuffle(a, a, 2, 3, 0, 1));
  return <f64>f32x4.extract_lane(pairs, 0) + <f64>f32x4.extract_lane(pairs, 1);
}

/** The sums of a's lanes and of b's, as two doubles. @inline */
export function totals(a: v128, b: v128): v128 {
  if (SIZE === 8) return add(f64x2.shuffle(a, b, 0, 2), f64x2.shuffle(a, b, 1, 3));
  const pairs = add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
  return f64x2.promote_low_f32x4(add(pairs, f64x2.shuffle(pairs, pairs, 1, 1)));
}
