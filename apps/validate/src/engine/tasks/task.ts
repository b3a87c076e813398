import type { Plugin } from "@rb/trust-check";
import type { Domain } from "../domains/domain.js";
import { blamed } from "../queries/blame.js";
import type { Plan, QueryList } from "../queries/queries.js";
import { type Bounds, type BoundsTask, boundsCollector, type FrameSinks } from "./bounds.js";
import { regimeOf } from "./regimes.js";
import type { Sample } from "./sample.js";
import { type Scores, type ScoresTask, scoresCollector } from "./scores.js";

/** What to compute for each query, as plain data. */
export type Task = BoundsTask | ScoresTask;

export type ResultOf<T extends Task> = T extends BoundsTask ? Bounds : Scores;

/** Evaluates every query. `accept` gets the results of each batch, in any order, and the row at which it starts. */
export type Evaluate = <T extends Task>(task: T, accept: (result: ResultOf<T>, row: number) => void) => Promise<void>;

/** The function that evaluates a batch of queries on this thread. */
export async function prepareTask(
  task: Task,
  plan: Plan,
  domain: Domain,
  plugins: Plugin<Sample>[],
  frameSinks: FrameSinks,
): Promise<(queries: QueryList) => Promise<Bounds | Scores>> {
  const regime = await regimeOf(plan);
  const collect =
    task.kind === "bounds"
      ? boundsCollector(task, regime.bounder({ task, plan, domain, plugins, frameSinks }))
      : scoresCollector(regime.score);
  return async (queries) => {
    const collector = collect(queries.length);
    for (let row = 0; row < queries.length; row++) {
      const query = queries.at(row);
      try {
        const reading = collector.add(query, row);
        if (reading) await reading;
      } catch (error) {
        throw blamed(plan, error, query.index);
      }
    }
    return collector.result();
  };
}
