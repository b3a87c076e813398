import type { Card } from "@rb/trust-check";
import { shownPath } from "../provenance.js";
import { counted } from "../wording.js";
import type { Declaration } from "./declaration.js";
import { dimensionOf, isField, mapValues, type ProblemKeys, type Value } from "./keys.js";

const DEFAULT_SCHEME = "cell-harmonic";

const DEFAULTS = {
  grid: "unit square",
  scheme: DEFAULT_SCHEME,
  source: "1",
  reaction: "0",
  boundary: "0 on every side",
  active: "all cells",
  fixed: "none",
};

export function describeValue(value: Value): string {
  if (typeof value !== "object") return String(value);
  if (isField(value)) return `array of ${value.shape.join(" x ")} in memory`;
  const { from, ...options } = value;
  const words = Object.entries(options).map(
    ([key, option]) => `${key} ${Array.isArray(option) ? `[${option.join(", ")}]` : describeValue(option as Value)}`,
  );
  return [describeValue(from), ...words].join(", ");
}

export function schemeOf(keys: ProblemKeys): string {
  return keys.scheme ?? DEFAULT_SCHEME;
}

export function gridOf(keys: ProblemKeys): NonNullable<ProblemKeys["grid"]> {
  return keys.grid ?? { size: Array(dimensionOf(keys)).fill(1) };
}

/** The card's account of what was read and what was assumed. */
export function describeProblem(declaration: Declaration, shape: number[]): NonNullable<Card["problem"]> {
  const { file, keys, template } = declaration;
  const given: Record<string, string> = {};
  mapValues(keys, (value, name) => {
    if (name.split(".")[0] in template) given[name] = describeValue(value);
  });
  for (const { role, path } of declaration.inputs) if (role === "model") given.model ??= shownPath(path);
  const grid = gridOf(keys);
  const lengthOf = (widths: number[]) => Number(widths.reduce((sum, width) => sum + width).toPrecision(12));
  return {
    file: file && shownPath(file),
    equation: `-div(k grad u)${keys.reaction ? " + reaction u" : ""} = source`,
    shape,
    size: "size" in grid ? [...grid.size] : grid.widths.map(lengthOf),
    scheme: schemeOf(keys),
    relativeTo: `the exact solution of the ${schemeOf(keys)} scheme on this grid`,
    given,
    defaults: Object.fromEntries(
      Object.entries(DEFAULTS).filter(([key]) => keys[key as keyof ProblemKeys] === undefined),
    ),
  };
}

/** How a command that makes no card opens its summary. */
export function describeOpening(declaration: Declaration, shape: number[], count: number): string[] {
  const { scheme, defaults = {} } = describeProblem(declaration, shape);
  const read = `${counted(count, "query", "queries")} of ${shape.join(" x ")}, ${scheme} scheme`;
  const taken = Object.entries(defaults).map(([key, value]) => `${key} = ${value}`);
  return taken.length > 0 ? [read, `Defaults taken: ${taken.join("; ")}`] : [read];
}
