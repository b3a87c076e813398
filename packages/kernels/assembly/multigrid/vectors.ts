// Whole-vector steps, in and between the network's doubles and the multigrid's own precision.
import { abs, add, get, mul, positive, put, Real, ratio, SIZE, splat, sub, total, totals, VECTOR } from "../lanes";
import { Level, OVERRUN } from "./level";

/** out = factor * x. Returns the sum of the entries' sizes, roughly. */
export function narrow(level: Level, x: usize, factor: f64, out: usize): f64 {
  const scale = f64x2.splat(factor);
  const bytes = level.bytes;
  let sum = splat(0);
  let i: usize = 0;
  do {
    const from = x + i * (8 / SIZE);
    let value = f64x2.mul(get(from), scale);
    if (SIZE === 4) {
      const high = f32x4.demote_f64x2_zero(f64x2.mul(get(from + VECTOR), scale));
      value = f64x2.shuffle(f32x4.demote_f64x2_zero(value), high, 0, 2);
    }
    put(out + i, value);
    sum = add(sum, abs(value));
    i += VECTOR;
  } while (i < bytes);
  return total(sum);
}

/** Of every `stride`-th entry; never 0. */
export function largestSize(x: usize, count: usize, stride: usize): f64 {
  let largest: f64 = 1e-300;
  for (let i: usize = 0; i < count; i += stride) {
    if (Math.abs(load<f64>(x + i * 8)) > largest) largest = Math.abs(load<f64>(x + i * 8));
  }
  return largest;
}

/** to = from + factor * p, in doubles, in the cells that have links. */
export function advance(level: Level, from: usize, p: usize, factor: f64, to: usize): void {
  const scale = f64x2.splat(factor);
  const inverse = level.inverse;
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    const step = v128.and(get(p + i), positive(get(inverse + i)));
    const at = i * (8 / SIZE);
    put(to + at, f64x2.add(get(from + at), f64x2.mul(scale, SIZE === 4 ? f64x2.promote_low_f32x4(step) : step)));
    if (SIZE === 4) {
      const high = f64x2.promote_low_f32x4(f64x2.shuffle(step, step, 1, 1));
      put(to + at + VECTOR, f64x2.add(get(from + at + VECTOR), f64x2.mul(scale, high)));
    }
    i += VECTOR;
  } while (i < bytes);
}

/** Summed in blocks, since a long sum in f32 stops growing. */
export function dot(level: Level, a: usize, b: usize): f64 {
  const bytes = level.bytes;
  let sum: f64 = 0;
  for (let block: usize = 0; block < bytes; block += 2048) {
    const end = min(block + 2048, bytes);
    let even = splat(0);
    let odd = splat(0);
    for (let i = block; i < end; i += 2 * VECTOR) {
      even = add(even, mul(get(a + i), get(b + i)));
      odd = add(odd, mul(get(a + i + VECTOR), get(b + i + VECTOR)));
    }
    sum += total(add(even, odd));
  }
  return sum;
}

/** out = a + factor * b. */
export function combine(level: Level, a: usize, factor: f64, b: usize, out: usize): void {
  const scale = splat(<Real>factor);
  const bytes = level.bytes;
  let i: usize = 0;
  do {
    put(out + i, add(get(a + i), mul(scale, get(b + i))));
    i += VECTOR;
  } while (i < bytes);
}

export function multiply(level: Level, a: usize, b: usize, out: usize): void {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) put(out + i, mul(get(a + i), get(b + i)));
}

/** 0 where x is not positive. */
export function invert(level: Level, x: usize, out: usize): void {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) put(out + i, ratio(splat(1), get(x + i)));
}

// The engine's own copy and fill are calls out of WebAssembly, which cost more than a coarse level's whole vector.

export function copy(level: Level, x: usize, out: usize): void {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) put(out + i, get(x + i));
}

export function clear(level: Level, x: usize): void {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) put(x + i, splat(0));
}

/** Clears the nodes after the lattice's cells, and what a loop over the cells has spilled past them. @inline */
export function clearFurther(level: Level, x: usize): void {
  const end = x + level.bytes;
  let address = x + level.cells * SIZE;
  do {
    put(address, splat(0));
    address += VECTOR;
  } while (address < end);
}

export function isZero(level: Level, x: usize): bool {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) {
    if (v128.any_true(positive(abs(get(x + i))))) return false;
  }
  return true;
}

/** Over the nodes that have links. */
export function removeMean(level: Level, x: usize): void {
  const inverse = level.inverse;
  const bytes = level.bytes;
  let both = f64x2.splat(0);
  let i: usize = 0;
  do {
    let sum = splat(0);
    let count = splat(0);
    for (let shift: usize = 0; shift < 4 * VECTOR; shift += VECTOR) {
      const isLinked = positive(get(inverse + i + shift));
      sum = add(sum, v128.and(get(x + i + shift), isLinked));
      count = add(count, v128.and(splat(1), isLinked));
    }
    both = f64x2.add(both, totals(sum, count));
    i += OVERRUN;
  } while (i < bytes);
  // It is no number if no node has links, and then no lane takes it.
  const mean = splat(<Real>(f64x2.extract_lane(both, 0) / f64x2.extract_lane(both, 1)));
  for (i = 0; i < bytes; i += VECTOR) put(x + i, sub(get(x + i), v128.and(mean, positive(get(inverse + i)))));
}
