import { crossComponent, high, plus, stepAlong, times } from "../double-double";
import { abs, add, larger, mul, splat, sub } from "../lanes";
import { EPSILON } from "../mesh-edge";
import { CANCELLATION, coordinate, isInRange, Pair, pointAt, preciseCross, scaled, THINNEST } from "./pair";

/** @inline */
function minor(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, b), mul(c, d));
}

/** @inline */
function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return add(add(mul(ax, bx), mul(ay, by)), mul(az, bz));
}

/** Takes the normals opposite an edge's two ends. Precise ones add their own last rounding to `error`. @inline */
function setEdge(
  precise: bool,
  pair: Pair,
  edge: usize,
  error: v128,
  ax: v128,
  ay: v128,
  az: v128,
  bx: v128,
  by: v128,
  bz: v128,
): void {
  const terms = dot(abs(ax), abs(ay), abs(az), abs(bx), abs(by), abs(bz));
  pair.setEdge(edge, f64x2.neg(dot(ax, ay, az, bx, by, bz)), precise ? add(error, scaled(6 * EPSILON, terms)) : error);
}

function preciseDeterminant(points: usize, cell: usize): f64 {
  const a = pointAt(points, 3, cell, 0);
  let sum = splat(0);
  for (let axis: usize = 0; axis < 3; axis++) {
    const normal = crossComponent(a, pointAt(points, 3, cell, 1), pointAt(points, 3, cell, 2), axis);
    sum = plus(sum, times(normal, stepAlong(a, pointAt(points, 3, cell, 3), axis)));
  }
  return high(sum);
}

/** Fills `pair`, and gives a mask of the lanes where it can be relied on. @inline */
export function measureTetrahedra(precise: bool, points: usize, first: usize, second: usize, pair: Pair): v128 {
  const pax = coordinate(points, 3, first, second, 0, 0);
  const pay = coordinate(points, 3, first, second, 0, 1);
  const paz = coordinate(points, 3, first, second, 0, 2);
  const pbx = coordinate(points, 3, first, second, 1, 0);
  const pby = coordinate(points, 3, first, second, 1, 1);
  const pbz = coordinate(points, 3, first, second, 1, 2);
  const pcx = coordinate(points, 3, first, second, 2, 0);
  const pcy = coordinate(points, 3, first, second, 2, 1);
  const pcz = coordinate(points, 3, first, second, 2, 2);
  const pdx = coordinate(points, 3, first, second, 3, 0);
  const pdy = coordinate(points, 3, first, second, 3, 1);
  const pdz = coordinate(points, 3, first, second, 3, 2);
  const abx = sub(pbx, pax);
  const aby = sub(pby, pay);
  const abz = sub(pbz, paz);
  const acx = sub(pcx, pax);
  const acy = sub(pcy, pay);
  const acz = sub(pcz, paz);
  const bcx = sub(pcx, pbx);
  const bcy = sub(pcy, pby);
  const bcz = sub(pcz, pbz);
  const adx = sub(pdx, pax);
  const ady = sub(pdy, pay);
  const adz = sub(pdz, paz);
  const bdx = sub(pdx, pbx);
  const bdy = sub(pdy, pby);
  const bdz = sub(pdz, pbz);
  const cdx = sub(pdx, pcx);
  const cdy = sub(pdy, pcy);
  const cdz = sub(pdz, pcz);
  const ab2 = dot(abx, aby, abz, abx, aby, abz);
  const ac2 = dot(acx, acy, acz, acx, acy, acz);
  const bc2 = dot(bcx, bcy, bcz, bcx, bcy, bcz);
  const ad2 = dot(adx, ady, adz, adx, ady, adz);
  const bd2 = dot(bdx, bdy, bdz, bdx, bdy, bdz);
  const cd2 = dot(cdx, cdy, cdz, cdx, cdy, cdz);
  const longest2 = larger(larger(larger(ab2, ac2), larger(bc2, ad2)), larger(bd2, cd2));
  pair.edge(0).length2 = ab2;
  pair.edge(1).length2 = ac2;
  pair.edge(2).length2 = bc2;
  pair.edge(3).length2 = ad2;
  pair.edge(4).length2 = bd2;
  pair.edge(5).length2 = cd2;
  const longest3 = mul(longest2, f64x2.sqrt(longest2));

  // The normals opposite a, b, c and d, which all point inward or all outward.
  const ax = precise ? preciseCross(points, 3, first, second, 1, 3, 2, 0) : minor(bdy, bcz, bdz, bcy);
  const ay = precise ? preciseCross(points, 3, first, second, 1, 3, 2, 1) : minor(bdz, bcx, bdx, bcz);
  const az = precise ? preciseCross(points, 3, first, second, 1, 3, 2, 2) : minor(bdx, bcy, bdy, bcx);
  const bx = precise ? preciseCross(points, 3, first, second, 0, 2, 3, 0) : minor(acy, adz, acz, ady);
  const by = precise ? preciseCross(points, 3, first, second, 0, 2, 3, 1) : minor(acz, adx, acx, adz);
  const bz = precise ? preciseCross(points, 3, first, second, 0, 2, 3, 2) : minor(acx, ady, acy, adx);
  const cx = precise ? preciseCross(points, 3, first, second, 0, 3, 1, 0) : minor(ady, abz, adz, aby);
  const cy = precise ? preciseCross(points, 3, first, second, 0, 3, 1, 1) : minor(adz, abx, adx, abz);
  const cz = precise ? preciseCross(points, 3, first, second, 0, 3, 1, 2) : minor(adx, aby, ady, abx);
  const dx = precise ? preciseCross(points, 3, first, second, 0, 1, 2, 0) : minor(aby, acz, abz, acy);
  const dy = precise ? preciseCross(points, 3, first, second, 0, 1, 2, 1) : minor(abz, acx, abx, acz);
  const dz = precise ? preciseCross(points, 3, first, second, 0, 1, 2, 2) : minor(abx, acy, aby, acx);
  const det = abs(
    precise
      ? f64x2(preciseDeterminant(points, first), preciseDeterminant(points, second))
      : dot(abx, aby, abz, bx, by, bz),
  );
  pair.det = det;
  pair.detError = precise
    ? add(scaled(1.1 * EPSILON, det), scaled(64 * EPSILON * EPSILON, longest3))
    : scaled(10 * EPSILON, longest3);
  const error = scaled(precise ? 64 * EPSILON * EPSILON : 13 * EPSILON, mul(longest2, longest2));
  setEdge(precise, pair, 0, error, ax, ay, az, bx, by, bz);
  setEdge(precise, pair, 1, error, ax, ay, az, cx, cy, cz);
  setEdge(precise, pair, 2, error, bx, by, bz, cx, cy, cz);
  setEdge(precise, pair, 3, error, ax, ay, az, dx, dy, dz);
  setEdge(precise, pair, 4, error, bx, by, bz, dx, dy, dz);
  setEdge(precise, pair, 5, error, cx, cy, cz, dx, dy, dz);

  const isSound = v128.and(f64x2.gt(det, scaled(precise ? 1e-20 : 1 / CANCELLATION, longest3)), isInRange(longest2));
  if (!precise) return isSound;
  const face2 = larger(
    larger(dot(ax, ay, az, ax, ay, az), dot(bx, by, bz, bx, by, bz)),
    larger(dot(cx, cy, cz, cx, cy, cz), dot(dx, dy, dz, dx, dy, dz)),
  );
  return v128.and(isSound, f64x2.gt(det, scaled(THINNEST, f64x2.sqrt(mul(face2, longest2)))));
}
