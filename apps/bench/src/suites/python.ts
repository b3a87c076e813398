import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MEASURES, timeEnclosures } from "../enclosures.js";
import { saveBatch } from "../numpy-files.js";
import { makeQueries, type Query } from "../queries.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, figure, gridName, judged, type Row, ratio, type Table, whole } from "../table.js";

export const CLIENT = fileURLToPath(new URL("../../client.py", import.meta.url));
const RELATIVE_L2 = MEASURES[1];
/** The most that a call may cost over the library, by cells a side. */
const TARGETS: Record<number, number> = { 16: 2, 128: 1.5 };

interface Warm {
  check: number;
  prepared: number;
  card: number;
  upper: number[];
}

/** Saves the queries, and returns a function that runs a job of client.py on them. */
async function clientFor(queries: Query[], { peers, folder }: Settings) {
  const path = await saveBatch(join(folder, "client.npz"), queries);
  return <T>(job: string) => peers.runScript<T>(CLIENT, [job, path, "1"]);
}

async function calls(settings: Settings): Promise<Table> {
  const rows: Row[] = [];
  for (const n of settings.sizes ?? [16, 32, 128, 512]) {
    const count = settings.counts?.[0] ?? (n <= 32 ? 300 : undefined);
    const queries = makeQueries("contrast 4", [n, n], settings.seed, count);
    const library = await timeEnclosures(queries, RELATIVE_L2);
    const client = await clientFor(queries, settings);
    const warm = client<Warm>("warm");
    const first = Math.min(...[1, 2, 3].map(() => client<{ seconds: number }>("first").seconds));
    const seconds = library.seconds * queries.length;
    const { direct } = await settings.peers.onQueries(queries, ["direct"]);
    rows.push({
      Queries: `${whole(queries.length)} of ${gridName([n, n])}`,
      "`encloseError`": duration(seconds),
      "`rb.check`": duration(warm.check),
      "Ratio (target 2x at 16², 1.5x at 128²)": ratio(warm.check, seconds, { atMost: TARGETS[n] ?? Infinity }),
      "`Problem.check`": duration(warm.prepared),
      "With `card`": duration(warm.card),
      "First call (target 0.3 s)": judged(`${duration(first)}`, first, { atMost: 0.3 }),
      "`direct` over `rb.check`": ratio(direct && direct.seconds * queries.length, warm.check),
      Values: agreement(library.enclosures.map(({ relativeL2 }, i) => relativeL2.lower <= warm.upper[i])),
    });
  }
  const note = "A whole batch in float64, on one thread. The first call includes the import and Node's start.";
  return { title: "Python: a call", note, rows };
}

async function memory(settings: Settings): Promise<Table> {
  const client = await clientFor(makeQueries("contrast 4", [32, 32], settings.seed, 8), settings);
  const megabytes = (bytes: number) => `${figure(bytes / 1e6)} MB`;
  const rows = client<{ calls: number; python: number; engine: number }[]>("memory").map((mark) => ({
    Calls: whole(mark.calls),
    Python: megabytes(mark.python),
    Engine: megabytes(mark.engine),
  }));
  return { title: "Python: memory", note: "Resident memory, with 8 queries of 32² in each call.", rows };
}

export const python: Suite = async (settings) =>
  settings.peers.versions ? [await calls(settings), await memory(settings)] : [];
