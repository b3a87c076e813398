import { type Field, requireShape, type Value, valueAt } from "../field.js";
import { loadAndRange } from "../lowering.js";
import { networkOf } from "../network.js";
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
export function rangeOver(problem: Problem, name: string, value: Value): Range {
  if (typeof value === "number") return { min: value, max: value };
  requireShape(name, value, problem.shape);
  const network = networkOf(problem);
  const { least, most } = loadAndRange(network.workspace, problem.operator, value, network.frame.start);
  if (Number.isNaN(least)) network.requireFinite(name, value);
  return { min: least, max: most };
}

/** The ranges of what touches the active cells: values that are held, and prescribed inflows. */
function surroundings({ sides, active, fixed, operator }: Problem): { held: Range; inflow: Range } {
  const [held, inflow] = [emptyRange(), emptyRange()];
  for (const { name, cells } of operator.geometry.walls) {
    const side = sides[name] as Side;
    const [film, outer, supply] = [filmOf(side), outerValueOf(side), inflowOf(side)];
    const isUniform = !active && [film, outer, supply].every((value) => typeof value === "number");
    for (let i = 0; i < (isUniform ? 1 : cells.length); i++) {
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
  const source = rangeOver(problem, "source", problem.source);
  if (rangeOver(problem, "reaction", problem.reaction).max > 0) include(held, 0);
  return {
    min: Math.min(source.min, inflow.min) >= 0 ? held.min : -Infinity,
    max: Math.max(source.max, inflow.max) <= 0 ? held.max : Infinity,
  };
}

/** How far u leaves the range that the maximum principle allows, in u's units; 0 when it stays inside. */
export function maximumPrincipleExcess(problem: Problem, u: Field): number {
  const allowed = allowedRange(problem);
  const found = rangeOver(problem, "prediction", u);
  return Math.max(0, allowed.min - found.min, found.max - allowed.max);
}
