import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Measure } from "@rb/energy-bound";

const FIRST_QUERIES = fileURLToPath(new URL("first-queries.js", import.meta.url));
const PROCESSES = 5;

/** The seconds that a new process takes for its first pass over a batch, and for later ones. Each is the best of several. */
export function timeFresh(path: string, measure: Measure | "classical"): { first: number; warm: number } {
  const runs = Array.from({ length: PROCESSES }, () =>
    JSON.parse(execFileSync(process.execPath, [FIRST_QUERIES, path, measure], { encoding: "utf8" })),
  );
  return { first: Math.min(...runs.map(({ first }) => first)), warm: Math.min(...runs.map(({ warm }) => warm)) };
}
