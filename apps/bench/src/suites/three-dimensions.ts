import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { race, TIMES_NOTE } from "../enclosures.js";
import { saveBatch } from "../numpy-files.js";
import { makeQueries } from "../queries.js";
import type { Suite } from "../suite.js";
import { figure, judged, type Row } from "../table.js";

const FOOTPRINT = fileURLToPath(new URL("../footprint.js", import.meta.url));

export const threeDimensions: Suite = async ({ sizes = [64, 128], seed, peers, folder }) => {
  const speedUps: Row[] = [];
  const durations: Row[] = [];
  for (const n of sizes) {
    const queries = makeQueries("contrast 4", [n, n, n], seed);
    const { ratios, times } = await race(queries, peers, ["amg"], [50]);
    const path = await saveBatch(join(folder, "box.npz"), queries.slice(0, 1));
    const [energy, l2] = ["energy", "relative-l2"].map(
      (measure) => Number(execFileSync(process.execPath, [FOOTPRINT, path, measure])) / n ** 3,
    );
    speedUps.push({
      ...ratios,
      "Bytes a cell, energy (target 250)": judged(figure(energy), energy, { atMost: 250 }),
      "Bytes a cell, L2": figure(l2),
    });
    durations.push(times);
  }
  const note = "Over `amg`, at contrast 4. Bytes are the growth of a fresh process's resident memory over one query.";
  return [
    { title: "3-D: speed-up and memory", note, rows: speedUps },
    { title: "3-D: time", note: TIMES_NOTE, rows: durations },
  ];
};
