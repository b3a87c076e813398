// The conductances of the lattice of pairs.
import { abs, add, mul, positive, put, ratio, splat, sub } from "../../lanes";
import { keptShares } from "../series";
import { clearFurther } from "../vectors";
import { first, Layout, pairSum, second } from "./layout";
import { forEachPair, isYes, No, Pairs, setCoarse, Yes } from "./pairs";
import { sumPairs } from "./transfer";
import { linkInPair } from "./weigh";

/** If the pairs are not weighed, each one's centre is taken to be its middle, and its inner face to be like the next. */
@unmanaged
class Join<Weighed> extends Pairs {
  /** @inline */
  visit(
    layout: Layout,
    a: usize,
    c: usize,
    stride: usize,
    gap: usize,
    present: v128,
    _run: usize,
    ground: usize,
    coarseGround: usize,
    coarseNear: usize,
  ): void {
    const half = splat(0.5);
    const eccentricity = this.level.eccentricity + a;
    const onward = second(layout, this.faces + a, gap, present);
    const ga = first(layout, ground + a);
    const gb = second(layout, ground + a, gap, present);
    let keptOnward: v128;
    if (isYes<Weighed>()) {
      const apart = sub(
        second(layout, eccentricity, gap, present),
        second(layout, eccentricity + stride, gap, present),
      );
      keptOnward = keptShares(mul(onward, apart));
    } else {
      // A last cell that is left alone has no inner face, and its centre is nearer.
      const isPairNext = positive(second(layout, this.faces + a + stride, gap, present));
      keptOnward = v128.bitselect(half, splat(2.0 / 3.0), isPairNext);
    }
    let kept = splat(1);
    // Most cells have no ground.
    if (v128.any_true(v128.or(ga, gb))) {
      const loss = isYes<Weighed>()
        ? add(mul(ga, first(layout, eccentricity)), mul(gb, second(layout, eccentricity, gap, present)))
        : ratio(mul(half, sub(ga, gb)), linkInPair(first(layout, this.faces + a), ga, gb));
      kept = keptShares(abs(loss));
    }
    put(this.coarseFaces + c, mul(onward, keptOnward));
    put(coarseNear + c, pairSum(layout, this.facesNear + a, gap, present));
    put(coarseGround + c, mul(add(ga, gb), kept));
    put(this.coarseGroundKept + c, kept);
  }
}

/** Fills the coarse cells' faces and ground, and clears those of the further nodes. */
export function joinPairs(pairs: Pairs): void {
  const level = pairs.level;
  const next = level.coarser;
  setCoarse(pairs, next);
  const coarseNear = next.faces(pairs.near);
  if (pairs.isWeighed) forEachPair<Join<Yes>>(pairs, level.ground, next.ground, coarseNear);
  else forEachPair<Join<No>>(pairs, level.ground, next.ground, coarseNear);
  clearFurther(next, pairs.coarseFaces);
  clearFurther(next, coarseNear);
  clearFurther(next, next.ground);
  clearFurther(next, next.groundKept);
  if (level.n0 > 1) sumPairs(pairs, pairs.facesFar, next.faces(pairs.far));
}
