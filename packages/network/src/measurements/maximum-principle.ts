import { around, type Bracket } from "../bracket.js";
import { type Field, requireShape } from "../input/field.js";
import { loadAndRange } from "../nodes/nodes.js";
import { equationOf, type Problem } from "../problem/problem.js";

export interface Extremes {
  min: number;
  max: number;
}

/** Of a field over the active cells. */
export function rangeOver(problem: Problem, name: string, field: Field): Extremes {
  const { memory, nodes, start } = equationOf(problem);
  requireShape(name, field, nodes.shape);
  const { least, most } = loadAndRange(memory, nodes.roles, field, start);
  if (Number.isNaN(least)) nodes.requireFinite(name, field);
  return { min: least, max: most };
}

/** The range of the wall, ambient, link and fixed values that touch active cells, if there are any. */
export function heldRange(problem: Problem): Extremes | undefined {
  const { least, most } = equationOf(problem).heldRange();
  return least <= most ? { min: least, max: most } : undefined;
}

/** What the maximum principle allows the solution. An end that does not apply is infinite. */
export function allowedRange(problem: Problem): Extremes {
  const { least = -Infinity, most = Infinity } = equationOf(problem).allowedRange() ?? {};
  return { min: least, max: most };
}

/** How far u leaves the range that the maximum principle allows, in u's units; 0 when it stays inside. */
export function maximumPrincipleExcess(problem: Problem, u: Field): number {
  return excessOver(allowedRange(problem), rangeOver(problem, "prediction", u));
}

/** The same with its rounding; undefined for an equation that has no such principle. `range` is u's, if it is known. */
export function maximumPrinciple(problem: Problem, u: Field, range?: Extremes): Bracket | undefined {
  const allowed = equationOf(problem).allowedRange();
  if (!allowed) return undefined;
  return around(
    excessOver({ min: allowed.least, max: allowed.most }, range ?? rangeOver(problem, "prediction", u)),
    0,
    0,
  );
}

function excessOver(allowed: Extremes, found: Extremes): number {
  return Math.max(0, allowed.min - found.min, found.max - allowed.max);
}
