export interface Timed<T> {
  seconds: number;
  result: T;
}

/**
 * The least time of repeated runs, as in peers.py: seven of them, or as many as fit in `budget` seconds. A quick job
 * repeats for a quarter of a second, and all but the slowest run twice, so that the best is of optimised code.
 */
export async function best<T>(job: () => T | Promise<T>, budget = 1.5): Promise<Timed<T>> {
  let seconds = Infinity;
  for (let runs = 1, total = 0; ; runs++) {
    const start = performance.now();
    const result = await job();
    const elapsed = (performance.now() - start) / 1000;
    seconds = Math.min(seconds, elapsed);
    total += elapsed;
    const isWarm = total >= 0.25 && (runs >= 2 || total >= 5);
    if (isWarm && (runs >= 7 || total >= budget)) return { seconds, result };
  }
}
