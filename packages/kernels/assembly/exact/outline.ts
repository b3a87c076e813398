// What a field says of itself, with no claim on the rounding.
import { Address } from "../address";
import { report } from "../host";
import { add, get, larger, mul, positive, smaller, splat, sub, total, VECTOR } from "../lanes";

/**
 * Over the cells with a volume V: the sums of V, V d and V d^2 for d = u - level, and the range of u and the level.
 * An odd count is followed by a volume of 0.
 * @reports volume sum square least most
 */
export function outline(u: Address, volumes: Address, level: f64, count: usize): void {
  const levels = splat(level);
  let volume = splat(0);
  let sum = splat(0);
  let square = splat(0);
  let least = levels;
  let most = levels;
  let i: usize = 0;
  do {
    const weight = get(volumes + i);
    const value = v128.bitselect(get(u + i), levels, positive(weight));
    const rise = sub(value, levels);
    const weighted = mul(weight, rise);
    volume = add(volume, weight);
    sum = add(sum, weighted);
    square = add(square, mul(weighted, rise));
    least = smaller(least, value);
    most = larger(most, value);
    i += VECTOR;
  } while (i < count * 8);
  report(0, total(volume));
  report(1, total(sum));
  report(2, total(square));
  report(3, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)));
  report(4, max(f64x2.extract_lane(most, 0), f64x2.extract_lane(most, 1)));
}
