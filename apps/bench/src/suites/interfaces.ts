import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeNpy } from "@rb/field-io";
import type { Field } from "@rb/fv-operators";
import type { Card } from "@rb/trust-check";
import { measureCommand } from "../command-line.js";
import { JOBS, WITH_OUTPUTS, WITHOUT_OUTPUTS } from "../interface-jobs.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";
import { CLIENT } from "./python.js";

const INTERFACES = ["Library", "Command", "Python"] as const;
type Times = Record<(typeof INTERFACES)[number], number | undefined>;

/** Writes the problem file, with each array in a file of its own. */
function saveProblem(folder: string, keys: object): string {
  let arrays = 0;
  const text = JSON.stringify(keys, (_, value) => {
    if (!ArrayBuffer.isView(value?.data)) return value;
    writeNpy(join(folder, `${++arrays}.npy`), value as Field);
    return `${arrays}.npy`;
  });
  writeFileSync(join(folder, "problem.json"), text);
  return join(folder, "problem.json");
}

async function timeJob(name: string, n: number, { counts, seed, peers, folder: scratch }: Settings) {
  const count = Math.ceil((counts?.[0] ?? (n < 64 ? 8192 : 256)) / JOBS[name].cost);
  const folder = mkdtempSync(join(scratch, "job-"));
  const job = JOBS[name].make({ n, count, seed, folder });
  const [problem, out] = [saveProblem(folder, job.keys), join(folder, "card.json")];
  const library = await best(job.library);
  const command = await measureCommand(folder, ["check", problem, "--threads", "1", "--out", out]);
  const python =
    peers.versions && peers.runScript<{ check: number; upper: number[] }>(CLIENT, ["problem", problem, "1"]);
  const { queries } = JSON.parse(readFileSync(out, "utf8")) as Card;
  rmSync(folder, { recursive: true });

  const times: Times = { Library: library.seconds, Command: command.seconds, Python: python?.check };
  const beside = (seconds?: number) =>
    seconds === undefined ? undefined : `${duration(seconds)}, ${ratio(seconds, library.seconds)}`;
  const row: Row = {
    Job: name,
    Queries: `${whole(count)} of ${gridName([n, n])}`,
    Library: duration(library.seconds),
    Command: beside(command.seconds),
    "Its memory": `${Math.round(command.megabytes)} MB`,
    Python: beside(python?.check),
    Values: agreement(
      library.result.map(({ lower, upper }, i) =>
        [queries[i].relativeL2?.upper ?? 0, python?.upper[i] ?? upper].every(
          (end) => lower <= end && end <= 1.1 * upper,
        ),
      ),
    ),
  };
  return { row, times };
}

export const interfaces: Suite = async (settings) => {
  const [rows, outputs]: Row[][] = [[], []];
  for (const n of settings.sizes ?? [16, 128, 405]) {
    const times: Record<string, Times> = {};
    for (const name of Object.keys(JOBS)) {
      const timed = await timeJob(name, n, settings);
      times[name] = timed.times;
      rows.push(timed.row);
    }
    const over = (way: keyof Times) => ratio(times[WITH_OUTPUTS][way], times[WITHOUT_OUTPUTS][way], { atMost: 1.5 });
    outputs.push({ Grid: gridName([n, n]), ...Object.fromEntries(INTERFACES.map((way) => [way, over(way)])) });
  }
  const note =
    "A whole batch in float32 on one thread, and its time over the library's. 405² has ten times the nodes of 128². " +
    "The library brackets the relative L2 error. The command starts, reads and hashes files, and writes the whole card. " +
    "Python is warm, and has its arrays in memory.";
  return [
    { title: "Each kind of job, through each interface", note, rows: rows.sort((a, b) => order(a) - order(b)) },
    { title: "Three outputs", note: "Over the same check without them. The target is at most 1.5x.", rows: outputs },
  ];
};

const order = ({ Job = "" }: Row) => Object.keys(JOBS).indexOf(Job);
