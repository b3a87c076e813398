// A field's values on the walls, which count towards its peak.
import type { Vector } from "@rb/kernels";
import { INACTIVE, type Nodes, type Survey, TERM_ERROR, UNDERFLOW, type Value, valueAt } from "@rb/network";
import { surfaceOf, wallTemperature } from "../terms/radiation.js";
import type { Wall } from "./geometry.js";
import type { GridInputs } from "./grid-inputs.js";
import { hasValue, outerValueOf, type RadiatingSide, type Side, type Sides, sideOf } from "./sides.js";

/** Calls `visit` with the value on a wall beside each active cell, which moves by no more than the cell's, and its error. */
export function forEachWallValue(
  grid: GridInputs,
  side: Side,
  wall: Wall,
  nodes: Nodes,
  w: Vector,
  visit: (index: number, value: number, error: number) => void,
): void {
  const { cells, distance } = wall;
  const { inflow = 0, h = 0, emissivity } = side as Partial<Record<string, Value>>;
  const [outer, conductivity, isGiven] = [outerValueOf(side), grid.k[wall.axis], hasValue(side)];
  for (let i = 0; i < cells.length; i++) {
    if (nodes.roleOf(cells[i]) === INACTIVE) continue;
    const beyond = valueAt(outer, i);
    const inside = nodes.valueIn(w, cells[i]);
    const k = valueAt(conductivity, cells[i]);
    if (isGiven) visit(i, beyond, 0);
    else if (emissivity === undefined) {
      // A ghost scheme moves only the place of a given value; for an inflow the wall stays half a cell away.
      const raised = inside - beyond + (valueAt(inflow, i) * (distance - wall.outside)) / k;
      const value = beyond + raised / (1 + (valueAt(h, i) * distance) / k);
      visit(i, value, TERM_ERROR * (Math.abs(value) + Math.abs(inside) + Math.abs(beyond)) + UNDERFLOW);
    } else {
      const { value, error } = wallTemperature(surfaceOf(side as RadiatingSide, i, distance / k), inside);
      visit(i, value, error);
    }
  }
}

/** The largest value that is given on a wall, other than on nodes. */
export function givenPeak({ geometry }: GridInputs, sides: Sides, nodes: Nodes): number {
  let peak = Number.NEGATIVE_INFINITY;
  for (const wall of geometry.walls) {
    const side = sideOf(sides, wall);
    if (wall.distance === 0 || !("value" in side)) continue;
    for (let i = 0; i < wall.cells.length; i++) {
      if (nodes.roleOf(wall.cells[i]) === INACTIVE) continue;
      peak = Math.max(peak, valueAt(side.value, i));
      if (typeof side.value === "number") break;
    }
  }
  return peak;
}

/** Raises a survey's peak to the values on walls that follow their cells. */
export function surveyWalls(grid: GridInputs, sides: Sides, nodes: Nodes, w: Vector, survey: Survey): void {
  const raise = (_: number, value: number, error: number): void => {
    if (value > survey.peak || Number.isNaN(value)) survey.peak = value;
    if (error > survey.peakError) survey.peakError = error;
  };
  for (const wall of grid.geometry.walls) {
    const side = sideOf(sides, wall);
    if (!("value" in side || ("inflow" in side && side.inflow === 0)))
      forEachWallValue(grid, side, wall, nodes, w, raise);
  }
}
