import { availableParallelism, totalmem } from "node:os";
import { cellCount } from "@rb/network";
import type { Job } from "./task.js";

/** Work is counted in cells. Each query costs about this many beyond its own. */
const CELLS_PER_QUERY = 500;
/** A few milliseconds of work: enough to hide a message, and little enough to share out evenly. */
const CELLS_PER_BATCH = 1 << 17;
/** Twice what a thread does in the time that another takes to start. */
const CELLS_PER_WORKER = 2_500_000;
/** A new thread's JavaScript is slow until V8 has compiled it again, which adds this much to each of its first queries. */
const COLD = { cells: 2000, queries: 10_000 };
/** A small neural operator takes this many times as long as the bound. */
const MODEL_COST = 20;
/** So does reading and assembling a query's own mesh. */
const OWN_DOMAIN_COST = 50;
/** A step of implicit Euler costs about one steady query, and a frame with no error in time this many. */
const EXACT_FRAME_COST = 8;
/** A thread's share of memory, in 3-D and at high contrast. */
const BYTES_PER_CELL = 400;
const BYTES_PER_THREAD = 100e6;

export interface Schedule {
  batchSize: number;
  workers: number;
}

function costInTime({ steps, template: { time } }: Job["plan"]): number {
  if (!steps || !time) return 1;
  return steps.length * (time.scheme === "exact" ? EXACT_FRAME_COST : (time.substeps ?? 1));
}

/** The batch size does not depend on `threads`, so that a model sees the same batches on any number of them. */
export function planSchedule(
  { plan, task, plugins }: Job,
  count: number,
  threads = availableParallelism(),
  opened: "together" | "alone" = "together",
): Schedule {
  const refinement = (task.kind === "bounds" && task.continuum) || 0;
  const cells = cellCount(plan.shape) * (1 + refinement ** plan.shape.length);
  const bounding = (cells + CELLS_PER_QUERY) * (plan.model ? MODEL_COST : 1) * costInTime(plan);
  const cost = opened === "alone" ? Math.max(bounding + OWN_DOMAIN_COST * cells, CELLS_PER_BATCH) : bounding;
  const batchSize = Math.ceil(CELLS_PER_BATCH / cost);

  const start = CELLS_PER_WORKER + COLD.cells * Math.min(count * costInTime(plan), COLD.queries);
  const worthwhile = Math.floor((count * cost) / start);
  if (worthwhile === 0) return { batchSize, workers: 0 };
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const fitting = Math.floor(memory / 2 / (cells * BYTES_PER_CELL + BYTES_PER_THREAD));
  const portable = plugins.every((plugin) => typeof plugin === "string");
  const workers = Math.min(threads - 1, fitting - 1, Math.ceil(count / batchSize) - 1, worthwhile);
  return { batchSize, workers: portable ? Math.max(workers, 0) : 0 };
}
