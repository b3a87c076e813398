import type { Checksums } from "@rb/field-io";
import { BadInputError } from "../bad-input.js";
import type { QuerySet } from "../problem/query-set.js";
import { readBatch } from "../problem/reader.js";
import type { Evaluator, Task } from "./task.js";
import type { Order, Reply, WorkerSetup } from "./worker.js";

export interface Pool {
  evaluate: Evaluator;
  /** The checksums of the bytes that the workers have read. */
  checksums: Checksums[];
  stop(): Promise<void>;
}

/** Workers read for themselves what can be read at any place. This thread reads the rest, and hands it over. */
export async function startPool(queries: QuerySet, task: Task, workers: number, ordersEach: number): Promise<Pool> {
  const setup: WorkerSetup = { task, plan: queries.plan, requests: {} };
  const sequential: QuerySet["sources"] = {};
  for (const [name, source] of Object.entries(queries.sources)) {
    if (source.access === "random") setup.requests[name] = queries.declaration.requests[name];
    else sequential[name] = source;
  }
  const { Tinypool } = await import("tinypool");
  const pool = new Tinypool({
    filename: new URL("./worker.js", import.meta.url).href,
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: ordersEach,
    workerData: setup,
    // Options of this process, such as --input-type, may not suit a worker.
    execArgv: [],
  });
  const checksums: Checksums[] = [];
  return {
    checksums,
    async evaluate(range) {
      const order: Order = { range, supplied: await readBatch(sequential, range) };
      const transferList = Object.values(order.supplied).map(({ buffer }) => buffer as ArrayBuffer);
      const reply: Reply = await pool.run(order, { transferList });
      if ("refusal" in reply) throw new BadInputError(reply.refusal);
      checksums.push(reply.checksums);
      return reply.results;
    },
    stop: () => pool.destroy(),
  };
}
