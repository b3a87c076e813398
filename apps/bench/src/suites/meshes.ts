import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { encloseError } from "@rb/energy-bound";
import { createMeshProblem } from "@rb/fe-operators";
import { readMesh, writeNpy } from "@rb/field-io";
import { type Field, solve, withLoads } from "@rb/network";
import { measureCommand } from "../command-line.js";
import { smoothAtNodes, twoPhaseSpec } from "../mesh-queries.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, figure, judged, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";

export const MESHER = fileURLToPath(new URL("../../meshes.py", import.meta.url));
const FOOTPRINT = fileURLToPath(new URL("../mesh-footprint.js", import.meta.url));

interface Theirs {
  relativeL2: number;
  boomer: number;
  cholmod?: number;
  reused?: number;
  skfem?: number;
}

async function race(dimension: number, size: number, { seed, peers, folder }: Settings): Promise<[Row, Row]> {
  const [path, k, prediction] = ["mesh.msh", "k.npy", "u.npy"].map((name) => join(folder, name));
  peers.runScript(MESHER, ["make", path, `${dimension}`, `${size}`, `${seed}`]);
  const mesh = await readMesh(path);
  const [nodes] = mesh.points.shape;
  const spec = twoPhaseSpec(mesh, seed);
  const noise = smoothAtNodes(mesh, seed + 1);
  const nearly = ({ shape, data }: Field): Field => ({ shape, data: data.map((x, i) => x * (1 + 0.04 * noise[i])) });
  const u = nearly(solve(createMeshProblem(spec), { tolerance: 1e-6 }));
  writeNpy(k, spec.k);
  writeNpy(prediction, u);

  const ours = await best(() => encloseError(createMeshProblem(spec), u));
  const theirs = peers.runScript<Theirs>(MESHER, ["time", path, k, prediction]);
  const problemFile = join(folder, "problem.json");
  writeFileSync(
    problemFile,
    JSON.stringify({ mesh: path, k, source: 1, boundary: spec.boundary, prediction, limits: { "relative-l2": 0.5 } }),
  );
  const command = await measureCommand(folder, ["check", problemFile]);
  const bytes = Number(execFileSync(process.execPath, ["--expose-gc", FOOTPRINT, path, prediction, `${seed}`])) / nodes;
  const first = createMeshProblem(spec);
  const source = { shape: [nodes], data: smoothAtNodes(mesh, seed + 2).map((x) => Math.exp(x / 2)) };
  const loaded = nearly(solve(withLoads(first, { source }), { tolerance: 1e-6 }));
  const shared = await best(() => encloseError(withLoads(first, { source }), loaded));

  const { lower, upper } = ours.result.relativeL2;
  const name = { Mesh: dimension === 2 ? "triangles" : "tetrahedra", Nodes: whole(nodes) };
  return [
    {
      ...name,
      Ours: duration(ours.seconds),
      Cycles: whole(ours.result.steps),
      "`boomer`": duration(theirs.boomer),
      "`cholmod`": duration(theirs.cholmod),
      "Over the faster (target 2x)": ratio(Math.min(theirs.boomer, theirs.cholmod ?? Infinity), ours.seconds, {
        atLeast: 2,
      }),
      "Over scikit-fem (target 20x)": ratio(theirs.skfem, ours.seconds, { atLeast: 20 }),
      "The command": duration(command.seconds),
      "Bytes a node (target 2,000)": judged(figure(bytes), bytes, { atMost: 2000 }),
      Values: agreement([ours.result.converged, lower <= theirs.relativeL2 && theirs.relativeL2 <= upper]),
    },
    {
      ...name,
      Ours: duration(shared.seconds),
      "A reused factor": duration(theirs.reused),
      "Speed-up": ratio(theirs.reused, shared.seconds),
    },
  ];
}

/** `counts` are numbers of nodes. */
export const meshes: Suite = async (settings) => {
  const rows: [Row, Row][] = [];
  for (const dimension of settings.peers.versions ? [2, 3] : []) {
    for (const size of settings.counts ?? [1e4, 1e5]) rows.push(await race(dimension, size, settings));
  }
  return [
    {
      title: "Meshes",
      note:
        "Relative L2 within 10 %, on Gmsh meshes at contrast 4. Our time and scikit-fem's include assembly; those of " +
        "`boomer` and `cholmod` do not. A factorisation that would take minutes is left out. The command also starts Node, " +
        "reads the files and brackets the flow through the boundary.",
      rows: rows.map(([row]) => row),
    },
    {
      title: "Meshes: many loads on one operator",
      note: "For one more source, with all set-up done. The peer is two triangular solves with CHOLMOD's factor.",
      rows: rows.map(([, row]) => row),
    },
  ];
};
