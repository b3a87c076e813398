import { BadInputError, suggest } from "./bad-input.js";

/** A number, or its text as typed on the command line. */
export type Numeric = number | string;

/** The finite number that `text` spells. Unlike Number(), this does not take "" for 0. */
export function decimal(text: string): number | undefined {
  const spelt = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text);
  return spelt && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function isPercentage(value: Numeric): value is string {
  return typeof value === "string" && value.trimEnd().endsWith("%");
}

function numberOf(value: Numeric): number {
  if (typeof value === "number") return value;
  if (/^inf(inity)?$/i.test(value)) return Infinity;
  if (!isPercentage(value)) return decimal(value) ?? Number.NaN;
  // Moving the point, not dividing, makes 99.9% the same double as 0.999.
  const [digits, exponent] = (decimal(value.trimEnd().slice(0, -1)) ?? Number.NaN).toExponential().split("e");
  return Number(`${digits}e${Number(exponent) - 2}`);
}

export function readNumber(value: Numeric, place: string, expected: string, accepts: (x: number) => boolean): number {
  const number = numberOf(value);
  if (Number.isNaN(number) || !accepts(number))
    throw new BadInputError(`${place} must be ${expected}, but is "${value}".`);
  return number;
}

export function readWhole(value: Numeric | undefined, place: string, least = 1): number | undefined {
  if (value === undefined) return undefined;
  return readNumber(value, place, `a whole number of ${least} or more`, (x) => Number.isInteger(x) && x >= least);
}

export function readChoice<T extends string>(value: string, place: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new BadInputError(`${place}: "${value}" is unknown. ${suggest(String(value), choices)}`);
}

/** The queries from `start` up to, but not including, `end`. */
export type Range = [start: number, end: number];

export function readRange(value: string | Range = ":"): Range {
  const text = Array.isArray(value) ? value.join(":") : value;
  const [, from, to] = /^(\d*):(\d*)$/.exec(text) ?? [];
  const range: Range = [Number(from), Number(to || Number.MAX_SAFE_INTEGER)];
  if (range[0] < range[1]) return range;
  throw new BadInputError(`--queries must be A:B with A below B, such as 0:500 or 500:, but is "${text}".`);
}

/** Closes an open end. A stated end past the data is refused: the card would cover less than was asked for. */
export function fitRange([start, end]: Range, count: number): Range {
  const last = end === Number.MAX_SAFE_INTEGER ? count : end;
  if (start < last && last <= count) return [start, last];
  throw new BadInputError(`--queries reaches past the data, whose ${count} queries are 0:${count}.`);
}
