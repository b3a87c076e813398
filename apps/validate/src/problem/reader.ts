import type { Floats, Source } from "@rb/field-io";
import { createProblem, type Field, type Problem, type ProblemSpec, type Value, withLoads } from "@rb/fv-operators";
import { BadInputError, isBadInput } from "../bad-input.js";
import { loadModel, type Model } from "../model.js";
import type { Range } from "../numbers.js";
import { mapValues, type ProblemKeys } from "./keys.js";

/** All that a thread needs to turn stored samples into queries. Plain data, so that it can be posted. */
export interface ReadPlan {
  file?: string;
  shape: number[];
  template: ProblemKeys<number | string>;
  /** The values that serve every query. */
  shared: Record<string, Value>;
  /** The shape of one sample of each value that varies by query. */
  varying: Record<string, number[]>;
  /** Where each value comes from, for messages. */
  labels: Record<string, string>;
  model?: { path: string; input: "k" | "source" };
}

export interface Query {
  index: number;
  spec: ProblemSpec;
  prediction?: Field;
  truth?: Field;
}

/** The samples of consecutive queries, end to end, by the value's name. */
export type Batch = Record<string, Floats>;

/** The values that the network is built from. The others are loads, which can be swapped cheaply. */
const SHAPES_NETWORK = /^(k(\..)?|reaction|active|fixed\.where|boundary\..+\.h)$/;
const NOT_OF_PROBLEM = ["prediction", "truth"];

export function cellsOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function valueIn(sample: Field): Value {
  return sample.shape.length === 0 ? sample.data[0] : sample;
}

export function fieldOf(value: Value, shape: number[]): Field {
  return typeof value === "number" ? { shape, data: new Float64Array(cellsOf(shape)).fill(value) } : value;
}

/** Reads every source at once. With `buffers`, the batch lives in them, until they are used again. */
export async function readBatch(
  sources: Record<string, Source>,
  [start, end]: Range,
  buffers?: Map<string, ArrayBufferLike>,
): Promise<Batch> {
  const reads = Object.entries(sources).map(async ([name, source]) => {
    const samples = await source.read(start, end, { into: buffers?.get(name) });
    buffers?.set(name, samples.buffer);
    return [name, samples];
  });
  return Object.fromEntries(await Promise.all(reads));
}

/** One thread's view of the queries. */
export class QueryReader {
  readonly #plan: ReadPlan;
  readonly #networkVaries: boolean;
  readonly #problemVaries: boolean;
  #model?: Promise<Model>;
  #first?: Problem;

  constructor(plan: ReadPlan) {
    const varying = Object.keys(plan.varying);
    this.#plan = plan;
    this.#networkVaries = varying.some((name) => SHAPES_NETWORK.test(name));
    this.#problemVaries = varying.some((name) => !NOT_OF_PROBLEM.includes(name));
  }

  /** Splits a batch into its queries without copying, and runs the model on them if there is one. */
  async queriesOf(batch: Batch, [start, end]: Range): Promise<Query[]> {
    const { template, shape, shared, varying, model } = this.#plan;
    const queries = Array.from({ length: end - start }, (_, row): Query => {
      const {
        prediction,
        truth,
        limits: _limits,
        ...spec
      } = mapValues(template, (name): Value => {
        if (typeof name === "number") return name;
        if (name in shared) return shared[name];
        const size = cellsOf(varying[name]);
        return valueIn({ shape: varying[name], data: batch[name].subarray(row * size, (row + 1) * size) });
      });
      return {
        index: start + row,
        spec: { ...spec, shape } as ProblemSpec,
        prediction: prediction === undefined ? undefined : fieldOf(prediction, shape),
        truth: truth === undefined ? undefined : fieldOf(truth, shape),
      };
    });
    if (!model) return queries;

    this.#model ??= loadModel(model.path);
    const inputs = queries.map(({ spec }) => fieldOf((spec[model.input] ?? 1) as Value, shape));
    const predictions = await (await this.#model).predict(inputs);
    return queries.map((query, row) => ({ ...query, prediction: predictions[row] }));
  }

  /** Builds the network only once when the queries share it. */
  problemOf({ spec }: Query): Problem {
    if (this.#networkVaries) return createProblem(spec);
    if (!this.#first) this.#first = createProblem(spec);
    if (!this.#problemVaries) return this.#first;
    return withLoads(this.#first, { source: spec.source, boundary: spec.boundary, fixedValue: spec.fixed?.value });
  }

  /** Runs `action`, and names the file and the query in any bad input that it finds. */
  about<T>(index: number, action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw isBadInput(error) ? this.located(error, index) : error;
    }
  }

  located({ message, field }: Error & { field?: string }, index?: number): BadInputError {
    const { labels, varying, file, model } = this.#plan;
    const names = Object.keys(labels).filter((name) => name === field || name.startsWith(`${field}.`));
    const files = names.length > 0 ? [...new Set(names.map((name) => labels[name]))].join(", ") : file;
    // A fault that no one array is to blame for belongs to a query only when masks differ between queries.
    const suspects = names.length > 0 ? names : ["active", "fixed.where"];
    const varies = suspects.some((name) => name in varying || (model && name === "prediction"));
    const place = [files, varies && index !== undefined && `query ${index}`].filter(Boolean).join(", ");
    return new BadInputError(place ? `${place}: ${message}` : message);
  }

  async close(): Promise<void> {
    // A model that failed to load has been reported already.
    await this.#model?.then(
      (model) => model.release(),
      () => {},
    );
  }
}
