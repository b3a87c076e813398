import { type OutputSpec, type PreparedOutputs, prepareOutputs } from "@rb/energy-bound";
import type { Floats } from "@rb/field-io";
import { cellCount, type Field, isLoad, loadsOf, type Problem, type Value, volumes, withLoads } from "@rb/network";
import type { Range } from "../../numbers.js";
import type { Domain, Spec } from "../domains/domain.js";
import { fieldOf, valueIn } from "./fields.js";
import type { Batch, Plan, Query, QueryList, Rollout } from "./queries.js";
import { compileTemplate } from "./template.js";

/** A rollout's frames are read this many cells at a time. */
const CELLS_PER_READ = 1 << 17;

const NOT_OF_EQUATION = /^(prediction|truth|initial|outputs\..*)$/s;
const LEAVES_VOLUMES = /^(k|reaction|capacity|velocity|contact|network\.conductance)\b/;

/** What queries with one operator share. It may outlive a run. */
export interface Shared {
  problem?: Problem;
  volumes?: Field["data"];
  outputs?: PreparedOutputs;
}

export interface ReaderParts {
  domain: Domain;
  shared?: Shared;
  predict?(inputs: Field[]): Promise<Field[]>;
  /** The frames from `from` up to `to` of a value that is not in the batch. */
  readFrames(name: string, query: number, from: number, to: number): Promise<Floats>;
}

/** Whether queries that differ in this value need operators of their own. Any key that is no load does. */
export function shapesOperator(name: string): boolean {
  return !NOT_OF_EQUATION.test(name) && !isLoad(name);
}

function sampleAt(data: Floats, shape: number[], row: number): Value {
  const size = cellCount(shape);
  return valueIn({ shape, data: data.subarray(row * size, (row + 1) * size) });
}

/** One thread's view of the queries. */
export class QueryReader {
  readonly #plan: Plan;
  readonly #parts: ReaderParts;
  readonly #shared: Shared;
  readonly #fill: Record<"spec" | "given", ReturnType<typeof compileTemplate>>;
  readonly #varies: Record<"operator" | "loads" | "volumes" | "outputs", boolean>;
  #latest?: Problem;

  constructor(plan: Plan, parts: ReaderParts) {
    const { title, surrogate, unit, limits, time, prediction, truth, initial, outputs, ...equation } = plan.template;
    const varying = [...Object.keys(plan.varying), ...Object.keys(plan.framed)];
    const operator = varying.filter(shapesOperator);
    this.#plan = plan;
    this.#parts = parts;
    this.#shared = parts.shared ?? {};
    this.#fill = {
      spec: compileTemplate(equation, plan.shared),
      given: compileTemplate({ prediction, truth, initial, outputs }, plan.shared),
    };
    this.#varies = {
      operator: operator.length > 0,
      loads: varying.some(isLoad),
      outputs: varying.some((name) => name.startsWith("outputs.")),
      volumes: operator.some((name) => !LEAVES_VOLUMES.test(name)),
    };
  }

  /** Splits a batch into its queries without copying, and runs the model on them if there is one. */
  async queriesOf(batch: Batch, [start, end]: Range): Promise<QueryList> {
    const { shape, varying, steps, model } = this.#plan;
    const length = end - start;
    const at = (row: number): Query => {
      const lookUp = (name: string) => sampleAt(batch[name], varying[name], row);
      return steps ? this.#rolloutAt(start + row, row, batch, lookUp) : this.#query(start + row, lookUp);
    };
    if (!model || !this.#parts.predict) return { length, at };

    const inputs = Array.from({ length }, (_, row) => fieldOf((at(row).spec[model.input] ?? 1) as Value, shape));
    const predictions = await this.#parts.predict(inputs);
    return { length, at: (row) => ({ ...at(row), prediction: predictions[row] }) };
  }

  #query(index: number, lookUp: (name: string) => Value): Query {
    const { shape } = this.#plan;
    const spec = this.#fill.spec(lookUp);
    const { prediction, truth, outputs } = this.#fill.given(lookUp);
    return {
      index,
      spec,
      prediction: prediction === undefined ? undefined : fieldOf(prediction, shape),
      truth: truth === undefined ? undefined : fieldOf(truth, shape),
      problem: () => this.#problemOf(spec),
      volumes: this.#volumesOf,
      outputs: outputs && this.#prepared(outputs),
    };
  }

  #problemOf(spec: Spec): Problem {
    const create = () => this.#parts.domain.create(spec, this.#plan.shape);
    if (this.#varies.operator) return create();
    if (this.#latest && !this.#varies.loads) return this.#latest;
    this.#latest = this.#shared.problem ? withLoads(this.#shared.problem, loadsOf(spec)) : create();
    this.#shared.problem ??= this.#latest;
    return this.#latest;
  }

  /** Prepared outputs keep their adjoints for as long as the operator stays the same. */
  #prepared(outputs: NonNullable<Spec["outputs"]>): PreparedOutputs {
    if (this.#shared.outputs) return this.#shared.outputs;
    const { shape } = this.#plan;
    const specs = Object.entries(outputs).map(([name, { mean, weights, ...rest }]): [string, OutputSpec] => {
      if (mean !== undefined) return [name, { mean: fieldOf(mean, shape) }];
      return [name, weights === undefined ? (rest as OutputSpec) : { weights: fieldOf(weights, shape) }];
    });
    const prepared = prepareOutputs(Object.fromEntries(specs));
    if (!this.#varies.outputs) this.#shared.outputs = prepared;
    return prepared;
  }

  readonly #volumesOf = (problem: Problem): Field["data"] => {
    if (this.#varies.volumes) return volumes(problem).data;
    this.#shared.volumes ??= volumes(problem).data;
    return this.#shared.volumes;
  };

  #rolloutAt(index: number, row: number, batch: Batch, steady: (name: string) => Value): Query {
    const { shape, framed, template, steps = [] } = this.#plan;
    const read = async (name: string, from: number, to: number): Promise<Floats> => {
      if (!batch[name]) return this.#parts.readFrames(name, index, from, to);
      const [size, first] = [cellCount(framed[name].shape), framed[name].shared ? 0 : row * framed[name].frames];
      return batch[name].subarray((first + from) * size, (first + to) * size);
    };
    const frameOf = (lookUp: (name: string) => Value) => this.#query(index, lookUp);
    const outline = (name: string) => (name in framed ? Number.NaN : steady(name));

    const rollout: Rollout = {
      steps,
      initial: async () => {
        if (template.initial !== "first-frame") return fieldOf(this.#fill.given(outline).initial as Value, shape);
        return fieldOf(sampleAt(await read("prediction", 0, 1), framed.prediction.shape, 0), shape);
      },
      async *frames() {
        const atOnce = Math.ceil(CELLS_PER_READ / cellCount(shape));
        for (let from = 0; from < steps.length; from += atOnce) {
          const to = Math.min(from + atOnce, steps.length);
          const held: Batch = {};
          for (const [name, { frames }] of Object.entries(framed)) {
            // An array that holds the initial field too has one frame more.
            const skipped = frames - steps.length;
            held[name] = await read(name, skipped + from, skipped + to);
          }
          for (let frame = 0; frame < to - from; frame++) {
            yield frameOf((name) => (name in framed ? sampleAt(held[name], framed[name].shape, frame) : steady(name)));
          }
        }
      },
    };
    return { ...frameOf(outline), prediction: undefined, truth: undefined, rollout };
  }
}
