// Whole-array steps on f64. Arrays end in a margin of zeros, which these keep.
import { Address, Spread, Vector } from "../address";
import { report } from "../host";
import { abs, add, get, larger, mul, put, smaller, splat, sub, total, VECTOR } from "../lanes";
import { spreadLanes, spreadMask, spreadStart } from "../spread";

export function clear(x: Address, count: usize): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) put(x + i, splat(0));
}

export function spreadOut(out: Vector, x: Spread, count: usize): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) put(out + i, spreadLanes(x, i));
  store<f64>(out + count * 8, 0);
}

/** Sets the listed entries (i32 indices). */
export function assign(x: Vector, cells: Address, count: usize, value: f64): void {
  for (let i: usize = 0; i < count; i++) store<f64>(x + <usize>load<i32>(cells + i * 4) * 8, value);
}

/** Both ends are NaN if any entry is not finite. @reports least most */
export function range(x: Vector, count: usize): void {
  let low = splat(load<f64>(x + count * 8 - 8));
  let high = low;
  let poison = sub(low, low);
  const end = x + count * 8 - 8;
  for (let at = x; at < end; at += VECTOR) {
    const value = get(at);
    low = smaller(low, value);
    high = larger(high, value);
    poison = v128.or(poison, sub(value, value));
  }
  report(0, min(f64x2.extract_lane(low, 0), f64x2.extract_lane(low, 1)) + total(poison));
  report(1, max(f64x2.extract_lane(high, 0), f64x2.extract_lane(high, 1)) + total(poison));
}

export function sum(x: Vector, count: usize): f64 {
  const bytes = count * 8;
  let lanes = splat(0);
  let i: usize = 0;
  // A chain of single additions would wait on itself.
  for (; i + 4 * VECTOR <= bytes; i += 4 * VECTOR) {
    lanes = add(lanes, add(add(get(x + i), get(x + i + 16)), add(get(x + i + 32), get(x + i + 48))));
  }
  for (; i < bytes; i += VECTOR) lanes = add(lanes, get(x + i));
  return total(lanes);
}

/** out = a * b, for two spreads. */
export function multiply(out: Vector, a: Spread, b: Spread, count: usize): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    put(out + i, mul(spreadLanes(a, i), spreadLanes(b, i)));
  }
  store<f64>(out + count * 8, 0);
}

/** out = a + factor * b. */
export function addScaled(out: Vector, a: Vector, factor: f64, b: Spread, count: usize): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    put(out + i, add(get(a + i), mul(splat(factor), spreadLanes(b, i))));
  }
  store<f64>(out + count * 8, 0);
}

/** The sum of a * b, and of its terms' sizes. @reports value mass */
export function dot(a: Spread, b: Vector, count: usize): void {
  const bytes = count * 8;
  const start = spreadStart(a);
  const mask = spreadMask(a);
  let sum = splat(0);
  let mass = splat(0);
  let i: usize = 0;
  for (; i + 2 * VECTOR <= bytes; i += 2 * VECTOR) {
    const at = start + (i & mask);
    const one = mul(get(at), get(b + i));
    const other = mul(get(at + (VECTOR & mask)), get(b + i + VECTOR));
    sum = add(sum, add(one, other));
    mass = add(mass, add(abs(one), abs(other)));
  }
  for (; i < bytes; i += VECTOR) {
    const term = mul(get(start + (i & mask)), get(b + i));
    sum = add(sum, term);
    mass = add(mass, abs(term));
  }
  report(0, total(sum));
  report(1, total(mass));
}
