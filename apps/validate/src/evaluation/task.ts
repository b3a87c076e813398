import { domainOf } from "../engine/domains/index.js";
import type { Batch, Plan } from "../engine/queries/queries.js";
import type { QueryReader } from "../engine/queries/reader.js";
import { prepareTask, type ResultOf, type Task } from "../engine/tasks/task.js";
import { type FrameStreams, frameSinksOf } from "../fields/streams.js";
import type { Range } from "../numbers.js";
import { loadPlugins, type PluginSource } from "../plugins.js";
import { readBatch, type Sources, withoutFrames } from "../problem/batches.js";
import { openPart, type Split } from "../problem/parts.js";

/** What every thread is to do, as plain data unless a plug-in is an object. */
export interface Job {
  task: Task & { streams?: FrameStreams };
  plan: Plan;
  plugins: PluginSource[];
}

/** Evaluates a range of queries, reading whatever is not `supplied`. One call must end before the next begins. */
export type Evaluator = (range: Range, supplied?: Batch) => Promise<ResultOf<Task>>;

export async function prepareJob(
  { task, plan, plugins }: Job,
  reader: QueryReader,
  sources: Sources,
): Promise<Evaluator> {
  const evaluate = await prepareTask(
    task,
    plan,
    await domainOf(plan.template),
    await loadPlugins(plugins),
    frameSinksOf(task.streams),
  );
  const batched = withoutFrames(sources);
  const buffers = new Map<string, ArrayBuffer>();
  return async (range, supplied) => {
    const batch = { ...(await readBatch(batched, range, buffers)), ...supplied };
    return evaluate(await reader.queriesOf(batch, range));
  };
}

/** For queries that each have their own domain, one at a time. */
export function partEvaluator(split: Split, job: Job): Evaluator {
  return async (range) => {
    const { plan, reader, sources, files, close } = await openPart(split, range[0]);
    try {
      const evaluate = await prepareJob({ ...job, plan }, reader, sources);
      const result = await evaluate(range);
      await files.verify();
      return result;
    } finally {
      await close();
    }
  };
}
