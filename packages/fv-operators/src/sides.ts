import { FINITE, type Requirement, requireEntries, type Value } from "./field.js";
import { SIDE_NAMES, type SideName, type Wall } from "./geometry.js";
import { InputError } from "./input-error.js";
import { snapshot } from "./snapshot.js";

/** A fixed value, an inflow per area (positive inward), or a film to an ambient value. */
export type Side = { value: Value } | { inflow: Value } | { h: Value; ambient: Value };

export type Boundary = Partial<Record<SideName | "others", Side>>;

export type Sides = Partial<Record<SideName, Side>>;

/** A smaller conductance would lose digits to underflow. */
export const ZERO_OR_POSITIVE: Requirement = {
  wording: "0 or positive (1e-200 to 1e100)",
  accepts: (entry) => entry === 0 || (entry >= 1e-200 && entry <= 1e100),
};

const KINDS = ["value", "inflow", "ambient,h"];

/** The default in each dimension. Being one object, it is loaded once for a run of problems. */
const ZERO_WALLS: Sides[] = [2, 4, 6].map((count) =>
  Object.freeze(Object.fromEntries(SIDE_NAMES.slice(0, count).map((name) => [name, Object.freeze({ value: 0 })]))),
);

/** A checked copy, with 0 beside inactive cells. */
function readAlong(name: string, given: Value, need: Requirement, wall: Wall, active?: ArrayLike<number>): Value {
  const value = snapshot(name, given, wall.shape);
  if (active && typeof value !== "number") {
    for (const [index, cell] of wall.cells.entries()) if (active[cell] === 0) value.data[index] = 0;
  }
  requireEntries(name, value, need);
  return value;
}

function readSide(side: Side, wall: Wall, active?: ArrayLike<number>): Side {
  const name = `boundary.${wall.name}`;
  if (!KINDS.includes(Object.keys(side).sort().join())) {
    throw new InputError(`${name} must be { value }, { inflow } or { h, ambient }`, name);
  }
  const read = (key: string, value: Value, need = FINITE): Value =>
    readAlong(`${name}.${key}`, value, need, wall, active);
  if ("value" in side) return { value: read("value", side.value) };
  if ("inflow" in side) return { inflow: read("inflow", side.inflow) };
  return { h: read("h", side.h, ZERO_OR_POSITIVE), ambient: read("ambient", side.ambient) };
}

export function readSides(boundary: Boundary | undefined, walls: Wall[], active?: ArrayLike<number>): Sides {
  if (!boundary) return ZERO_WALLS[walls.length / 2 - 1];
  const sides: Sides = {};
  const names: string[] = walls.map((wall) => wall.name);
  const unknown = Object.keys(boundary).find((key) => key !== "others" && !names.includes(key));
  if (unknown) {
    throw new InputError(`boundary has "${unknown}", but this grid's sides are ${names.join(", ")}`, "boundary");
  }
  const missing = walls.filter((wall) => !(boundary[wall.name] ?? boundary.others)).map((wall) => wall.name);
  if (missing.length > 0) {
    throw new InputError(`boundary lacks ${missing.join(", ")}; give every side, or "others"`, "boundary");
  }
  for (const wall of walls) sides[wall.name] = readSide((boundary[wall.name] ?? boundary.others) as Side, wall, active);
  return sides;
}

/** The film coefficient that stands for a side's kind. */
export function filmOf(side: Side): Value {
  if ("h" in side) return side.h;
  return "value" in side ? Number.POSITIVE_INFINITY : 0;
}

/** The value beyond a side's links. */
export function outerValueOf(side: Side): Value {
  if ("h" in side) return side.ambient;
  return "value" in side ? side.value : 0;
}

export function inflowOf(side: Side): Value {
  return "inflow" in side ? side.inflow : 0;
}
