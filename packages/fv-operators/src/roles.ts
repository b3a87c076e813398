import { FINITE, type Field, requireEntries, type Value, valueAt } from "./field.js";
import type { Geometry } from "./geometry.js";
import { InputError } from "./input-error.js";
import { outerValueOf, type Side, type Sides } from "./sides.js";

export const FREE = 0;
export const INACTIVE = 1;
export const FIXED = 2;
/** A node on a side with a value has this role, plus its wall's index. */
export const WALL_NODE = 3;

const NO_CELLS = new Int32Array(0);

/** Which cells are unknowns. */
export interface Roles {
  of: Uint8Array;
  inactive: Int32Array;
  /** Fixed cells and wall nodes, in order. */
  held: Int32Array;
}

/** Gives `role` to the cells where the mask is set, or is not. Returns NaN if an entry is not finite, and else 0. */
function mark(roles: Uint8Array, data: Field["data"], whereSet: boolean, role: number): number {
  let flaw = 0;
  for (let i = 0, count = data.length; i < count; i++) {
    const entry = data[i];
    if (entry === 1 && !whereSet) continue;
    if (whereSet ? entry !== 0 : entry === 0) roles[i] = role;
    flaw += entry - entry;
  }
  return flaw;
}

/** The cells with a role from `least` to `most`. Free cells are passed over four at a time. */
function listRoles(roles: Uint8Array, least: number, most: number): Int32Array {
  const words = new Int32Array(roles.buffer);
  const listed = new Int32Array(roles.length);
  let count = 0;
  for (let word = 0; word < words.length; word++) {
    if (words[word] === FREE) continue;
    for (let i = 4 * word; i < 4 * word + 4; i++) if (roles[i] >= least && roles[i] <= most) listed[count++] = i;
  }
  return listed.slice(0, count);
}

/** Undefined when every cell is free by construction. */
export function rolesOf(geometry: Geometry, sides: Sides, active?: Field, where?: Field): Roles | undefined {
  if (!active && !where && geometry.layout !== "node") return undefined;
  const of = new Uint8Array(new ArrayBuffer(4 * Math.ceil(geometry.cells / 4)), 0, geometry.cells);
  for (const [index, wall] of geometry.walls.entries()) {
    if (geometry.layout !== "node" || !("value" in (sides[wall.name] as Side))) continue;
    for (const cell of wall.cells) of[cell] = WALL_NODE + index;
  }
  const whereIsFlawed = where && mark(of, where.data, true, FIXED) !== 0;
  if (active && mark(of, active.data, false, INACTIVE) !== 0) requireEntries("active", active, FINITE);
  if (whereIsFlawed) requireEntries("fixed.where", where, FINITE, (i) => of[i] === INACTIVE);
  const inactive = active ? listRoles(of, INACTIVE, INACTIVE) : NO_CELLS;
  if (inactive.length === of.length) throw new InputError("active is 0 everywhere; set 1 in the domain", "active");
  return { of, inactive, held: where || geometry.layout === "node" ? listRoles(of, FIXED, 255) : NO_CELLS };
}

/** The value at which a held cell is held. */
export function heldValue(cell: number, role: number, geometry: Geometry, sides: Sides, fixed: Value): number {
  if (role === FIXED) return valueAt(fixed, cell);
  const wall = geometry.walls[role - WALL_NODE];
  const { size, stride } = geometry.axes[wall.axis];
  const along = Math.floor(cell / (size * stride)) * stride + (cell % stride);
  return valueAt(outerValueOf(sides[wall.name] as Side), along);
}
