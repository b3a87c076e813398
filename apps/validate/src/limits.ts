import { MEASURES, type Measure } from "@rb/energy-bound";
import { BadInputError } from "./bad-input.js";
import { isPercentage, type Numeric, readChoice, readNumber } from "./numbers.js";
import type { CheckOptions } from "./options.js";
import { checkKeys } from "./problem/file.js";

const RELATIVE = ["relative-l2", "flow-balance", "label-error"];
const ABSOLUTE = ["l2", "energy", "max", "peak", "maximum-principle"];

/** What the user asks of the predictions. */
export interface Demands {
  /** "error" stands for the unit of the user's own errors. */
  measure: Measure | "error";
  limits: Record<string, number>;
  /** A limit rests on the default measure, which is harmless only while no wall has an offset. */
  unnamedLimit: boolean;
  passRate: number;
}

/** `names` are the limits that some check will test; `written` are the problem file's, which the options override. */
export function readDemands(options: CheckOptions, names: string[], written: Record<string, Numeric> = {}): Demands {
  const fallback = options.residuals === undefined ? "relative-l2" : "error";
  const measure = options.measure === undefined ? fallback : readChoice(options.measure, "--measure", MEASURES);
  const read = (place: string, name: string, value: Numeric) => readLimit(readChoice(name, place, names), value);

  const limits: Record<string, number> = {};
  for (const [name, value] of Object.entries({ ...written, ...checkKeys({ limits: options.limits }).limits })) {
    limits[name] = read("limits", name, value);
  }
  const typed: Record<string, number> = {};
  let unnamedLimit = false;
  for (const limit of options.limit === undefined ? [] : [options.limit].flat()) {
    const [, named, value = limit] = /^\s*([^=]*?)\s*=(.*)$/s.exec(String(limit)) ?? [];
    const name = named ?? measure;
    // Two limits on one measure both hold exactly when the stricter does.
    typed[name] = Math.min(read("--limit", name, value), typed[name] ?? Infinity);
    unnamedLimit ||= named === undefined && options.measure === undefined;
  }

  const share = "above 0 and at most 1, such as 0.95 or 95%";
  const passRate = readNumber(options.passRate ?? 1, "--pass-rate", share, (p) => p > 0 && p <= 1);
  return { measure, limits: { ...limits, ...typed }, unnamedLimit, passRate };
}

function readLimit(name: string, value: Numeric): number {
  const place = `The limit on ${name}`;
  const limit = readNumber(value, place, "a finite number, such as 0.05", Number.isFinite);
  if (ABSOLUTE.includes(name) && isPercentage(value)) {
    throw new BadInputError(`${place} is ${value}, but ${name} is absolute. Give it in the units of your data.`);
  }
  if (RELATIVE.includes(name) && limit >= 1) {
    const remedy = "Write 5% or 0.05, or name an absolute measure, as in --limit max=1.";
    throw new BadInputError(`${place} is ${value}, but a relative limit must be below 1 (100%). ${remedy}`);
  }
  if (limit < 0 && name !== "peak" && [...RELATIVE, ...ABSOLUTE, "error"].includes(name)) {
    throw new BadInputError(`${place} is ${value}, but ${name} is never negative.`);
  }
  return limit;
}

/** A flat 300 K is within 2 % of most chips, so there a relative limit must be asked for by name. */
export function refuseUnnamedLimit({ unnamedLimit }: Demands, offset: number): void {
  if (!unnamedLimit || offset === 0) return;
  throw new BadInputError(
    `wall, ambient or fixed values reach ${offset}, which makes any relative error look small, so a limit must name ` +
      "its measure. Write --limit max=X in the units of u, or --limit relative-l2=X if you mean that.",
  );
}
