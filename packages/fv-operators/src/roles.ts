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

/** Undefined when every cell is free by construction. */
export function rolesOf(geometry: Geometry, sides: Sides, active?: Field, where?: Field): Roles | undefined {
  if (!active && !where && geometry.layout !== "node") return undefined;
  const of = new Uint8Array(geometry.cells);
  for (const [index, wall] of geometry.walls.entries()) {
    if (geometry.layout !== "node" || !("value" in (sides[wall.name] as Side))) continue;
    for (const cell of wall.cells) of[cell] = WALL_NODE + index;
  }
  if (where) for (let i = 0; i < of.length; i++) if (where.data[i] !== 0) of[i] = FIXED;
  if (active) for (let i = 0; i < of.length; i++) if (active.data[i] === 0) of[i] = INACTIVE;
  if (active?.data.includes(Number.NaN)) requireEntries("active", active, FINITE);
  if (where?.data.includes(Number.NaN)) requireEntries("fixed.where", where, FINITE, (i) => of[i] === INACTIVE);
  let inactiveCount = 0;
  let heldCount = 0;
  for (let i = 0; i < of.length; i++) {
    if (of[i] === INACTIVE) inactiveCount++;
    else if (of[i] !== FREE) heldCount++;
  }
  if (inactiveCount === of.length) throw new InputError("active is 0 everywhere; set 1 in the domain", "active");
  const roles = { of, inactive: new Int32Array(inactiveCount), held: new Int32Array(heldCount) };
  for (let i = of.length - 1; i >= 0; i--) {
    if (of[i] === INACTIVE) roles.inactive[--inactiveCount] = i;
    else if (of[i] !== FREE) roles.held[--heldCount] = i;
  }
  return roles;
}

/** The value at which a held cell is held. */
export function heldValue(cell: number, role: number, geometry: Geometry, sides: Sides, fixed: Value): number {
  if (role === FIXED) return valueAt(fixed, cell);
  const wall = geometry.walls[role - WALL_NODE];
  const { size, stride } = geometry.axes[wall.axis];
  const along = Math.floor(cell / (size * stride)) * stride + (cell % stride);
  return valueAt(outerValueOf(sides[wall.name] as Side), along);
}
