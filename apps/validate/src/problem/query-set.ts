import { type GridOptions, type OpenRefs, openRefs, type RefRequest } from "@rb/field-io";
import { MAX_CELLS } from "@rb/fv-operators";
import { cellCount } from "@rb/network";
import { BadInputError, isBadInput } from "../bad-input.js";
import { valueIn } from "../engine/queries/fields.js";
import { isMask, mapValues } from "../engine/queries/keys.js";
import type { Plan, Queries, Query } from "../engine/queries/queries.js";
import type { QueryReader, Shared } from "../engine/queries/reader.js";
import { refuseFramesAsQueries, stepsOf } from "../engine/queries/time.js";
import { fitRange, type Range, readRange } from "../numbers.js";
import { shownPath } from "../provenance.js";
import { openReader, readBatch, type Sources, withoutFrames } from "./batches.js";
import type { Declaration } from "./declaration.js";
import { isStructureFile, readStructure } from "./structures.js";

/** A problem's queries, with their files open. */
export interface QuerySet extends Queries {
  files: OpenRefs;
  /** The sources that vary by query or by frame, and how another thread opens them. */
  sources: Sources;
  requests: Record<string, RefRequest>;
  layout: GridOptions;
  reader: QueryReader;
  close(): Promise<void>;
}

export interface Opening {
  queries?: string | Range;
  /** This is one query of several, whose own matches of each `*` have been put in. */
  part?: { index: number; count: number };
  /** The values that may be boolean, beside masks. */
  boolean?: string[];
  /** What earlier runs on this operator have left. */
  shared?(plan: Plan): Shared | undefined;
}

/** The template with the matrix or the mesh in the place of its file's name. */
async function withStructures({ template, references }: Declaration): Promise<Plan["template"]> {
  const [name, file] = Object.entries(references).find(([, { path }]) => isStructureFile(path)) ?? [];
  if (!name || !file) return template;
  const structure = await readStructure(name, file.ref, file.base);
  return mapValues(template, (value) => (value === name ? (structure as never) : value));
}

function requestsOf(
  { domain, references }: Declaration,
  template: Plan["template"],
  boolean: string[] = [],
): Record<string, RefRequest> {
  const arrays = Object.entries(references).filter(([, { path }]) => !isStructureFile(path));
  return Object.fromEntries(
    arrays.map(([name, { ref, base, path }]) => {
      const frames = template.time !== undefined && (name === "prediction" || name === "truth");
      return [
        name,
        { ref, base, frames, allowBoolean: isMask(path) || boolean.includes(name), ...domain.sampleOf(path, template) },
      ];
    }),
  );
}

async function planOf(declaration: Declaration, template: Plan["template"], files: OpenRefs): Promise<Plan> {
  const { file, model, flagged, references } = declaration;
  const { shape, lengths } = files;
  if (cellCount(shape) > MAX_CELLS) {
    const remedy = 'Check a coarser one, as with "stride".';
    throw new BadInputError(`A grid may have ${MAX_CELLS} cells, but this is ${shape.join(" x ")}. ${remedy}`);
  }
  const shown = { file: file && shownPath(file), model: model && shownPath(model.path) };
  const values = { shared: {}, varying: {}, framed: {}, labels: {}, orders: {} };
  const queryAxes = files.sources.prediction?.queryAxes ?? [];
  const plan: Plan = { shape, queryAxes, lengths: { ...lengths }, template, ...values, file, shown, model };
  for (const key of ["k", "source"]) if (flagged.includes(key)) plan.labels[key] = `--${key}`;
  for (const [name, { ref, path }] of Object.entries(references)) {
    if (isStructureFile(path)) plan.labels[name] = ref as string;
  }
  for (const [name, source] of Object.entries(files.sources)) {
    const { frames, shared } = source;
    plan.labels[name] = source.label;
    plan.orders[name] = source.order;
    if (frames !== undefined) plan.framed[name] = { shape: source.shape, frames, shared, order: source.framedOrder };
    else if (shared) plan.shared[name] = valueIn(await source.sample(0));
    else plan.varying[name] = source.shape;
  }
  if (model) plan.labels.prediction = model.path;
  return { ...plan, steps: stepsOf(plan) };
}

export async function openQueries(declaration: Declaration, options: Opening): Promise<QuerySet> {
  const { domain, keys, model } = declaration;
  const { part } = options;
  const asked: Range = part ? [part.index, part.index + 1] : readRange(options.queries);
  const template = await withStructures(declaration);
  const requests = requestsOf(declaration, template, options.boolean);
  const known = domain.layout(template);
  if (!known.shape && Object.keys(requests).length === 0) {
    throw new BadInputError("Nothing gives the grid's shape. Give an array, such as the prediction, or grid.widths.");
  }
  const files = await openRefs(requests, { ...known, model: model?.path, queries: asked });
  try {
    if (part && files.count !== 1 && files.count !== part.count) {
      const [name, { label }] = Object.entries(files.sources).filter(([, { shared }]) => !shared)[0];
      const counts = `${name} (${label}) has ${files.count} queries, but ${part.count} files or arrays match the *`;
      throw new BadInputError(`${counts}. It needs that many, or just one.`);
    }
    const range = part ? asked : fitRange(asked, files.count);
    const plan = await planOf(declaration, template, files);
    if (!part) refuseFramesAsQueries(plan, files.count);
    const sources = Object.fromEntries(Object.entries(files.sources).filter(([name]) => !(name in plan.shared)));
    const { reader, close: release } = await openReader(plan, sources, options.shared?.(plan));
    const layout = { ...known, dimension: plan.shape.length, shape: plan.shape, lengths: plan.lengths };
    const read = (indices: number[]) => readQueries(reader, sources, indices);
    const close = () => {
      files.close();
      return release();
    };
    return { domain, keys, plan, range, read, files, sources, requests, layout, reader, close };
  } catch (error) {
    files.close();
    throw error;
  }
}

/** Opens the files, lends them to `use`, and closes them. */
export async function withQueries<T>(
  declaration: Declaration,
  options: Opening,
  use: (queries: QuerySet) => Promise<T>,
): Promise<T> {
  const set = await openQueries(declaration, options);
  try {
    return await use(set);
  } catch (error) {
    // "The file is corrupt" says more than the NaN that this has caused.
    if (isBadInput(error) && /, query \d+: /.test(error.message)) await set.files.verify();
    throw error;
  } finally {
    await set.close();
  }
}

async function readQueries(reader: QueryReader, sources: Sources, indices: number[]): Promise<Query[]> {
  const queries = new Map<number, Query>();
  // In rising order, or a compressed file would be inflated once for each.
  for (const index of indices.toSorted((a, b) => a - b)) {
    const range: Range = [index, index + 1];
    const batch = await readBatch(withoutFrames(sources), range);
    queries.set(index, (await reader.queriesOf(batch, range)).at(0));
  }
  return indices.map((index) => queries.get(index) as Query);
}
