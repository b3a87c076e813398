import { dirname } from "node:path";
import { type Ref, refFiles } from "@rb/field-io";
import type { Problem, SideName } from "@rb/fv-operators";
import { BadInputError, within } from "../bad-input.js";
import { modelFiles } from "../model.js";
import type { ProblemOptions } from "../options.js";
import type { Input } from "../provenance.js";
import { checkKeys, parseText, readProblemFile } from "./file.js";
import { AXES, dimensionOf, keysOf, mapValues, type ProblemKeys } from "./keys.js";

/** A problem file's path, its keys, or a problem of @rb/fv-operators. With none, the options alone state the problem. */
export type ProblemInput = string | ProblemKeys | Problem | undefined;

export interface Request {
  ref: Ref;
  base: string;
  side?: 0 | 1 | 2;
  allowBoolean?: boolean;
}

/** What the problem file and the flags say together. No array has been opened yet. */
export interface Declaration {
  file?: string;
  /** As the user wrote them. */
  keys: ProblemKeys;
  /** The keys in use, with every side spelt out, and each array replaced by the name of its request. */
  template: ProblemKeys<number | string>;
  requests: Record<string, Request>;
  /** The files that will be read. */
  inputs: Input[];
  /** Every file that is named, also under a key that is not in use: none may be overwritten. */
  named: string[];
}

/** A REF on the command line is "file:key", or an object in JSON or YAML. */
export function flagValue<T>(value: T): T {
  return typeof value === "string" && /^\s*(\{.*\}|\[.*\])\s*$/s.test(value) ? (parseText(value) as T) : value;
}

function writtenKeys(problem: ProblemInput): ProblemKeys {
  if (typeof problem === "string") return readProblemFile(problem);
  return checkKeys("operator" in Object(problem) ? keysOf(problem as Problem) : (problem ?? {}));
}

export function declareProblem(problem: ProblemInput, options: ProblemOptions, unused: string[] = []): Declaration {
  const file = typeof problem === "string" ? problem : undefined;
  const written = writtenKeys(problem);
  const flags = flagKeys(options);
  const keys = { ...written, ...flags };
  const folder = dirname(file ?? ".");

  const inUse = Object.fromEntries(Object.entries(keys).filter(([key]) => !unused.includes(key)));
  const requests: Record<string, Request> = {};
  const template = mapValues(
    within(file ?? "the problem", () => complete(inUse)),
    (value, name) => {
      if (typeof value === "number") return value;
      const [key, side] = name.split(".");
      requests[name] = {
        ref: value,
        base: key in flags ? "." : folder,
        side: key === "boundary" ? (axisOf(side) as Request["side"]) : undefined,
        allowBoolean: name === "active" || name === "fixed.where",
      };
      return name;
    },
  );

  const inputs: Input[] = file === undefined ? [] : [{ role: "problem", path: file }];
  for (const [role, { ref, base }] of Object.entries(requests)) {
    inputs.push(...refFiles(ref, base).map((path) => ({ role, path })));
  }
  if (options.model !== undefined) inputs.push(...modelFiles(options.model).map((path) => ({ role: "model", path })));
  const named = [...inputs.map(({ path }) => path), ...filesIn(written, folder)];
  return { file, keys, template, requests, inputs, named };
}

/** A problem with predictions: stored ones, or else a model's, which override the file's. */
export function declarePredictions(problem: ProblemInput, options: ProblemOptions): Declaration {
  const declaration = declareProblem(problem, options, options.model === undefined ? [] : ["prediction"]);
  if (options.model === undefined && declaration.keys.prediction === undefined) {
    const remedy = 'Give "prediction" in the problem file, --prediction FILE:KEY, or --model FILE.onnx.';
    throw new BadInputError(`There is no prediction to judge. ${remedy}`);
  }
  return declaration;
}

function flagKeys(options: ProblemOptions): ProblemKeys {
  const flags: ProblemKeys = {};
  for (const key of ["k", "source", "prediction", "truth", "scheme"] as const) {
    if (options[key] === undefined) continue;
    Object.assign(
      flags,
      within(`--${key}`, () => checkKeys({ [key]: flagValue(options[key]) })),
    );
  }
  return flags;
}

function filesIn(keys: ProblemKeys, folder: string): string[] {
  const files: string[] = [];
  mapValues(keys, (value) => typeof value === "number" || files.push(...refFiles(value, folder)));
  return files;
}

function axisOf(side: string): number {
  return "xyz".indexOf(side[0]);
}

/** Refuses a problem that leaves too much to the defaults, and spells out `others`. */
function complete(keys: ProblemKeys): ProblemKeys {
  if (keys.k === undefined) throw new BadInputError('k is required. Give "k" in a problem file, or --k FILE:KEY.');
  if (!keys.boundary) return keys;
  if (keys.source === undefined) {
    throw new BadInputError('source is required once boundary is given. Write "source": 0 if there is none.');
  }
  const { others, ...given } = keys.boundary;
  const dimension = dimensionOf(keys);
  const beyond = Object.keys(given).find((side) => axisOf(side) >= dimension);
  if (beyond) {
    throw new BadInputError(`boundary has ${beyond}, but the grid is ${dimension}-D. The key grid sets the dimension.`);
  }
  const sides = AXES.slice(0, dimension).flatMap((axis): SideName[] => [`${axis}-`, `${axis}+`]);
  const missing = sides.filter((side) => !given[side]);
  if (missing.length > 0 && !others) {
    const remedy = 'Give every side, or "others", such as { "inflow": 0 } for insulated ones.';
    throw new BadInputError(`boundary lacks ${missing.join(", ")}. ${remedy}`);
  }
  return { ...keys, boundary: Object.fromEntries(sides.map((side) => [side, given[side] ?? others])) };
}
