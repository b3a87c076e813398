import { energyErrorBound } from "@rb/energy-bound";
import { darcyProblem } from "@rb/fv-operators";
import { makeQueries } from "../queries.js";
import { ALL_SIZES, type Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio } from "../table.js";
import { best } from "../timing.js";

export const classical: Suite = async ({ sizes = ALL_SIZES, seed, peers }) => {
  const rows: Row[] = [];
  for (const n of sizes) {
    const queries = makeQueries("contrast 4", [n, n], seed);
    const ours = await best(() => queries.map(({ spec, u }) => energyErrorBound(darcyProblem(spec.k), u).bound));
    const seconds = ours.seconds / queries.length;
    const { tuned, sparse } = await peers.onQueries(queries, n <= 128 ? ["tuned", "sparse"] : ["tuned"]);
    rows.push({
      Grid: gridName([n, n]),
      Ours: duration(seconds),
      "A cell": duration(seconds / n ** 2),
      "`tuned`": duration(tuned?.seconds),
      "Speed-up (target 2x)": ratio(tuned?.seconds, seconds, { atLeast: 2 }),
      "Over `sparse`": ratio(sparse?.seconds, seconds),
      Values: agreement(tuned?.values.map((bound, i) => Math.abs(ours.result[i] / Number(bound) - 1) < 1e-6)),
    });
  }
  return [{ title: "Classical bound", note: "`darcyProblem` and `energyErrorBound` for one query, contrast 4.", rows }];
};
