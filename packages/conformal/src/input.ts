export type Numbers = ArrayLike<number>;

/** Input that the caller can mend. */
export class ConformalInputError extends Error {
  override readonly name = "ConformalInputError";
  readonly code = "RB_BAD_INPUT";
}

export function refuse(name: string, expected: string, found: unknown): never {
  const quoted = typeof found === "string" || typeof found === "object";
  const shown = found === undefined ? "missing" : quoted ? JSON.stringify(found).slice(0, 60) : String(found);
  throw new ConformalInputError(`${name} must be ${expected}, but is ${shown}`);
}

export function probability(name: string, value: unknown): number {
  if (typeof value === "number" && value > 0 && value < 1) return value;
  return refuse(name, "a number strictly between 0 and 1 (write 10% as 0.1)", value);
}

export function wholeNumber(name: string, value: unknown, least: number, most = 2 ** 32): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  return refuse(name, `a whole number from ${least} to ${most}`, value);
}

/** A residual, error or score: zero, positive or Infinity. */
export function magnitude(name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0) return value;
  return refuse(name, "a number that is not negative (a norm or an absolute value)", value);
}

export function finiteMagnitude(name: string, value: unknown): number {
  return value === Infinity ? refuse(name, "finite", value) : magnitude(name, value);
}

/** Checks a list, of `count` entries when that is given. */
export function list<T>(name: string, values: ArrayLike<T>, count?: number): ArrayLike<T> {
  if (!Array.isArray(values) && !ArrayBuffer.isView(values)) refuse(name, "an array or a typed array", values);
  if (count !== undefined && values.length !== count) {
    throw new ConformalInputError(`${name} has ${values.length} entries for ${count} queries: give one for each query`);
  }
  return values;
}

/** The checked values as doubles. A Float64Array is not copied, so the result must not be changed. */
export function magnitudes(name: string, values: Numbers, count?: number): Float64Array {
  list(name, values, count);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(typeof value === "number" && value >= 0)) magnitude(`${name}[${i}]`, value);
  }
  return values instanceof Float64Array ? values : new Float64Array(values);
}

export function finiteMagnitudes(name: string, values: Numbers, count?: number): Float64Array {
  const checked = magnitudes(name, values, count);
  const infinite = checked.indexOf(Infinity);
  return infinite < 0 ? checked : refuse(`${name}[${infinite}]`, "finite", Infinity);
}

/** Checks an object's keys: a misspelt one would silently leave a default in force. */
export function record(name: string, value: unknown, keys?: readonly string[]): Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse(name, "an object", value);
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (keys && unknown !== undefined) {
    throw new ConformalInputError(`unknown key ${JSON.stringify(unknown)} in ${name}; the keys are ${keys.join(", ")}`);
  }
  return value as Record<string, unknown>;
}

export function groupName(group: unknown, index?: number): string {
  if (typeof group === "string" || (typeof group === "number" && !Number.isNaN(group))) return String(group);
  return refuse(index === undefined ? "group" : `groups[${index}]`, "a string or a number", group);
}
