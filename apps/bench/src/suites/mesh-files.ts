import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readMesh, readSparseMatrix } from "@rb/field-io";
import type { Suite } from "../suite.js";
import { agreement, duration, figure, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";
import { MESHER } from "./meshes.js";

const SCRIPT = fileURLToPath(new URL("../../mesh_files.py", import.meta.url));

interface Theirs {
  name: string;
  path: string;
  seconds: number;
  /** Of the sizes of all numbers that were read. */
  sum: number;
}

const READERS = {
  meshes: async (path: string) => {
    const { cells, points } = await readMesh(path);
    return [cells.data, points.data];
  },
  matrices: async (path: string) => [(await readSparseMatrix(path)).values],
};

function sumOfSizes(arrays: Iterable<number>[]): number {
  let sum = 0;
  for (const array of arrays) for (const value of array) sum += Math.abs(value);
  return sum;
}

/** `counts` are numbers of nodes. */
export const meshFiles: Suite = async ({ counts = [1e4, 1e5], seed, peers, folder }) => {
  const rows: Row[] = [];
  for (const nodes of peers.versions ? counts : []) {
    const source = join(folder, "mesh.msh");
    peers.runScript(MESHER, ["make", source, "3", `${nodes}`, `${seed}`]);
    const files = peers.runScript<Record<string, Theirs[]>>(SCRIPT, [source, folder]);
    for (const [kind, read] of Object.entries(READERS)) {
      for (const { name, path, seconds, sum } of files[kind]) {
        const ours = await best(() => read(path));
        rows.push({
          Format: name,
          "Nodes, about": whole(nodes),
          MB: figure(statSync(path).size / 1e6),
          Ours: duration(ours.seconds),
          Peer: duration(seconds),
          "Ours / peer": ratio(ours.seconds, seconds),
          Values: agreement([Math.abs(sumOfSizes(ours.result) - sum) <= 1e-11 * sum]),
        });
      }
    }
  }
  const note = "A mesh of tetrahedra against meshio, and its matrix against SciPy, which parses text on every core.";
  return [{ title: "Readers of meshes and matrices", note, rows }];
};
