import type { Source } from "@rb/field-io";
import type { Field } from "@rb/fv-operators";
import type { Range } from "../numbers.js";
import { type Batch, type QueryReader, readBatch } from "../problem/reader.js";
import { type Bounds, type BoundsTask, prepareBounds } from "./bounds.js";
import { type Score, type ScoresTask, scoreOf } from "./scores.js";

/** What to compute for each query, as plain data. */
export type Task = BoundsTask | ScoresTask;

export type ResultOf<T extends Task> = T extends BoundsTask ? Bounds : Score;

/** Evaluates a range of queries, reading whatever is not `supplied`. One call must end before the next begins. */
export type Evaluator = (range: Range, supplied?: Batch) => Promise<(Bounds | Score)[]>;

export async function prepareTask(
  task: Task,
  reader: QueryReader,
  sources: Record<string, Source>,
): Promise<Evaluator> {
  const evaluate = task.kind === "bounds" ? await prepareBounds(task) : scoreOf;
  const buffers = new Map<string, ArrayBufferLike>();
  return async (range, supplied) => {
    const batch = { ...(await readBatch(sources, range, buffers)), ...supplied };
    return (await reader.queriesOf(batch, range)).map((query) => {
      const { index, truth } = query;
      const prediction = query.prediction as Field;
      return reader.about(index, () => evaluate({ index, problem: reader.problemOf(query), prediction, truth }));
    });
  };
}
