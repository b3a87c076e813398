import { openRefs, type Source } from "@rb/field-io";
import { MAX_CELLS } from "@rb/fv-operators";
import { BadInputError, isBadInput } from "../bad-input.js";
import { fitRange, type Range, readChoice, readRange } from "../numbers.js";
import type { ProblemOptions } from "../options.js";
import type { Declaration } from "./declaration.js";
import { dimensionOf } from "./keys.js";
import { cellsOf, type Query, QueryReader, type ReadPlan, readBatch, valueIn } from "./reader.js";

export type OpenFiles = Awaited<ReturnType<typeof openRefs>>;

/** A problem's queries, with their files open. */
export interface QuerySet {
  declaration: Declaration;
  plan: ReadPlan;
  range: Range;
  files: OpenFiles;
  /** The sources that vary by query. */
  sources: Record<string, Source>;
  reader: QueryReader;
}

/** Opens the files, lends them to `use`, and closes them. */
export async function withQueries<T>(
  declaration: Declaration,
  options: ProblemOptions,
  use: (queries: QuerySet) => Promise<T>,
): Promise<T> {
  const { keys, requests, template, file } = declaration;
  const shape = keys.grid && "widths" in keys.grid ? keys.grid.widths.map((widths) => widths.length) : undefined;
  if (!shape && Object.keys(requests).length === 0) {
    throw new BadInputError("Nothing gives the grid's shape. Give an array, such as the prediction, or grid.widths.");
  }
  const asked = readRange(options.queries);
  const model = modelPlan(declaration, options);
  const dimension = keys.grid && (dimensionOf(keys) as 1 | 2 | 3);
  const files = await openRefs(requests, { dimension, shape, queries: asked });

  const plan: ReadPlan = { file, shape: files.shape, template, shared: {}, varying: {}, labels: {}, model };
  const sources: Record<string, Source> = {};
  for (const key of ["k", "source"] as const) if (options[key] !== undefined) plan.labels[key] = `--${key}`;
  let reader: QueryReader | undefined;
  try {
    if (cellsOf(files.shape) > MAX_CELLS) {
      const remedy = 'Check a coarser one, as with "stride".';
      throw new BadInputError(`A grid may have ${MAX_CELLS} cells, but this is ${files.shape.join(" x ")}. ${remedy}`);
    }
    const range = fitRange(asked, files.count);
    for (const [name, source] of Object.entries(files.sources)) {
      plan.labels[name] = source.label;
      if (source.shared) {
        plan.shared[name] = valueIn(await source.sample(0));
      } else {
        plan.varying[name] = source.shape;
        sources[name] = source;
      }
    }
    if (model) plan.labels.prediction = model.path;
    reader = new QueryReader(plan);
    return await use({ declaration, plan, range, files, sources, reader });
  } catch (error) {
    // "The file is corrupt" says more than the NaN that this has caused.
    if (isBadInput(error) && /, query \d+: /.test(error.message)) await files.verify();
    throw error;
  } finally {
    files.close();
    await reader?.close();
  }
}

function modelPlan({ keys }: Declaration, { model, modelInput, prediction }: ProblemOptions): ReadPlan["model"] {
  if (model === undefined) {
    if (modelInput !== undefined) throw new BadInputError("--model-input needs --model FILE.onnx.");
    return undefined;
  }
  if (prediction !== undefined) throw new BadInputError("Give either --model or --prediction, not both.");
  const input = readChoice(modelInput ?? "k", "--model-input", ["k", "source"]);
  if (Array.isArray(keys[input])) throw new BadInputError("--model takes one field, but k is given for each axis.");
  return { path: model, input };
}

/** Reads a few queries by number, into memory of their own. */
export async function readQueries({ sources, reader }: QuerySet, indices: number[]): Promise<Query[]> {
  const queries = new Map<number, Query>();
  // In rising order, or a compressed file would be inflated once for each.
  for (const index of indices.toSorted((a, b) => a - b)) {
    const range: Range = [index, index + 1];
    const [query] = await reader.queriesOf(await readBatch(sources, range), range);
    queries.set(index, query);
  }
  return indices.map((index) => queries.get(index) as Query);
}
