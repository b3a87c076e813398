import { encloseContinuumError } from "@rb/energy-bound";
import { createProblem } from "@rb/fv-operators";
import { makeQueries } from "../queries.js";
import { FEW_SIZES, type Suite } from "../suite.js";
import { duration, figure, gridName, type Row } from "../table.js";
import { best } from "../timing.js";

export const continuum: Suite = async ({ sizes = FEW_SIZES, seed }) => {
  const rows: Row[] = [];
  for (const n of sizes) {
    const [{ spec, u }] = makeQueries("contrast 4", [n, n], seed, 1);
    for (const refinement of [1, 2, 4]) {
      const { seconds, result } = await best(() => encloseContinuumError(createProblem(spec), u, { refinement }));
      if (result.status !== "guaranteed") throw new Error(result.reason);
      rows.push({
        Grid: gridName([n, n]),
        M: String(refinement),
        Time: duration(seconds),
        "A refined cell": duration(seconds / (n * refinement) ** 2),
        "Upper / lower": figure(result.energy.upper / result.energy.lower),
      });
    }
  }
  return [{ title: "Against the PDE itself", note: "`encloseContinuumError` for one query, contrast 4.", rows }];
};
