// From the balanced flow between pairs to that between their cells.
import { add, get, mul, Real, ratio, SIZE, splat, sub } from "../../lanes";
import { first, Layout, putPair, second } from "./layout";
import { forEachPair, isYes, No, Pairs, trimFine, Yes } from "./pairs";

/** Gives a and b the coarse drop on a crosswise axis, and returns what then leaves a along it. @inline */
function crosswise(
  layout: Layout,
  t: usize,
  stride: usize,
  drop: usize,
  toSecond: usize,
  coarse: usize,
  coarseStride: usize,
): v128 {
  const ahead = get(coarse);
  putPair(layout, drop, toSecond, ahead, ahead);
  return sub(mul(first(layout, t), ahead), mul(first(layout, t - stride), get(coarse - coarseStride)));
}

/**
 * Every link that leaves the pair carries its share of the coarse flow. What a is then left with crosses to b, directly
 * or by way of ground, in proportion to the two conductances.
 */
@unmanaged
class Balance<Solid> extends Pairs {
  /** @inline */
  visit(
    layout: Layout,
    a: usize,
    c: usize,
    stride: usize,
    gap: usize,
    present: v128,
    _run: usize,
    rhs: usize,
    coarseGround: usize,
    t: usize,
  ): void {
    const faces = this.coarseFaces + c;
    const along = this.coarseDrops + c;
    const onward = ratio(mul(get(faces), get(along)), second(layout, t + a, gap, present));
    let left = add(first(layout, rhs + a), mul(get(faces - this.coarseStride), get(along - this.coarseStride)));
    left = sub(
      left,
      crosswise(
        layout,
        this.facesNear + a,
        this.strideNear,
        this.dropsNear + a,
        stride,
        this.coarseDropsNear + c,
        this.coarseStrideNear,
      ),
    );
    if (isYes<Solid>()) {
      left = sub(
        left,
        crosswise(
          layout,
          this.facesFar + a,
          this.strideFar,
          this.dropsFar + a,
          stride,
          this.coarseDropsFar + c,
          this.coarseStrideFar,
        ),
      );
    }
    // Most cells have no ground.
    if (!v128.any_true(get(coarseGround + c))) {
      putPair(layout, this.drops + a, stride, ratio(left, first(layout, t + a)), onward);
      putPair(layout, this.dropGround + a, stride, splat(0), splat(0));
      return;
    }
    const toGround = get(this.coarseDropGround + c);
    const ga = first(layout, this.level.ground + a);
    const gb = second(layout, this.level.ground + a, gap, present);
    const both = add(add(ga, gb), splat(SIZE === 8 ? <Real>1e-100 : <Real>1e-15));
    const unit = ratio(sub(left, mul(ga, toGround)), add(mul(first(layout, t + a), both), mul(ga, gb)));
    putPair(layout, this.drops + a, stride, mul(unit, both), onward);
    putPair(layout, this.dropGround + a, stride, add(toGround, mul(unit, gb)), sub(toGround, mul(unit, ga)));
  }
}

/** `rhs` is what each cell has to send by its faces and its ground. */
export function balancePairs(pairs: Pairs, rhs: usize): void {
  const level = pairs.level;
  if (level.n0 > 1) forEachPair<Balance<Yes>>(pairs, rhs, level.coarser.ground, pairs.faces);
  else forEachPair<Balance<No>>(pairs, rhs, level.coarser.ground, pairs.faces);
  if (level.n0 > 1) trimFine(pairs, level.drop0);
  trimFine(pairs, level.drop1);
  trimFine(pairs, level.drop2);
  trimFine(pairs, level.dropGround);
}
