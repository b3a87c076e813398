// What a field does at the domain's edge: its values on the walls, and its flows in and out.
import { type Field, requireShape, valueAt } from "./field.js";
import type { SideName, Wall } from "./geometry.js";
import { InputError } from "./input-error.js";
import { networkOf } from "./network.js";
import type { Problem } from "./problem.js";
import { FREE, INACTIVE } from "./roles.js";
import type { Side } from "./sides.js";

/** The value on a wall beside its cell `index`, which holds `inside`. It moves by no more than `inside` does. */
export function wallValue(problem: Problem, wall: Wall, index: number, inside: number): number {
  const side = problem.sides[wall.name] as Side;
  if ("value" in side) return valueAt(side.value, index);
  const cell = wall.cells[index];
  const k = valueAt(problem.k[wall.axis], cell);
  if ("inflow" in side) {
    // A ghost scheme moves only the place of a given value; the wall itself stays half a cell away.
    const distance = problem.operator.geometry.layout === "ghost" ? wall.distance / 2 : wall.distance;
    return inside + (valueAt(side.inflow, index) * distance) / k;
  }
  const ambient = valueAt(side.ambient, index);
  return ambient + (inside - ambient) / (1 + (valueAt(side.h, index) * wall.distance) / k);
}

/** The values on one wall; NaN beside inactive cells. */
export function wallValues(problem: Problem, u: Field, side: SideName): Field {
  const { geometry, roles } = problem.operator;
  const wall = geometry.walls.find(({ name }) => name === side);
  if (!wall) throw new InputError(`a grid of ${problem.shape.length} axes has no side "${side}"`, "side");
  requireShape("prediction", u, problem.shape);
  const network = networkOf(problem);
  const data = Float64Array.from(wall.cells, (cell, index) => {
    const role = roles?.of[cell] ?? FREE;
    if (role === INACTIVE) return Number.NaN;
    return wallValue(problem, wall, index, role === FREE ? u.data[cell] : network.heldValue(cell));
  });
  return { shape: [...wall.shape], data };
}

/** The flows into and out of the free cells at u, from sources, sides, reaction and fixed cells. Both are >= 0. */
export function externalFlows(problem: Problem, u: Field): { inflow: number; outflow: number } {
  const network = networkOf(problem);
  const { links, sink } = network.conductances;
  const field = network.write("prediction", u, network.frame.start);
  network.workspace.exact.exchange(links.address, links.count, field, network.supply, sink, network.cells);
  const { f64 } = network.workspace;
  return { inflow: f64[0], outflow: f64[1] };
}
