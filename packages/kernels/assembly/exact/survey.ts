// The sizes of a correction v = w - u and of the corrected field w.
import { Spread, Vector } from "../address";
import { report } from "../host";
import { abs, add, get, larger, leading, mul, positive, splat, sub, total, VECTOR } from "../lanes";
import { spreadMask, spreadStart } from "../spread";

/** An even volume and an even count leave no cell out, and need no mask. @inline */
function surveyCells(isEven: bool, u: usize, w: usize, volume: usize, bytes: usize): void {
  const volumes = spreadStart(volume);
  const volumeMask = spreadMask(volume);
  const none = splat(-Infinity);
  let weight = get(volumes);
  let change = splat(0);
  let square = splat(0);
  let sum = splat(0);
  let largest = splat(0);
  let peak = none;
  let i: usize = 0;
  do {
    if (!isEven) weight = get(volumes + (i & volumeMask));
    if (!isEven && i + VECTOR > bytes) weight = v128.and(weight, leading(8));
    const field = get(w + i);
    const v = sub(field, get(u + i));
    const weighted = mul(weight, field);
    change = add(change, mul(mul(weight, v), v));
    square = add(square, mul(weighted, field));
    sum = add(sum, weighted);
    largest = larger(largest, abs(v));
    peak = larger(peak, isEven ? field : v128.bitselect(field, none, positive(weight)));
    i += VECTOR;
  } while (i < bytes);
  report(0, total(change));
  report(1, total(square));
  report(2, total(sum));
  report(3, max(f64x2.extract_lane(largest, 0), f64x2.extract_lane(largest, 1)));
  report(4, max(f64x2.extract_lane(peak, 0), f64x2.extract_lane(peak, 1)));
}

/**
 * Over the cells with a volume V: the sums of V v^2, V w^2 and V w, the largest |v| and the largest w.
 * @reports change square sum largestChange peak
 */
export function survey(u: Vector, w: Vector, volume: Spread, count: usize): void {
  if (spreadMask(volume) || count & 1) surveyCells(false, u, w, volume, count * 8);
  else surveyCells(true, u, w, volume, count * 8);
}

/** The sum of v (r + s), and of its terms' sizes. @reports value mass */
export function gain(u: Vector, w: Vector, r: Vector, s: Vector, count: usize): void {
  const bytes = count * 8;
  let sum = splat(0);
  let mass = splat(0);
  let i: usize = 0;
  do {
    const term = mul(sub(get(w + i), get(u + i)), add(get(r + i), get(s + i)));
    sum = add(sum, term);
    mass = add(mass, abs(term));
    i += VECTOR;
  } while (i < bytes);
  report(0, total(sum));
  report(1, total(mass));
}
