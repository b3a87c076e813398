// The sizes of the correction v = w - u and of the corrected field w, from which every bracket follows.
import type { Field, Side } from "@rb/fv-operators";
import { FREE, INACTIVE, type Network, outerValueOf, valueAt, wallValue } from "@rb/fv-operators/internal";
import { TERM_ERROR, UNDERFLOW } from "./rounding.js";

/** Sums are weighted by volume. */
export interface Sums {
  /** Of v^2, w^2 and w. */
  change: number;
  square: number;
  sum: number;
  largestChange: number;
  peak: number;
}

/** What no refinement changes: the held cells, and walls with given values. */
export interface Known extends Sums {
  freeVolume: number;
  volume: number;
}

export interface Survey extends Sums {
  /** v'(r + s), and the sum of its terms' sizes. */
  gain: number;
  gainMass: number;
  /** The most that rounding has moved a wall's value. */
  peakError: number;
}

function largest(side: Side, cells: Int32Array, roles: Uint8Array | undefined): number {
  const value = outerValueOf(side);
  if (typeof value === "number" && !roles) return value;
  let peak = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < cells.length; i++) if (roles?.[cells[i]] !== INACTIVE) peak = Math.max(peak, valueAt(value, i));
  return peak;
}

export function surveyKnown(network: Network, u: Field): Known {
  const { problem, conductances, workspace, cells } = network;
  const { roles, geometry } = problem.operator;
  const { volume, heldVolumes } = conductances;
  const uniform = workspace.uniformValue(volume);
  const freeVolume = uniform === undefined ? workspace.exact.sum(volume, cells) : cells * uniform;
  const peak = Number.NEGATIVE_INFINITY;
  const known = { change: 0, square: 0, sum: 0, largestChange: 0, peak, freeVolume, volume: freeVolume };
  for (let i = 0; roles && i < roles.held.length; i++) {
    const value = network.heldValue(roles.held[i]);
    const error = value - u.data[roles.held[i]];
    known.change += heldVolumes[i] * error * error;
    known.square += heldVolumes[i] * value * value;
    known.sum += heldVolumes[i] * value;
    known.volume += heldVolumes[i];
    known.largestChange = Math.max(known.largestChange, Math.abs(error));
    known.peak = Math.max(known.peak, value);
  }
  // In a node scheme the walls are cells.
  for (const wall of geometry.layout === "node" ? [] : geometry.walls) {
    const side = problem.sides[wall.name] as Side;
    if ("value" in side) known.peak = Math.max(known.peak, largest(side, wall.cells, roles?.of));
  }
  return known;
}

/** Raises the survey's peak to the values on walls that follow their cells. */
function surveyWalls(network: Network, w: number, survey: Survey): void {
  const { problem, workspace } = network;
  const { roles, geometry } = problem.operator;
  for (const wall of geometry.walls) {
    const side = problem.sides[wall.name] as Side;
    if ("value" in side || ("inflow" in side && side.inflow === 0)) continue;
    const outer = outerValueOf(side);
    for (let i = 0; i < wall.cells.length; i++) {
      const cell = wall.cells[i];
      const role = roles?.of[cell] ?? FREE;
      if (role === INACTIVE) continue;
      const inside = role === FREE ? workspace.f64[w / 8 + cell] : network.heldValue(cell);
      const value = wallValue(problem, wall, i, inside);
      const size = Math.abs(value) + Math.abs(inside) + Math.abs(valueAt(outer, i));
      survey.peak = Math.max(survey.peak, value);
      survey.peakError = Math.max(survey.peakError, TERM_ERROR * size + UNDERFLOW);
    }
  }
}

/** Over the free cells and the walls beside them. r and s are the residuals of u and w. */
export function surveyFree(network: Network, u: number, w: number, r: number, s: number): Survey {
  network.workspace.exact.survey(u, w, r, s, network.conductances.volume, network.cells);
  const { f64 } = network.workspace;
  const survey = {
    change: f64[0],
    square: f64[1],
    sum: f64[2],
    largestChange: f64[3],
    peak: f64[4],
    gain: f64[5],
    gainMass: f64[6],
    peakError: 0,
  };
  surveyWalls(network, w, survey);
  return survey;
}
