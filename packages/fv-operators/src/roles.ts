import { FINITE, type Field, requireEntries, type Value, valueAt } from "./field.js";
import type { Geometry } from "./geometry.js";
import { InputError } from "./input-error.js";
import { outerValueOf, type Side, type Sides } from "./sides.js";

export const FREE = 0;
export const INACTIVE = 1;
export const FIXED = 2;
/** A node on a side with a value has this role, plus its wall's index. */
export const WALL_NODE = 3;

/** Which cells are unknowns. */
export interface Roles {
  of: Uint8Array;
  inactive: Int32Array;
  /** Fixed cells and wall nodes, in order. */
  held: Int32Array;
}

/** Gives `role` to the cells where the mask is set, or is not. Returns how many entries were NaN. */
function mark(roles: Uint8Array, { data }: Field, whereSet: boolean, role: number): number {
  let gaps = 0;
  for (let i = 0; i < roles.length; i++) {
    if ((data[i] !== 0) === whereSet) roles[i] = role;
    if (Number.isNaN(data[i])) gaps++;
  }
  return gaps;
}

/** Undefined when every cell is free by construction. */
export function rolesOf(geometry: Geometry, sides: Sides, active?: Field, where?: Field): Roles | undefined {
  if (!active && !where && geometry.layout !== "node") return undefined;
  const of = new Uint8Array(geometry.cells);
  for (const [index, wall] of geometry.walls.entries()) {
    if (geometry.layout !== "node" || !("value" in (sides[wall.name] as Side))) continue;
    for (const cell of wall.cells) of[cell] = WALL_NODE + index;
  }
  const whereHasGaps = where && mark(of, where, true, FIXED) > 0;
  if (active && mark(of, active, false, INACTIVE) > 0) requireEntries("active", active, FINITE);
  if (whereHasGaps) requireEntries("fixed.where", where, FINITE, (i) => of[i] === INACTIVE);
  // One array holds both lists, growing from its two ends. Its middle is never touched.
  const listed = new Int32Array(of.length);
  let heldEnd = 0;
  let inactiveStart = of.length;
  for (let i = 0; i < of.length; i++) {
    if (of[i] === FREE) continue;
    listed[of[i] === INACTIVE ? --inactiveStart : heldEnd++] = i;
  }
  if (inactiveStart === 0) throw new InputError("active is 0 everywhere; set 1 in the domain", "active");
  return { of, inactive: listed.subarray(inactiveStart), held: listed.subarray(0, heldEnd) };
}

/** The value at which a held cell is held. */
export function heldValue(cell: number, role: number, geometry: Geometry, sides: Sides, fixed: Value): number {
  if (role === FIXED) return valueAt(fixed, cell);
  const wall = geometry.walls[role - WALL_NODE];
  const { size, stride } = geometry.axes[wall.axis];
  const along = Math.floor(cell / (size * stride)) * stride + (cell % stride);
  return valueAt(outerValueOf(sides[wall.name] as Side), along);
}
