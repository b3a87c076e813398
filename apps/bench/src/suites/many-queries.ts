import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { encloseError } from "@rb/energy-bound";
import { createProblem, type Field } from "@rb/fv-operators";
import { measureCommand } from "../command-line.js";
import { MEASURES } from "../enclosures.js";
import { timeFresh } from "../fresh-process.js";
import { saveBatch } from "../numpy-files.js";
import { makeQueries } from "../queries.js";
import type { Settings, Suite } from "../suite.js";
import { duration, gridName, judged, type Row, ratio, type Table, whole } from "../table.js";
import { best } from "../timing.js";

/** With fewer, V8 would find the text of each number on the card in its cache. */
const DISTINCT_QUERIES = 4000;

const single = ({ shape, data }: Field): Field => ({ shape, data: Float32Array.from(data) });

async function perQuery({ sizes = [16], counts = [100_000, 1_000_000], seed, folder }: Settings): Promise<Table> {
  const rows: Row[] = [];
  const card = join(folder, "many.json");
  const measure = (...args: string[]) => measureCommand(folder, args, 10);
  for (const n of sizes) {
    const queries = makeQueries("contrast 4", [n, n], seed, DISTINCT_QUERIES);
    const fields = queries.map(({ spec, u }) => [single(spec.k), single(u)]);
    const library = (await best(() => fields.map(([k, u]) => encloseError(createProblem({ k }), u)))).seconds;
    for (const count of counts) {
      const path = await saveBatch(join(folder, "many.npz"), queries, { count, dtype: "float32" });
      const check = ["check", "--k", `${path}:a`, "--prediction", `${path}:u`, "--out", card];
      const one = await measure(...check, "--threads", "1");
      const two = await measure(...check, "--threads", "2");
      const report = await measure("report", card);
      const verify = await measure("verify", card, "--threads", "1");
      const megabytes = Math.max(one.megabytes, two.megabytes);
      const withMemory = (run: typeof one) => `${duration(run.seconds / count)}, ${Math.round(run.megabytes)} MB`;
      rows.push({
        Queries: `${whole(count)} of ${gridName([n, n])}`,
        Library: duration(library / queries.length),
        "`check`": duration(one.seconds / count),
        "Ratio (target at most 2x)": ratio(one.seconds / count, library / queries.length, { atMost: 2 }),
        "Two threads": duration(two.seconds / count),
        "Memory (target under 500 MB)": judged(`${Math.round(megabytes)} MB`, megabytes, { atMost: 500 }),
        Card: `${Math.round(statSync(card).size / 1e6)} MB`,
        "`report`": withMemory(report),
        "`verify`": withMemory(verify),
      });
      for (const file of [path, card]) rmSync(file);
    }
  }
  const note =
    "Times are for one query. The command runs from a float32 .npz to the card, start-up and hashing included; the " +
    "library is `encloseError` on the same arrays, set-up included. Memory is the larger peak of the two checks.";
  return { title: "The command: small queries in great numbers", note, rows };
}

async function firstQueries({ seed, folder }: Settings): Promise<Table> {
  const path = await saveBatch(join(folder, "first.npz"), makeQueries("contrast 4", [32, 32], seed), { count: 1000 });
  const rows = MEASURES.map(({ name, measure }) => {
    const { first, warm } = timeFresh(path, measure);
    const target = "Ratio (target at most 1.3x)";
    return {
      Measure: name,
      First: duration(first),
      Warm: duration(warm),
      [target]: ratio(first, warm, { atMost: 1.3 }),
    };
  });
  const note = "`encloseError` on 32², with set-up and the compilation of the kernels, against later passes.";
  return { title: "A fresh process's first 1,000 queries", note, rows };
}

export const manyQueries: Suite = async (settings) => [await firstQueries(settings), await perQuery(settings)];
