import { Spread } from "../address";
import { div, leading, positive, smaller, splat, VECTOR } from "../lanes";
import { spreadLanes, spreadMask } from "../spread";

/** The least supply for each unit of volume, over the nodes that have a volume; or else any that is negative. */
export function leastSource(supply: Spread, volume: Spread, count: usize): f64 {
  const bytes = spreadMask(supply) | spreadMask(volume) ? count * 8 : 8;
  let least = splat(Infinity);
  for (let i: usize = 0; i < bytes; i += VECTOR) {
    const weight = spreadLanes(volume, i);
    const source = div(spreadLanes(supply, i), weight);
    const counts = v128.and(positive(weight), leading(<i32>min(bytes - i, VECTOR)));
    least = smaller(least, v128.bitselect(source, least, counts));
    if (v128.any_true(f64x2.lt(least, splat(0)))) break;
  }
  return min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1));
}
