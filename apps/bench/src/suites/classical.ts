import { join } from "node:path";
import { energyErrorBound } from "@rb/energy-bound";
import { darcyProblem } from "@rb/fv-operators";
import { timeFresh } from "../fresh-process.js";
import { saveBatch } from "../numpy-files.js";
import { makeQueries } from "../queries.js";
import { ALL_SIZES, type Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio } from "../table.js";
import { best } from "../timing.js";

/** A fresh process takes 1,000 queries, or as many as have this many cells. */
const FRESH_CELLS = 2 ** 24;

export const classical: Suite = async ({ sizes = ALL_SIZES, seed, peers, folder }) => {
  const rows: Row[] = [];
  for (const n of sizes) {
    const queries = makeQueries("contrast 4", [n, n], seed);
    const ours = await best(() => queries.map(({ spec, u }) => energyErrorBound(darcyProblem(spec.k), u).bound));
    const seconds = ours.seconds / queries.length;
    const { tuned, sparse } = await peers.onQueries(queries, n <= 128 ? ["tuned", "sparse"] : ["tuned"]);
    const count = Math.min(1000, Math.ceil(FRESH_CELLS / n ** 2));
    const fresh = timeFresh(await saveBatch(join(folder, "fresh.npz"), queries, { count }), "classical");
    rows.push({
      Grid: gridName([n, n]),
      Ours: duration(seconds),
      "A cell": duration(seconds / n ** 2),
      "`tuned`": duration(tuned?.seconds),
      "Speed-up (target 2x)": ratio(tuned?.seconds, seconds, { atLeast: 2 }),
      "In a fresh process (target 2x)": ratio(tuned?.seconds, fresh.first / count, { atLeast: 2 }),
      "Over `sparse`": ratio(sparse?.seconds, seconds),
      Values: agreement(tuned?.values.map((bound, i) => Math.abs(ours.result[i] / Number(bound) - 1) < 1e-6)),
    });
  }
  const note =
    "`darcyProblem` and `energyErrorBound` for one query, contrast 4. A fresh process is timed over its first 1,000 " +
    "queries, or 17 million cells, with all compilation.";
  return [{ title: "Classical bound", note, rows }];
};
