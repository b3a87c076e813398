import type { Vector } from "@rb/kernels";
import type { Range } from "../input/field.js";
import type { Run } from "../nodes/nodes.js";

/** Fluxes between free nodes. Each takes its upwind node's value from there to the other. */
export interface Transport {
  /** On a lattice, for each axis: from each cell to the next. */
  faces: Vector[];
  /** Edges whose conductances are fluxes, from their first node to their second. On a lattice, one for each seam. */
  list: Run;
  /** About the largest flux. No bound rests on it. */
  largest: number;
}

/** In each node, the numbers within `radius` of `centre`. */
export interface Intervals {
  centre: Vector;
  radius: Vector;
}

/** A part of F beyond the network. Where the equation is an M-matrix, it must leave F's Jacobian one. */
export interface Term {
  /** Whether it is part of A. If not, it is a sink: what it draws from a node rises with that node's value alone. */
  readonly isLinear: boolean;
  readonly transport?: Transport;
  /**
   * Takes the term at w off s, and adds to `size` a number of which TERM_ERROR covers its error in each node.
   * Without `isLoaded`, a linear term leaves out the values that it brings in, and a sink is not asked.
   */
  subtract(w: Vector, s: Vector, size: Vector, isLoaded: boolean): void;
  /** Adds the Jacobian at w, less its transport. For a linear term, these are the sums of its columns. */
  addSlope(w: Vector, slope: Vector): void;
  /** A sink adds a lower bound on its slope between w and any other value. */
  addLeastSlope?(w: Vector, slope: Vector): void;
  /** A sink adds the ranges of its first two derivatives, rounding included, for values from `low` to `high`. */
  addDerivatives?(low: Vector, high: Vector, slope: Intervals, curvature: Intervals): void;
  /** The values that it holds nodes towards, or brings in. */
  heldRange?(): Range;
}
