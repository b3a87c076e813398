import { FINITE, type Field, requireEntries } from "../input/field.js";
import { InputError } from "../input/input-error.js";

export const FREE = 0;
export const INACTIVE = 1;
export const FIXED = 2;
/** A node that a side holds at a value has this role, plus the side's index. */
export const ON_SIDE = 3;

/** Which nodes are unknowns. */
export interface Roles {
  of: Uint8Array;
  inactive: Int32Array;
  /** Fixed nodes and those that sides hold, in order. */
  held: Int32Array;
}

/** One role a node, all FREE, in a buffer of whole words. */
export function allFree(count: number): Uint8Array {
  return new Uint8Array(new ArrayBuffer(4 * Math.ceil(count / 4)), 0, count);
}

// These two return NaN if an entry is not finite, and else 0.

function markFixed(roles: Uint8Array, where: Field["data"]): number {
  let flaw = 0;
  for (let i = 0, count = where.length; i < count; i++) {
    if (where[i] === 0) continue;
    roles[i] = FIXED;
    flaw += where[i] - where[i];
  }
  return flaw;
}

/** MODFLOW 6 writes a negative number for a cell that is left out, and older versions for one that is fixed. */
function markInactive(roles: Uint8Array, active: Field["data"]): number {
  let flaw = 0;
  for (let i = 0, count = active.length; i < count; i++) {
    const entry = active[i];
    if (entry === 1) continue;
    if (entry === 0 || (entry < 0 && roles[i] !== FIXED)) roles[i] = INACTIVE;
    flaw += entry - entry;
  }
  return flaw;
}

/** The inactive nodes and the held ones. Free nodes are passed over four at a time. */
function listRoles(of: Uint8Array): Roles {
  const words = new Int32Array(of.buffer);
  const inactive: number[] = [];
  const held: number[] = [];
  for (let word = 0; word < words.length; word++) {
    if (words[word] === FREE) continue;
    for (let i = 4 * word; i < 4 * word + 4; i++) {
      if (of[i] === INACTIVE) inactive.push(i);
      else if (of[i] > INACTIVE) held.push(i);
    }
  }
  return { of, inactive: new Int32Array(inactive), held: new Int32Array(held) };
}

/** `onSides` comes from `allFree`, and is written to. The result is undefined when every node is free by construction. */
export function rolesOf(count: number, onSides?: Uint8Array, active?: Field, where?: Field): Roles | undefined {
  if (!active && !where && !onSides) return undefined;
  const of = onSides ?? allFree(count);
  const whereIsFlawed = where && markFixed(of, where.data) !== 0;
  if (active && markInactive(of, active.data) !== 0) requireEntries("active", active, FINITE);
  if (whereIsFlawed) requireEntries("fixed.where", where, FINITE, (i) => of[i] === INACTIVE);
  const roles = listRoles(of);
  if (roles.inactive.length < count) return roles;
  throw new InputError("active is 0 everywhere; set 1 in the domain", "active");
}

/** Where a held node stands in `held`. */
export function heldIndex({ held }: Roles, node: number): number {
  let low = 0;
  for (let high = held.length - 1; low < high; ) {
    const middle = (low + high) >> 1;
    if (held[middle] < node) low = middle + 1;
    else high = middle;
  }
  return low;
}
