// The threads that decode large chunks belong to the whole process, and so does the limit on them.
import { availableParallelism } from "node:os";
import { isMainThread } from "node:worker_threads";

let allowed = Number.POSITIVE_INFINITY;

/** From now on, reading takes at most this many threads, the caller's among them. With no number, the limit is lifted. */
export function limitThreads(most = Number.POSITIVE_INFINITY): void {
  allowed = most;
}

/** Those that may decode beside the caller's. A worker starts none, and one core gains nothing from them. */
export function decodingThreads(): number {
  const cores = isMainThread ? availableParallelism() : 1;
  return cores > 1 ? Math.min(cores, allowed - 1, 4) : 0;
}
