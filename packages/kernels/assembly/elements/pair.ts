// Elements are measured two at a time, one in each lane. With n_i the normal of the facet opposite corner i, as long as
// (d - 1)! times that facet, the weight of edge ij is -k n_i . n_j / (d! |det|). docs/proofs.md derives the errors.
import { crossComponent, high } from "../double-double";
import { mul, splat } from "../lanes";
import { entry } from "../mesh-edge";

/** A determinant that cancels by more than this is taken again, in twice the precision. */
export const CANCELLATION: f64 = 32;
/** An element thinner than this part of its length is flat, but for the rounding of its coordinates. */
export const THINNEST: f64 = 1e-14;

/** One edge of both elements. */
@unmanaged
export class PairEdge {
  /** -n_i . n_j, and a bound on its error. */
  product: v128;
  productError: v128;
  length2: v128;
}

/** What is measured of both elements. Six edges follow it, in the order 01, 02, 12, 03, 13, 23. */
@unmanaged
export class Pair {
  /** |det|, and a bound on its error. */
  det: v128;
  detError: v128;

  /** @inline */
  edge(index: usize): PairEdge {
    return changetype<PairEdge>(changetype<usize>(this) + 32 + index * 48);
  }

  /** @inline */
  setEdge(index: usize, product: v128, productError: v128): void {
    this.edge(index).product = product;
    this.edge(index).productError = productError;
  }
}

export const PAIR_BYTES: usize = 32 + 6 * 48;

/** @inline */
export function pointAt(points: usize, axes: usize, cell: usize, corner: usize): usize {
  return points + entry(cell, corner) * axes * 8;
}

/** One coordinate of one corner, in both elements. Their rows of `cells` start at `first` and `second`. @inline */
export function coordinate(points: usize, axes: usize, first: usize, second: usize, corner: usize, axis: usize): v128 {
  const ofFirst = v128.load(pointAt(points, axes, first, corner) + (axis >> 1) * 8);
  const ofSecond = v128.load(pointAt(points, axes, second, corner) + (axis >> 1) * 8);
  return axis === 0 ? f64x2.shuffle(ofFirst, ofSecond, 0, 2) : f64x2.shuffle(ofFirst, ofSecond, 1, 3);
}

function crossOf(points: usize, axes: usize, cell: usize, a: usize, b: usize, c: usize, axis: usize): f64 {
  const origin = pointAt(points, axes, cell, a);
  return high(crossComponent(origin, pointAt(points, axes, cell, b), pointAt(points, axes, cell, c), axis));
}

/** A component of (b - a) x (c - a), for three corners, in twice the precision and then rounded. */
export function preciseCross(
  points: usize,
  axes: usize,
  first: usize,
  second: usize,
  a: usize,
  b: usize,
  c: usize,
  axis: usize,
): v128 {
  return f64x2(crossOf(points, axes, first, a, b, c, axis), crossOf(points, axes, second, a, b, c, axis));
}

/** @inline */
export function scaled(factor: f64, x: v128): v128 {
  return mul(splat(factor), x);
}

/** Where a longest edge's square is in the range in which nothing overflows, and underflow is far below rounding. @inline */
export function isInRange(longest2: v128): v128 {
  return v128.and(f64x2.gt(longest2, splat(1e-60)), f64x2.lt(longest2, splat(1e60)));
}
