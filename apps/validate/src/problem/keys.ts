import type { ArrayRef, Ref } from "@rb/field-io";
import type { Problem, Scheme, SideName } from "@rb/fv-operators";

/** A number, a reference to an array in a file, or an array in memory. Leading axes beyond the grid's are queries. */
export type Value = number | Ref;

export type Side<V = Value> = { value: V } | { inflow: V } | { h: V; ambient: V };

/** The keys of a problem file. */
export interface ProblemKeys<V = Value> {
  grid?: { size: number[] } | { widths: number[][] };
  scheme?: Scheme;
  k?: V | V[];
  source?: V;
  reaction?: V;
  boundary?: Partial<Record<SideName | "others", Side<V>>>;
  active?: V;
  fixed?: { where: V; value: V };
  prediction?: V;
  truth?: V;
  limits?: Record<string, number | string>;
}

export const AXES = ["x", "y", "z"] as const;

export function isField(value: unknown): value is ArrayRef {
  return typeof value === "object" && value !== null && "data" in value && ArrayBuffer.isView(value.data);
}

export function dimensionOf({ grid }: ProblemKeys<unknown>): number {
  if (!grid) return 2;
  return "size" in grid ? grid.size.length : grid.widths.length;
}

/** The keys that state a problem which @rb/fv-operators has made. */
export function keysOf({ scheme, widths, k, source, reaction, sides, active, fixed }: Problem): ProblemKeys {
  const isNode = scheme.startsWith("node");
  const isUnitBox = !isNode && widths.every((axis) => axis.every((width) => width === 1 / axis.length));
  // A node scheme takes no widths, and its first is half a step.
  const size = widths.map((axis) => (isNode ? 2 * axis[0] * (axis.length - 1) : 1));
  const grid = isNode || isUnitBox ? { size } : { widths: widths.map((axis) => [...axis]) };
  return { grid, scheme, k: new Set(k).size === 1 ? k[0] : [...k], source, reaction, boundary: sides, active, fixed };
}

/** Whether some wall, ambient or fixed value is other than a plain 0. */
export function mayHaveOffset(keys: ProblemKeys): boolean {
  let found = false;
  mapValues(keys, (value, name) => {
    found ||= /\.(value|ambient)$/.test(name) && value !== 0;
  });
  return found;
}

/** The same problem with each value replaced. Values are named as in "source", "k.y" and "boundary.x-.h". */
export function mapValues<A, B>(keys: ProblemKeys<A>, map: (value: A, name: string) => B): ProblemKeys<B> {
  const mapPart = (part: unknown, name: string): unknown => {
    if (name === "k" && Array.isArray(part)) return part.map((k, axis) => map(k, `k.${AXES[axis]}`));
    if (!/^(fixed|boundary(\.[^.]+)?)$/.test(name)) return map(part as A, name);
    return mapEntries(part as object, `${name}.`);
  };
  const mapEntries = (parts: object, prefix: string) =>
    Object.fromEntries(
      Object.entries(parts)
        .filter(([, part]) => part !== undefined)
        .map(([key, part]) => [key, mapPart(part, prefix + key)]),
    );
  const { grid, scheme, limits, ...values } = keys;
  return { grid, scheme, limits, ...mapEntries(values, "") };
}
