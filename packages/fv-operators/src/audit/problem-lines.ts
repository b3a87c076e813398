import type { Affine, Match } from "./comparison.js";
import type { ArrayKey } from "./reading.js";

/** What the problem file says now: numbers, "file:key" strings and REF objects. */
export type Written = Partial<Record<ArrayKey | "prediction", unknown>>;

interface Ref {
  from: string;
  axes?: string;
  levels?: number[];
  scale?: unknown;
  offset?: unknown;
}

/** One line of a problem file, valid as YAML and, with a comma, as JSON. */
export function line(key: string, value: unknown): string {
  const flow = (inner: unknown): string => {
    if (typeof inner === "number") return String(Number(inner.toPrecision(12)));
    if (Array.isArray(inner)) return `[${inner.map(flow).join(", ")}]`;
    if (typeof inner !== "object" || inner === null) return JSON.stringify(inner);
    const entries = Object.entries(inner).filter(([, entry]) => entry !== undefined);
    return `{ ${entries.map(([name, entry]) => line(name, entry)).join(", ")} }`;
  };
  return `${JSON.stringify(key)}: ${flow(value)}`;
}

/** The shortest decimal within `tolerance` of the value. */
export function shortest(value: number, tolerance: number): number {
  for (let digits = 1; digits < 12; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(rounded - value) <= tolerance) return rounded;
  }
  return value;
}

export function percent(share: number): string {
  if (!Number.isFinite(share)) return "Infinity";
  return share < 1e-4 ? share.toExponential(1) : `${Number((100 * share).toPrecision(2))}%`;
}

/** An array that came from no file gets a placeholder. */
function asRef(value: unknown): Ref {
  if (typeof value === "object" && value !== null && "from" in value) return value as Ref;
  return { from: typeof value === "string" ? value : "FILE:KEY" };
}

/** What to write for value * scale + offset, keeping the scale and offset that it already has. */
export function mapped(value: unknown, { scale, offset }: Affine): unknown {
  if (typeof value === "number") return value * scale + offset;
  if (scale === 1 && offset === 0) return value;
  const ref = asRef(value);
  const [newScale, newOffset] = [
    mapped(ref.scale ?? 1, { scale, offset: 0 }),
    mapped(ref.offset ?? 0, { scale, offset }),
  ];
  return { ...ref, scale: newScale === 1 ? undefined : newScale, offset: newOffset === 0 ? undefined : newOffset };
}

/** What to write so that k's two stored values become these. */
export function withLevels(value: unknown, stored: number[], values: number[]): unknown {
  const ref = asRef(value);
  const plain = ref.scale === undefined && ref.offset === undefined;
  if (plain && ref.levels) return { ...ref, levels: ref.levels[0] < ref.levels[1] ? values : values.toReversed() };
  if (plain && stored[0] === 0 && stored[1] === 1) return { ...ref, levels: values };
  const scale = (values[1] - values[0]) / (stored[1] - stored[0]);
  return mapped(ref, { scale, offset: values[0] - scale * stored[0] });
}

/** What to write so that axis a becomes what is now axis order[a]. `actual` is the value that `written` gave. */
export function withAxes(written: unknown, actual: unknown, order: number[]): unknown {
  if (typeof actual === "number") return actual;
  const parts = (written ?? {}) as Record<string, unknown>;
  if (Array.isArray(actual)) return actual.map((inner, axis) => withAxes(parts[axis], inner, order));
  if (typeof actual === "object" && actual !== null && "where" in actual) {
    return Object.fromEntries(Object.entries(actual).map(([key, inner]) => [key, withAxes(parts[key], inner, order)]));
  }
  const ref = asRef(written);
  const usual = "xyz".slice(0, order.length);
  const axes = [...(ref.axes ?? usual)].map((name) => usual[order.indexOf(usual.indexOf(name))]).join("");
  return { ...ref, axes: axes === usual ? undefined : axes };
}

/** The map's numbers with no more digits than the fit supports, and the map in words. */
export function roundedMap(map: Match): Affine & { slip: string; formula: string } {
  const precision = precisionAt(map.distance) / 2;
  // Where the offset cancels most of the scaled values, both need more digits.
  const scale = shortest(map.scale, (precision * Math.abs(map.scale)) / (1 + Math.abs(map.offset) / map.magnitude));
  const offset = shortest(map.offset, precision * map.magnitude);
  const slip = [map.freedom.scale && "a scale", map.freedom.offset && "an offset"].filter(Boolean).join(" and ");
  const shift = offset === 0 ? "" : ` ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}`;
  return { scale, offset, slip, formula: `u${scale === 1 ? "" : ` * ${scale}`}${shift}` };
}

/** The relative precision worth printing for a number fitted to labels this far off. */
export function precisionAt(distance: number): number {
  return Math.min(0.02, Math.max(distance / 4, 1e-8));
}
