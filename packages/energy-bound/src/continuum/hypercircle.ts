// For a conforming p and a balanced sigma, the mismatch's square is the sum of p's and sigma's squared errors
// (Prager and Synge 1947). docs/proofs.md derives the allowances.
import type { GridProblem, Side } from "@rb/fv-operators";
import { inflowOf, outerValueOf } from "@rb/fv-operators";
import { rootAbove, rootBelow, TERM_ERROR, UNDERFLOW } from "@rb/network";
import type { CloseSolution } from "./close-solution.js";
import { type Mismatch, mismatchOf, mismatchProduct } from "./integrals.js";
import { largestOf } from "./lattice.js";
import type { Mesh } from "./mesh.js";
import { type FieldAndFlow, reconstruct } from "./reconstruction.js";
import { fitField } from "./vertex-correction.js";

/** A mismatch is, at any point of any cell, within this share of the largest value that went into it. */
export const POINT_ERROR = 2 ** -42;

/** The fit's error enters the brackets only squared, so it may be this many times the flow's. */
const FIT_SLACK = 100;

/** A field and a flow on a mesh, and all that separates them from a conforming field and a balanced flow. */
export interface Pair extends FieldAndFlow {
  /** Bounds the norm of the flow that would balance this one. */
  imbalance: number;
  /** The largest value that went into the field or the flow. */
  scale: number;
}

export interface MeasuredMismatch {
  mismatch: Mismatch;
  /** Bounds its distance from the mismatch of the conforming field and the balanced flow... */
  doubt: number;
  /** ...whose norm lies between these. */
  lower: number;
  upper: number;
}

export function pairOf(problem: GridProblem, mesh: Mesh, solution: CloseSolution): Pair {
  const averaged = reconstruct(mesh, solution.field);
  const { flows } = averaged;
  // On an even problem, fitting the field would cost a solve and narrow nothing.
  const field = solution.isEven ? averaged.field : fitField(mesh, averaged, (FIT_SLACK * solution.eta) ** 2);
  let scale = Math.max(largestOf(field), largestOf(solution.field));
  let density = largestOf(mesh.lattice.embed(problem.source, mesh.active));
  for (const { name, axis, vertices, toCell, open } of mesh.walls) {
    const side = problem.sides[name] as Side;
    scale = Math.max(scale, largestOf(outerValueOf(side)));
    density += largestOf(inflowOf(side)) / problem.widths[axis].reduce((a, b) => Math.min(a, b));
    for (let face = 0; face < open.length; face++) {
      if (open[face] === 0) continue;
      scale = Math.max(scale, Math.abs(flows[axis][vertices[face]]) / mesh.conductances[axis][vertices[face] + toCell]);
    }
  }
  // The refined widths are rounded, so the network's supplies are not quite the PDE's.
  const supplyError = TERM_ERROR * density * Math.sqrt(mesh.volume) * solution.reach.span;
  return { field, flows, imbalance: (solution.eta + supplyError) * (1 + mesh.sumError), scale };
}

/** `offBy` bounds the energy between the pair's field and the one that it stands for. */
export function measure(mesh: Mesh, pair: Pair, offBy = 0): MeasuredMismatch {
  const mismatch = mismatchOf(mesh, pair);
  const square = mismatchProduct(mesh, mismatch, mismatch);
  const doubt = offBy + pair.imbalance + (POINT_ERROR * pair.scale + UNDERFLOW) * Math.sqrt(mesh.stiffness);
  return {
    mismatch,
    doubt,
    lower: square < Infinity ? Math.max(rootBelow(square, mesh.sumError) - doubt, 0) : 0,
    upper: rootAbove(square, mesh.sumError) + doubt,
  };
}
