// A x, and the incomplete factorisation, on a graph. With the arcs sorted by their lower node, each is one pass.
import { Real, SIZE } from "../lanes";
import { at, raise, set } from "../multigrid/level";
import { copy, multiply } from "../multigrid/vectors";
import { ARC_BYTES, arcAt, inverseOfPivot, Stage } from "./stage";

/** Adds `sign` times what x sends out of each node along the arcs. */
export function addArcFlows(stage: Stage, x: usize, sign: Real, out: usize): void {
  for (let a = stage.arcs, end = stage.arcsEnd; a < end; a += ARC_BYTES) {
    const from = arcAt(a).from;
    const to = arcAt(a).to;
    const flow = sign * (arcAt(a).forward * at(x, from) - arcAt(a).backward * at(x, to));
    raise(out, from, flow);
    raise(out, to, -flow);
  }
}

/** Adds what the arcs bring into each node. */
export function addArcInflows(stage: Stage, x: usize, out: usize): void {
  for (let a = stage.arcs, end = stage.arcsEnd; a < end; a += ARC_BYTES) {
    const arc = arcAt(a);
    raise(out, arc.from, arc.backward * at(x, arc.to));
    raise(out, arc.to, arc.forward * at(x, arc.from));
  }
}

export function addArcDiagonal(stage: Stage, diagonal: usize): void {
  for (let a = stage.arcs, end = stage.arcsEnd; a < end; a += ARC_BYTES) {
    raise(diagonal, arcAt(a).from, arcAt(a).forward);
    raise(diagonal, arcAt(a).to, arcAt(a).backward);
  }
}

export function factorGraph(stage: Stage, diagonal: usize): void {
  const pivots = stage.level.inverse;
  copy(stage.level, diagonal, pivots);
  let a = stage.arcs;
  for (let node: usize = 0, bytes = stage.level.bytes; node < bytes; node += SIZE) {
    const inverse: Real = inverseOfPivot(at(pivots, node), at(diagonal, node));
    set(pivots, node, inverse);
    for (; a < stage.arcsEnd && arcAt(a).from === node; a += ARC_BYTES) {
      raise(pivots, arcAt(a).to, -arcAt(a).forward * inverse * arcAt(a).backward);
    }
  }
}

/** Until the end, y is kept times the pivots. */
export function substituteOnGraph(stage: Stage, r: usize, y: usize): void {
  const inverse = stage.level.inverse;
  const first = stage.arcs;
  const end = stage.arcsEnd;
  if (r !== y) copy(stage.level, r, y);
  for (let a = first; a < end; a += ARC_BYTES) {
    const from = arcAt(a).from;
    raise(y, arcAt(a).to, arcAt(a).forward * at(inverse, from) * at(y, from));
  }
  for (let a = end; a > first; ) {
    a -= ARC_BYTES;
    const to = arcAt(a).to;
    raise(y, arcAt(a).from, arcAt(a).backward * at(inverse, to) * at(y, to));
  }
  multiply(stage.level, inverse, y, y);
}
