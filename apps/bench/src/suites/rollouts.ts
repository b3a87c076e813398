import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { encloseRollout, solveRollout, type Time } from "@rb/energy-bound";
import { writeNpy } from "@rb/field-io";
import { createProblem, type Field } from "@rb/fv-operators";
import type { PeerResult } from "../peers.js";
import { cellsOf, mapField, smoothNoise, standardField, twoPhase } from "../queries.js";
import { seeded } from "../random.js";
import type { Settings, Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";

const SCRIPT = fileURLToPath(new URL("../../rollouts.py", import.meta.url));
const FRAMES = 20;
const END = 0.01;
/** The peer's own error in time may put its value this far outside a bracket. */
const PEER_ERROR = 1e-3;

const STARTS = {
  smooth: (shape, seed) => ({ contrast: 4, initial: mapField(standardField(shape, { seed }), (x) => 0.02 * x) }),
  "cold, contrast 1e3": (shape) => ({ contrast: 1e3, initial: { shape, data: new Float64Array(cellsOf(shape)) } }),
  "white noise": (shape, seed) => {
    const random = seeded(seed);
    return {
      contrast: 4,
      initial: { shape, data: Float64Array.from({ length: cellsOf(shape) }, () => 0.05 * (random() - 0.5)) },
    };
  },
} satisfies Record<string, (shape: number[], seed: number) => { contrast: number; initial: Field }>;

type Start = keyof typeof STARTS;

/** A rollout whose error drifts from 1 % to 3 %, and the time that its brackets take. */
async function ours(scheme: Time["scheme"], shape: number[], start: Start, seed: number, count = FRAMES) {
  const { contrast, initial } = STARTS[start](shape, seed + 1);
  const spec = { k: twoPhase(shape, seed, contrast), capacity: 1, grid: { size: shape.map(() => 1) } };
  const time = { scheme, initial, steps: Array(count).fill(END / count) };
  const noise = smoothNoise(shape, seed + 2);
  const frames = solveRollout(createProblem(spec), time, { tolerance: 1e-4 }).map(({ field }, n) => ({
    prediction: mapField(field, (x, cell) => x * (1 + (0.01 + (0.02 * n) / count) * noise[cell])),
  }));
  const timed = await best(() => encloseRollout(createProblem(spec), { ...time, frames }, { eachFrame: true }));
  return { ...timed, k: spec.k, initial, frames };
}

async function race(scheme: Time["scheme"], shape: number[], start: Start, settings: Settings): Promise<Row> {
  const { seed, peers, folder } = settings;
  const { seconds, result, k, initial, frames } = await ours(scheme, shape, start, seed);
  const data = new Float64Array(FRAMES * cellsOf(shape));
  for (const [n, { prediction }] of frames.entries()) data.set(prediction.data, n * cellsOf(shape));
  const paths = [k, initial, { shape: [FRAMES, ...shape], data }].map((field, i) => {
    writeNpy(join(folder, `${i}.npy`), field);
    return join(folder, `${i}.npy`);
  });
  const theirs =
    peers.versions &&
    peers.runScript<PeerResult & { stopped?: boolean }>(SCRIPT, [scheme, `${END / FRAMES}`, ...paths]);
  const holds = theirs?.values.map((value, n) => {
    const { lower, upper } = result.frames[n].relativeL2;
    return value !== null && lower - PEER_ERROR <= value && value <= upper + PEER_ERROR;
  });
  const over = theirs?.stopped ? "over " : "";
  const target = scheme === "exact" ? 15 : cellsOf(shape) > 1e4 ? 4 : undefined;
  return {
    Grid: gridName(shape),
    Start: start,
    Ours: duration(seconds),
    Cycles: whole(result.steps),
    Peer: over + duration(theirs?.seconds),
    "Speed-up": over + ratio(theirs?.seconds, seconds, target ? { atLeast: target } : undefined),
    Values: over ? "the peer was stopped" : agreement(holds && [result.converged, ...holds]),
  };
}

async function lengthened(scheme: Time["scheme"], shape: number[], seed: number): Promise<Row> {
  const few = await ours(scheme, shape, "smooth", seed);
  const many = await ours(scheme, shape, "smooth", seed, 10 * FRAMES);
  return {
    Scheme: `\`${scheme}\``,
    Grid: gridName(shape),
    "20 frames": duration(few.seconds),
    "200 frames": duration(many.seconds),
    "Ratio (target 10x at most)": ratio(many.seconds, few.seconds, { atMost: 10 }),
  };
}

/** SciPy is too slow to finish in three dimensions, so only the smooth start is run there, and only with no `sizes`. */
export const rollouts: Suite = async (settings) => {
  const squares = (settings.sizes ?? [32, 128]).map((n) => [n, n]);
  const rows: Record<Time["scheme"] | "frames", Row[]> = { exact: [], "implicit-euler": [], frames: [] };
  for (const scheme of ["exact", "implicit-euler"] as const) {
    for (const shape of squares) {
      for (const start of Object.keys(STARTS) as Start[]) rows[scheme].push(await race(scheme, shape, start, settings));
      rows.frames.push(await lengthened(scheme, shape, settings.seed));
    }
    if (!settings.sizes) rows[scheme].push(await race(scheme, [32, 32, 32], "smooth", settings));
  }
  const each = "Relative L2 within 10 % in each of 20 frames. Our time includes assembly, and the peer's does not.";
  return [
    {
      title: "Rollouts with no error in time",
      note: `${each} The peer is SciPy's \`solve_ivp\` (BDF, the sparse Jacobian, rtol 1e-4). It is stopped after its first step past a minute, which gives a lower bound. The target is 15x.`,
      rows: rows.exact,
    },
    {
      title: "Rollouts by implicit Euler",
      note: `${each} The peer is SuperLU, factored once. The target is 4x, from 128² on.`,
      rows: rows["implicit-euler"],
    },
    { title: "Rollouts: ten times the frames", note: "Over the same span of time.", rows: rows.frames },
  ];
};
