import { filesMatching, type Ref, refFiles, resolvePath } from "@rb/field-io";
import { BadInputError, within } from "../bad-input.js";
import type { Domain } from "../engine/domains/domain.js";
import { domainOf } from "../engine/domains/index.js";
import { isStructure, mapValues, type Path, type ProblemKeys, type Value } from "../engine/queries/keys.js";
import type { Plan } from "../engine/queries/queries.js";
import { requireTime } from "../engine/queries/time.js";
import { modelFiles } from "../model/files.js";
import { readChoice } from "../numbers.js";
import type { ProblemOptions } from "../options.js";
import { type ArrayInput, type Input, pathsIn } from "../provenance.js";
import { arraysIn } from "./in-memory.js";
import { pathFrom } from "./paths.js";
import type { Statement } from "./statement.js";
import { isStructureFile } from "./structures.js";

export interface Reference {
  ref: Ref;
  base: string;
  path: Path;
}

/** What the problem file and the flags say together. No array has been opened yet. */
export interface Declaration {
  file?: string;
  domain: Domain;
  /** As the user wrote them. */
  keys: ProblemKeys;
  /** The keys in use, with every side spelt out, and each reference replaced by its name. */
  template: ProblemKeys<number | string>;
  references: Record<string, Reference>;
  /** The keys that flags gave. */
  flagged: string[];
  model?: Plan["model"];
  /** The files and arrays that will be read. */
  inputs: (Input | ArrayInput)[];
  /** Every file that is named, also under a key that is not in use: none may be overwritten. */
  named: string[];
}

function filesOf({ ref, base, path }: Reference): string[] {
  if (!isStructureFile(path) || typeof ref !== "string") return refFiles(ref, base);
  const matches = filesMatching(ref, base);
  return (matches.length > 0 ? matches : [ref]).map((match) => resolvePath(base, match));
}

/** `unused` are the keys whose arrays the command has no use for. */
export async function declareProblem({ file, layers }: Statement, unused: string[] = []): Promise<Declaration> {
  const keys: ProblemKeys = Object.assign({}, ...layers.map((layer) => layer.keys));
  const inUse = Object.fromEntries(Object.entries(keys).filter(([key]) => !unused.includes(key))) as ProblemKeys;
  const domain = await domainOf(keys);
  const complete = within(file ?? "the problem", () => domain.complete(requireTime(inUse)));

  const references: Record<string, Reference> = {};
  const template = mapValues(complete, (value: Value, name, path) => {
    if (typeof value === "number") return value;
    references[name] = { ref: value, base: layers.findLast((layer) => path[0] in layer.keys)?.base ?? ".", path };
    return name;
  });

  const inputs: Declaration["inputs"] = [];
  for (const [role, reference] of Object.entries(references)) {
    inputs.push(...filesOf(reference).map((path) => ({ role, path })), ...arraysIn(reference.ref, role));
  }
  for (const [role, value] of Object.entries({ mesh: keys.mesh, "system.matrix": keys.system?.matrix })) {
    if (isStructure(value)) inputs.push(...arraysIn(value, role));
  }
  const named = [file ?? [], pathsIn(inputs)].flat();
  for (const { keys: given, base } of layers) {
    mapValues(given, (ref: Value, _, path) => {
      const isRead = path[0] in inUse && given[path[0] as "k"] === keys[path[0] as "k"];
      if (typeof ref !== "number" && !isRead) named.push(...filesOf({ ref, base, path }));
    });
  }
  const flagged = layers.slice(1).flatMap((layer) => Object.keys(layer.keys));
  return { file, domain, keys, template, references, flagged, inputs, named };
}

/** A problem with predictions: stored ones, or else a model's, which override the file's. */
export async function declarePredictions(statement: Statement, options: ProblemOptions): Promise<Declaration> {
  const declaration = await declareProblem(statement, options.model === undefined ? [] : ["prediction"]);
  if (options.model !== undefined) return withModel(declaration, options.model, options);
  if (options.modelInput !== undefined) throw new BadInputError("--model-input needs --model FILE.onnx.");
  if (declaration.keys.prediction === undefined) {
    const remedy = 'Give "prediction" in the problem file, --prediction FILE:KEY, or --model FILE.onnx.';
    throw new BadInputError(`There is no prediction to judge. ${remedy}`);
  }
  return declaration;
}

function withModel(declaration: Declaration, model: string, { modelInput, base }: ProblemOptions): Declaration {
  const { keys, domain, flagged, inputs, named } = declaration;
  if (flagged.includes("prediction")) throw new BadInputError("Give either --model or --prediction, not both.");
  if (keys.time || domain.name !== "grid") {
    const remedy = "Run the model yourself and give its prediction, from a file or through the Python package.";
    throw new BadInputError(`--model maps one field on a grid to one steady field. ${remedy}`);
  }
  const input = readChoice(modelInput ?? "k", "--model-input", ["k", "source"]);
  if (Array.isArray(keys[input])) throw new BadInputError("--model takes one field, but k is given for each axis.");
  const path = pathFrom(base, model);
  const files = modelFiles(path);
  return {
    ...declaration,
    model: { path, input },
    inputs: [...inputs, ...files.map((file) => ({ role: "model", path: file }))],
    named: [...named, ...files],
  };
}
