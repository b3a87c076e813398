import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Floats } from "../field.js";
import { excerpt, FileError } from "../file-error.js";

/** An array in memory, in C order, which may stand wherever "file:key" does. */
export interface ArrayRef {
  shape: readonly number[];
  data: Floats;
}

/** The options are applied in the order in which they stand here. */
export interface RefOptions {
  /** "file" or "file:key". */
  from: string | ArrayRef;
  /** Take this index of the last axis. */
  channel?: number;
  /** Give flat samples this shape, in C order. */
  shape?: readonly number[];
  /** The stored order of the grid's axes, such as "yx". */
  axes?: string;
  /** Keep every n-th point along each grid axis. */
  stride?: number;
  /** The two values that false and true, or 0 and 1, stand for. */
  levels?: readonly number[];
  /** physical = stored * scale + offset. */
  scale?: number | Ref;
  offset?: number | Ref;
}

export type Ref = string | ArrayRef | RefOptions;

/** A REF whose options are valid, with its name in messages. */
export interface CheckedRef extends RefOptions {
  label: string;
}

type Rule = [holds: (value: unknown) => boolean, expected: string];

const isPositiveInteger = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) > 0;
const VALUE: Rule = [(value) => typeof value !== "number" || Number.isFinite(value), "a finite number or a REF"];
const RULES = new Map<string, Rule>([
  ["channel", [Number.isSafeInteger, "a whole number"]],
  ["shape", [(value) => Array.isArray(value) && value.every(isPositiveInteger), "a list of positive whole numbers"]],
  ["axes", [(value) => typeof value === "string", 'the names of the axes, such as "yx"']],
  ["stride", [isPositiveInteger, "a positive whole number"]],
  ["levels", [(value) => Array.isArray(value) && value.length === 2 && value.every(Number.isFinite), "two numbers"]],
  ["scale", VALUE],
  ["offset", VALUE],
]);

const isArrayRef = (value: unknown): value is ArrayRef =>
  typeof value === "object" && value !== null && "data" in value;

export function checkedRef(ref: Ref, nameInMemory = "The array"): CheckedRef {
  const { from, ...options }: RefOptions = typeof ref === "string" || isArrayRef(ref) ? { from: ref } : { ...ref };
  if (!isArrayRef(from) && (typeof from !== "string" || from === "")) {
    const kinds = '"file", "file:key", an object with "from", or { shape, data } in memory';
    throw new FileError(`A REF is ${kinds}, not ${excerpt(String(JSON.stringify(ref)))}.`);
  }
  const label = typeof from === "string" ? from : nameInMemory;
  for (const [name, value] of Object.entries(options)) {
    const rule = RULES.get(name);
    if (!rule) throw new FileError(`${label}: "${name}" is none of from, ${[...RULES.keys()].join(", ")}.`);
    if (value !== undefined && !rule[0](value)) {
      throw new FileError(`${label}: "${name}" must be ${rule[1]}, not ${JSON.stringify(value)}.`);
    }
  }
  return { ...options, from, label };
}

export interface Location {
  path: string;
  /** The file's name as the user wrote it. */
  name: string;
  key?: string;
}

/** Both a file's name and a key may hold colons, so the file is the longest start of the text that exists. */
export function locate(from: string, base = "."): Location {
  const cutAt = (end: number): Location => {
    const name = from.slice(0, end);
    return { path: resolve(base, name), name, key: from.slice(end + 1) || undefined };
  };
  for (let end = from.length; end > 0; end = from.lastIndexOf(":", end - 1)) {
    if (existsSync(cutAt(end).path)) return cutAt(end);
  }
  return cutAt(/^.*\.\w+(?=:)/.exec(from)?.[0].length ?? from.length);
}

/** The absolute paths of the files that a REF reads, those of its scale and offset too. */
export function refFiles(ref: Ref, base?: string): string[] {
  const { from, scale, offset } = checkedRef(ref);
  const nested = [scale, offset].flatMap((value) =>
    value === undefined || typeof value === "number" ? [] : refFiles(value, base),
  );
  return [...new Set(typeof from === "string" ? [locate(from, base).path, ...nested] : nested)];
}
