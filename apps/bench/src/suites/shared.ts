import { isDeepStrictEqual } from "node:util";
import { encloseErrors } from "@rb/energy-bound";
import { createProblem, withLoads } from "@rb/fv-operators";
import { MEASURES, timeEnclosures } from "../enclosures.js";
import { makeQueries } from "../queries.js";
import { FEW_SIZES, type Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio } from "../table.js";
import { best } from "../timing.js";

const QUERIES = 10;

export const shared: Suite = async ({ sizes = FEW_SIZES, seed }) => {
  const rows: Row[] = [];
  for (const n of sizes) {
    const queries = makeQueries("shared k", [n, n], seed, QUERIES);
    const predictions = queries.map(({ u }) => u);
    for (const measure of MEASURES) {
      const apart = await timeEnclosures(queries, measure);
      const together = await best(() => {
        const first = createProblem(queries[0].spec);
        const problems = queries.map(({ spec }) => withLoads(first, { source: spec.source }));
        return encloseErrors(problems, predictions, { measure: measure.measure });
      });
      rows.push({
        Grid: gridName([n, n]),
        Bracket: measure.name,
        "One by one": apart.text,
        "`encloseErrors`": duration(together.seconds / QUERIES),
        "Speed-up": ratio(apart.seconds, together.seconds / QUERIES),
        Values: agreement([isDeepStrictEqual(apart.enclosures, together.result)]),
      });
    }
  }
  return [{ title: "Shared k", note: `For one of ${QUERIES} queries that differ only in their source.`, rows }];
};
