import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Card } from "@rb/trust-check";
import { validate } from "@rb/validate";
import { COMMAND, ENVIRONMENT } from "../command-line.js";
import { saveBatch } from "../numpy-files.js";
import { makeQueries } from "../queries.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio, type Table, whole } from "../table.js";
import { best, type Timed } from "../timing.js";

/** Whole processes vary more than calls do, so they get more time for repeats. */
const timeNode = (args: string[]) => best(() => execFileSync(process.execPath, args, { env: ENVIRONMENT }), 4);

async function timeCheck(path: string, ...flags: string[]): Promise<Timed<Card>> {
  const out = `${path}.json`;
  const inputs = ["--k", `${path}:a`, "--prediction", `${path}:u`];
  const { seconds } = await timeNode([COMMAND, "check", ...inputs, "--out", out, ...flags]);
  return { seconds, result: JSON.parse(readFileSync(out, "utf8")) };
}

async function startUp({ seed, folder }: Settings): Promise<Table> {
  const ours = await timeCheck(await saveBatch(join(folder, "one.npz"), makeQueries("contrast 4", [32, 32], seed, 1)));
  const node = await timeNode(["-e", "0"]);
  const row = {
    Command: duration(ours.seconds),
    "`node -e 0`": duration(node.seconds),
    "Ratio (target at most 3x)": ratio(ours.seconds, node.seconds, { atMost: 3 }),
  };
  return { title: "The command: one query", note: "`rb-validate check` on 32², from .npz to card.", rows: [row] };
}

async function batches({ sizes = [128], counts = [1000, 10_000], seed, peers, folder }: Settings): Promise<Table> {
  // In float64 the later, larger counts would take gigabytes of scratch space.
  const files = [
    { count: counts[0], dtype: "float64" as const },
    ...counts.map((count) => ({ count, dtype: "float32" as const })),
  ];
  const rows: Row[] = [];
  for (const n of sizes) {
    const queries = makeQueries("contrast 4", [n, n], seed);
    const { direct } = await peers.onQueries(queries, ["direct"]);
    for (const file of files) {
      const path = await saveBatch(join(folder, "batch.npz"), queries, file);
      const one = await timeCheck(path, "--threads", "1");
      const two = await timeCheck(path, "--threads", "2");
      const call = () => validate({ k: `${path}:a`, prediction: `${path}:u` }, { threads: 1 });
      const directSeconds = direct && direct.seconds * file.count;
      rows.push({
        Queries: `${whole(file.count)} of ${gridName([n, n])}, ${file.dtype}`,
        "`validate()`, one thread": file.count === counts[0] ? duration((await best(call)).seconds) : undefined,
        "One thread": duration(one.seconds),
        "Two threads": duration(two.seconds),
        "`direct`": duration(directSeconds),
        "Two over `direct` (target 40x)": ratio(directSeconds, two.seconds, { atLeast: 40 }),
        "Two over one (target 1.7x)": ratio(one.seconds, two.seconds, { atLeast: 1.7 }),
        Cards: agreement([
          one.result.queries.length === file.count,
          isDeepStrictEqual(one.result.queries, two.result.queries),
        ]),
      });
    }
  }
  const note =
    "`rb-validate check` with its defaults, from .npz to card. The file repeats a smaller batch of distinct " +
    "queries; `direct` is timed on that batch, on one thread, and scaled up.";
  return { title: "The command: many queries", note, rows };
}

export const command: Suite = async (settings) => [await startUp(settings), await batches(settings)];
