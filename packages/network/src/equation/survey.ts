// The sizes of the correction v = w - u and of the corrected field w, from which every bracket follows.
import type { Field } from "../input/field.js";
import type { Nodes } from "../nodes/nodes.js";

export interface Sums {
  /** The integrals of v^2, w^2 and w. */
  change: number;
  square: number;
  sum: number;
  largestChange: number;
  peak: number;
}

/** What no refinement changes: the held nodes, and walls with given values. */
export interface Known extends Sums {
  freeVolume: number;
  volume: number;
  /** The most that rounding has moved a held value. */
  heldRounding: number;
}

/** Over the free nodes, and the walls that follow them. */
export interface Survey extends Sums {
  /** The most that rounding has moved a wall's value. */
  peakError: number;
}

export function surveyHeld(nodes: Nodes, u: Field): Known {
  const { roles, heldValues, heldVolumes, freeVolume } = nodes;
  const peak = Number.NEGATIVE_INFINITY;
  const known = {
    change: 0,
    square: 0,
    sum: 0,
    largestChange: 0,
    peak,
    freeVolume,
    volume: freeVolume,
    heldRounding: 0,
  };
  for (let i = 0; roles && i < roles.held.length; i++) {
    const value = heldValues[i];
    const error = value - u.data[roles.held[i]];
    known.change += heldVolumes[i] * error * error;
    known.square += heldVolumes[i] * value * value;
    known.sum += heldVolumes[i] * value;
    known.volume += heldVolumes[i];
    known.largestChange = Math.max(known.largestChange, Math.abs(error));
    known.peak = Math.max(known.peak, value);
  }
  return known;
}
