import { abs, add, larger, mul, sub } from "../lanes";
import { EPSILON } from "../mesh-edge";
import { CANCELLATION, coordinate, isInRange, Pair, preciseCross, scaled, THINNEST } from "./pair";

/** @inline */
function dot(ax: v128, ay: v128, bx: v128, by: v128): v128 {
  return add(mul(ax, bx), mul(ay, by));
}

/** @inline */
function termSizes(ax: v128, ay: v128, bx: v128, by: v128): v128 {
  return add(abs(mul(ax, bx)), abs(mul(ay, by)));
}

/** Fills `pair`, and gives a mask of the lanes where it can be relied on. @inline */
export function measureTriangles(precise: bool, points: usize, first: usize, second: usize, pair: Pair): v128 {
  const ax = coordinate(points, 2, first, second, 0, 0);
  const ay = coordinate(points, 2, first, second, 0, 1);
  const bx = coordinate(points, 2, first, second, 1, 0);
  const by = coordinate(points, 2, first, second, 1, 1);
  const cx = coordinate(points, 2, first, second, 2, 0);
  const cy = coordinate(points, 2, first, second, 2, 1);
  const abx = sub(bx, ax);
  const aby = sub(by, ay);
  const acx = sub(cx, ax);
  const acy = sub(cy, ay);
  const bcx = sub(cx, bx);
  const bcy = sub(cy, by);
  const ab2 = dot(abx, aby, abx, aby);
  const ac2 = dot(acx, acy, acx, acy);
  const bc2 = dot(bcx, bcy, bcx, bcy);
  const longest2 = larger(ab2, larger(ac2, bc2));
  pair.edge(0).length2 = ab2;
  pair.edge(1).length2 = ac2;
  pair.edge(2).length2 = bc2;

  // A normal is its edge, turned by a right angle.
  pair.setEdge(0, dot(acx, acy, bcx, bcy), scaled(4.1 * EPSILON, termSizes(acx, acy, bcx, bcy)));
  pair.setEdge(1, f64x2.neg(dot(abx, aby, bcx, bcy)), scaled(4.1 * EPSILON, termSizes(abx, aby, bcx, bcy)));
  pair.setEdge(2, dot(abx, aby, acx, acy), scaled(4.1 * EPSILON, termSizes(abx, aby, acx, acy)));

  const terms = termSizes(abx, aby, acy, acx);
  const det = abs(precise ? preciseCross(points, 2, first, second, 0, 1, 2, 2) : sub(mul(abx, acy), mul(aby, acx)));
  pair.det = det;
  pair.detError = precise
    ? add(scaled(1.1 * EPSILON, det), scaled(16 * EPSILON * EPSILON, longest2))
    : scaled(4.1 * EPSILON, terms);
  const isSound = v128.and(f64x2.gt(det, scaled(THINNEST, longest2)), isInRange(longest2));
  return precise ? isSound : v128.and(isSound, f64x2.ge(scaled(CANCELLATION, det), terms));
}
