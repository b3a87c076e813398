import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { encloseError } from "@rb/energy-bound";
import { createProblem, type Field, type ProblemSpec } from "@rb/fv-operators";
import { saveNpz, vector } from "../numpy-files.js";
import type { PeerResult } from "../peers.js";
import { cellsOf, mapField, queryOf, smoothNoise, standardField, twoPhase } from "../queries.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";

const SCRIPT = fileURLToPath(new URL("../../terms.py", import.meta.url));
const REGIMES = [
  ...[1, 10, 100, 1000].map((peclet) => ({ contrast: 4, peclet })),
  ...[1, 1000].map((peclet) => ({ contrast: 1e5, peclet })),
];

/** A problem, and what terms.py needs of it besides k and the prediction. */
interface Case {
  spec: ProblemSpec & { k: Field };
  arrays: Record<string, Field>;
}

const listed = (...values: number[]): Field => vector(Float64Array.from(values));

/** The velocity on the faces, from a stream function on the unit square. It has no divergence. */
function velocityOf(n: number, stream: (x: number, y: number) => number): Field[] {
  return [0, 1].map((axis) => {
    const shape = [n + 1 - axis, n + axis];
    const data = Float64Array.from({ length: cellsOf(shape) }, (_, face) => {
      const [i, j] = [Math.floor(face / shape[1]), face % shape[1]];
      return (axis === 0 ? n : -n) * (stream((i + axis) / n, (j + 1 - axis) / n) - stream(i / n, j / n));
    });
    return { shape, data };
  });
}

const STREAMS: Record<string, (x: number, y: number) => number> = {
  straight: (x, y) => 0.8 * y + 0.6 * x,
  recirculating: (x, y) => (Math.sin(Math.PI * x) * Math.sin(Math.PI * y)) / Math.PI,
};

/** The top speed is 1, and the Peclet number is that over the geometric mean of k's two values. */
function advection(n: number, seed: number, flow: string, peclet: number, contrast: number): Case {
  const velocity = velocityOf(n, STREAMS[flow]);
  const k = mapField(twoPhase([n, n], seed, contrast), (value) => value / (3 * Math.sqrt(contrast) * peclet));
  return { spec: { k, velocity }, arrays: { source: listed(1), size: listed(1, 1), vx: velocity[0], vy: velocity[1] } };
}

const SINKS: Record<string, (shape: number[], seed: number) => Case> = {
  "cubic sink": (shape, seed) => {
    const source = mapField(standardField(shape, { seed: seed + 2 }), (value) => 1200 * value);
    return {
      spec: { k: twoPhase(shape, seed), source, sink: { coefficient: 1500, power: 3 } },
      arrays: { source, size: listed(1, 1), sink: listed(1500) },
    };
  },
  radiation: (shape, seed) => {
    const source = mapField(standardField(shape, { seed: seed + 2 }), (value) => 4000 * value * value);
    const boundary = { "y+": { emissivity: 0.85, ambient: 3 }, others: { inflow: 0 } };
    return {
      spec: { k: twoPhase(shape, seed), source, grid: { size: [0.4, 0.1] }, boundary },
      arrays: { source, size: listed(0.4, 0.1), emissivity: listed(0.85), ambient: listed(3) },
    };
  },
};

async function race({ spec, arrays }: Case, target: number, { seed, peers, folder }: Settings): Promise<Row> {
  const { u } = queryOf(spec, smoothNoise(spec.k.shape, seed + 1));
  const ours = await best(() => encloseError(createProblem(spec), u));
  const fields = Object.entries({ ...arrays, k: spec.k, u }).map(([name, field]) => [name, [field]]);
  const path = await saveNpz(join(folder, "terms.npz"), Object.fromEntries(fields));
  const theirs = peers.versions && peers.runScript<PeerResult>(SCRIPT, [path]);
  const [error, solves] = (theirs?.values ?? []) as number[];
  const { lower, upper } = ours.result.relativeL2;
  return {
    Grid: gridName(u.shape),
    Ours: duration(ours.seconds),
    Cycles: whole(ours.result.steps),
    SuperLU: duration(theirs?.seconds),
    Factorisations: solves > 1 ? whole(solves) : undefined,
    [`Speed-up (target ${target}x)`]: ratio(theirs?.seconds, ours.seconds, { atLeast: target }),
    Values: agreement(theirs && [ours.result.converged, lower <= error && error <= upper]),
  };
}

export const terms: Suite = async (settings) => {
  const { seed, sizes = [128, 512] } = settings;
  const flows: Row[] = [];
  const sinks: Row[] = [];
  for (const n of sizes) {
    for (const flow of Object.keys(STREAMS)) {
      for (const { contrast, peclet } of REGIMES) {
        const row = await race(advection(n, seed, flow, peclet, contrast), 10, settings);
        flows.push({ Flow: flow, Contrast: whole(contrast), "Peclet number": whole(peclet), ...row });
      }
    }
    for (const [name, make] of Object.entries(SINKS)) {
      sinks.push({ Term: name, ...(await race(make([n, n], seed), 30, settings)) });
    }
  }
  const common = "Relative L2 within 10 %. Our time includes all set-up; the peer's leaves out assembly.";
  return [
    { title: "Advection", note: `${common} SuperLU orders by minimum degree.`, rows: flows },
    {
      title: "Sinks and radiation",
      note: `${common} The contrast is 4. The peer is Newton's method, from the prediction until a step is under 0.01 % of the field.`,
      rows: sinks,
    },
  ];
};
