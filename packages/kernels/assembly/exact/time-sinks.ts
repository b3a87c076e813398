// How far a sink g bends away from a polynomial over a step. An interval here is a vector of centres and one of radii.
import { Address, Vector } from "../address";
import { abs, add, get, larger, mul, put, smaller, splat, sub, VECTOR } from "../lanes";

/** 64 roundings: more than any one result below meets. */
const SLACK: f64 = 7.2e-15;

/** A hull's table has the addresses of six vectors, and then rows of six weights. */
const ROWS: usize = 32;
const ROW: usize = 48;

/** @inline */
function weighted(row: usize, x: v128, y: v128): v128 {
  return add(mul(v128.load64_splat(row), x), mul(v128.load64_splat(row, 8), y));
}

/**
 * Encloses the sums of the vectors by each of a table's rows, of which there is at least one. No weight is over `largest`
 * in size, and each may be off by `doubt` of that. `margin` is added on both sides. A NaN or an overflow leaves
 * ends that are not finite.
 */
export function hull(
  table: Address,
  rows: usize,
  largest: f64,
  doubt: f64,
  margin: f64,
  count: usize,
  low: Vector,
  high: Vector,
): void {
  const end = table + ROWS + rows * ROW;
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    const a = get(load<usize>(table) + i);
    const b = get(load<usize>(table, 4) + i);
    const c = get(load<usize>(table, 8) + i);
    const d = get(load<usize>(table, 12) + i);
    const e = get(load<usize>(table, 16) + i);
    const f = get(load<usize>(table, 20) + i);
    let least = splat(Infinity);
    let most = splat(-Infinity);
    let row = table + ROWS;
    do {
      const sum = add(add(weighted(row, a, b), weighted(row + 16, c, d)), weighted(row + 32, e, f));
      least = smaller(least, sum);
      most = larger(most, sum);
      row += ROW;
    } while (row < end);
    const size = add(add(add(abs(a), abs(b)), add(abs(c), abs(d))), add(abs(e), abs(f)));
    const error = add(mul(mul(size, splat(largest)), splat(doubt)), splat(margin * (1 + SLACK) + 1e-300));
    put(low + i, sub(least, error));
    put(high + i, add(most, error));
  }
}

/** @inline */
function addInterval(centres: usize, radii: usize, least: f64, most: f64): void {
  store<f64>(centres, load<f64>(centres) + (least + most) / 2);
  store<f64>(radii, load<f64>(radii) + (most - least) / 2 + SLACK * (Math.abs(least) + Math.abs(most)));
}

/** @inline */
function timesPower(c: f64, x: f64, power: i32): f64 {
  let product = c;
  for (let k = 0; k < power; k++) product *= x;
  return product;
}

/** Adds the ranges of the first two derivatives of c u |u|^(power - 1), for u from low to high. */
export function addPowerDerivatives(
  count: usize,
  c: Vector,
  power: i32,
  low: Vector,
  high: Vector,
  slope: Vector,
  slopeRadius: Vector,
  curvature: Vector,
  curvatureRadius: Vector,
): void {
  for (let i: usize = 0; i < count * 8; i += 8) {
    const from = load<f64>(low + i);
    const to = load<f64>(high + i);
    const once = load<f64>(c + i) * <f64>power;
    const twice = once * <f64>(power - 1);
    const nearest = from > 0 ? from : to < 0 ? -to : 0;
    const farthest = max(-from, to);
    addInterval(
      slope + i,
      slopeRadius + i,
      timesPower(once, nearest, power - 1),
      timesPower(once, farthest, power - 1),
    );
    const least = timesPower(from > 0 ? twice : -twice, Math.abs(from), power - 2);
    const most = timesPower(to < 0 ? -twice : twice, Math.abs(to), power - 2);
    addInterval(curvature + i, curvatureRadius + i, least, most);
  }
}

/** Takes the product of an interval and of [least, most], or of its square, off the interval `sum`. */
export function subtractProduct(
  count: usize,
  factor: Vector,
  factorRadius: Vector,
  low: Vector,
  high: Vector,
  squared: i32,
  sum: Vector,
  sumRadius: Vector,
): void {
  for (let i: usize = 0; i < count * 8; i += 8) {
    let least = load<f64>(low + i);
    let most = load<f64>(high + i);
    if (squared) {
      const nearest = least > 0 ? least : most < 0 ? -most : 0;
      const farthest = max(-least, most);
      least = nearest * nearest;
      // Underflow takes less than this, which a large factor could magnify.
      most = farthest * farthest + 1e-300;
    }
    const size = max(-least, most);
    const centre = load<f64>(factor + i);
    const radius = load<f64>(factorRadius + i);
    const before = load<f64>(sum + i);
    const spread = load<f64>(sumRadius + i) + (Math.abs(centre) * (most - least)) / 2 + radius * size;
    store<f64>(sum + i, before - (centre * (least + most)) / 2);
    store<f64>(sumRadius + i, spread + SLACK * (spread + Math.abs(before) + Math.abs(centre) * size));
  }
}

/** Adds to each entry of `sumRadius` the size of the largest value in `sum` + [low, high]. */
export function addLargestSize(count: usize, sum: Vector, low: Vector, high: Vector, sumRadius: Vector): void {
  for (let i: usize = 0; i < count * 8; i += 8) {
    const centre = load<f64>(sum + i);
    const size = max(-(centre + load<f64>(low + i)), centre + load<f64>(high + i));
    store<f64>(sumRadius + i, (load<f64>(sumRadius + i) + size) * (1 + SLACK));
  }
}
