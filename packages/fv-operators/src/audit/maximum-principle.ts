import { type Field, type Value, valueAt } from "../field.js";
import type { Problem } from "../problem.js";
import { filmOf, inflowOf, outerValueOf, type Side } from "../sides.js";

export interface Range {
  min: number;
  max: number;
}

const emptyRange = (): Range => ({ min: Infinity, max: -Infinity });

function include(range: Range, value: number): void {
  if (value < range.min) range.min = value;
  if (value > range.max) range.max = value;
}

/** The range of a value over the active cells. */
export function rangeOver(value: Value, active?: Field): Range {
  if (typeof value === "number") return { min: value, max: value };
  const { data } = value;
  const mask = active?.data;
  let [min, max] = [Infinity, -Infinity];
  for (let i = 0; i < data.length; i++) {
    if (mask !== undefined && mask[i] === 0) continue;
    if (data[i] < min) min = data[i];
    if (data[i] > max) max = data[i];
  }
  return { min, max };
}

/** The ranges of what touches the active cells: values that are held, and prescribed inflows. */
function surroundings({ sides, active, fixed, operator }: Problem): { held: Range; inflow: Range } {
  const [held, inflow] = [emptyRange(), emptyRange()];
  for (const { name, cells } of operator.geometry.walls) {
    const side = sides[name] as Side;
    const [film, outer, supply] = [filmOf(side), outerValueOf(side), inflowOf(side)];
    for (let i = 0; i < cells.length; i++) {
      if (active?.data[cells[i]] === 0) continue;
      include(inflow, valueAt(supply, i));
      if (valueAt(film, i) > 0) include(held, valueAt(outer, i));
    }
  }
  for (const cell of operator.roles?.held ?? []) {
    if (fixed && fixed.where.data[cell] !== 0) include(held, valueAt(fixed.value, cell));
  }
  return { held, inflow };
}

/** The range of the wall, ambient and fixed values that touch active cells, if there are any. */
export function heldRange(problem: Problem): Range | undefined {
  const { held } = surroundings(problem);
  return held.min <= held.max ? held : undefined;
}

/**
 * Where nothing is drawn off, the solution cannot fall below the lowest held value, and where nothing is supplied
 * it cannot rise above the highest. A reaction holds cells towards zero. An end that does not apply is infinite.
 */
export function allowedRange(problem: Problem): Range {
  const { held, inflow } = surroundings(problem);
  const source = rangeOver(problem.source, problem.active);
  if (rangeOver(problem.reaction, problem.active).max > 0) include(held, 0);
  return {
    min: Math.min(source.min, inflow.min) >= 0 ? held.min : -Infinity,
    max: Math.max(source.max, inflow.max) <= 0 ? held.max : Infinity,
  };
}

/** How far u leaves the range that the maximum principle allows, in u's units; 0 when it stays inside. */
export function maximumPrincipleExcess(problem: Problem, u: Field): number {
  const allowed = allowedRange(problem);
  const found = rangeOver(u, problem.active);
  return Math.max(0, allowed.min - found.min, found.max - allowed.max);
}
