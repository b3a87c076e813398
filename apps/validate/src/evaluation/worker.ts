import { workerData } from "node:worker_threads";
import { type Checksums, openRefs } from "@rb/field-io";
import { isBadInput } from "../bad-input.js";
import type { Range } from "../numbers.js";
import { divertConsole } from "../plugins.js";
import type { Request } from "../problem/declaration.js";
import { type Batch, QueryReader, type ReadPlan } from "../problem/reader.js";
import { type Evaluator, prepareTask, type Task } from "./task.js";

export interface WorkerSetup {
  task: Task;
  plan: ReadPlan;
  /** The arrays that this thread reads for itself. The others arrive with each order. */
  requests: Record<string, Request>;
}

export interface Order {
  range: Range;
  supplied: Batch;
}

/** An error loses its code between threads, so bad input travels as text. */
export type Reply = { results: Awaited<ReturnType<Evaluator>>; checksums: Checksums } | { refusal: string };

async function start({ task, plan, requests }: WorkerSetup) {
  divertConsole();
  const files = await openRefs(requests, { dimension: plan.shape.length as 1 | 2 | 3, shape: plan.shape });
  return { files, evaluate: await prepareTask(task, new QueryReader(plan), files.sources) };
}

let started: ReturnType<typeof start> | undefined;
let previous: Promise<unknown> = Promise.resolve();

async function fulfil({ range, supplied }: Order): Promise<Reply> {
  try {
    // Tinypool puts its own data first. Importing it here only to unwrap this would slow the start.
    started ??= start(workerData[1]);
    const { files, evaluate } = await started;
    return { results: await evaluate(range, supplied), checksums: files.checksums() };
  } catch (error) {
    if (isBadInput(error)) return { refusal: error.message };
    throw error;
  }
}

/** Orders are sent ahead, so that the thread never waits, but they share buffers and so must take turns. */
export default function takeOrder(order: Order): Promise<Reply> {
  const reply = previous.then(() => fulfil(order));
  previous = reply.catch(() => {});
  return reply;
}
