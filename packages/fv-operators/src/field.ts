import { InputError } from "./input-error.js";

/** One number a cell, in C order. Axis 0 is x. */
export interface Field {
  shape: number[];
  data: Float64Array | Float32Array;
}

/** A field, or one number for every cell. */
export type Value = number | Field;

/** What every entry of an input must be. */
export interface Requirement {
  wording: string;
  accepts(entry: number): boolean;
}

export const FINITE: Requirement = { wording: "finite", accepts: Number.isFinite };

export function cellCount(shape: readonly number[]): number {
  let count = 1;
  for (const size of shape) count *= size;
  return count;
}

export function valueAt(value: Value, index: number): number {
  return typeof value === "number" ? value : value.data[index];
}

export function sameShape(a: readonly number[], b: readonly number[]): boolean {
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return a.length === b.length;
}

export function cellOf(index: number, shape: readonly number[]): number[] {
  return shape.map((size, axis) => Math.floor(index / cellCount(shape.slice(axis + 1))) % size);
}

export function isField(value: unknown): value is Field {
  const { shape, data } = (value ?? {}) as Partial<Field>;
  return Array.isArray(shape) && ArrayBuffer.isView(data) && typeof data[0] !== "bigint";
}

export function requireShape(name: string, field: Field, shape: readonly number[]): void {
  if (!isField(field))
    throw new InputError(`${name} must be a field: { shape, data } with a Float64Array or Float32Array`, name);
  if (!sameShape(field.shape, shape)) {
    const shapes = `${name} has shape (${field.shape.join(", ")}), but the grid needs (${shape.join(", ")})`;
    throw new InputError(`${shapes}; give every field on the same grid`, name);
  }
  if (field.data.length !== cellCount(shape)) {
    throw new InputError(`${name} has ${field.data.length} values, but its shape needs ${cellCount(shape)}`, name);
  }
}

/** Throws at the first entry that fails, leaving out those that are `ignored`. */
export function requireEntries(
  name: string,
  value: Value,
  { wording, accepts }: Requirement,
  ignored?: (index: number) => boolean,
): void {
  if (typeof value === "number") {
    if (!accepts(value)) throw new InputError(`${name} must be ${wording}, but is ${value}`, name);
    return;
  }
  for (let index = 0; index < value.data.length; index++) {
    if (accepts(value.data[index]) || ignored?.(index)) continue;
    const cell = cellOf(index, value.shape);
    const found = Number(value.data[index].toPrecision(7));
    throw new InputError(`${name} must be ${wording}, but cell (${cell.join(", ")}) holds ${found}`, name, cell);
  }
}
