// One job of each kind, both as the keys of a problem and as calls of the libraries.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { type Bracket, encloseError, encloseErrors, encloseRollout, solveRollout } from "@rb/energy-bound";
import { createMeshProblem } from "@rb/fe-operators";
import { openRef } from "@rb/field-io";
import { createProblem, type Field } from "@rb/fv-operators";
import { type Problem, solve, withLoads } from "@rb/network";
import { cellsOf, makeQueries, mapField, smoothNoise, stack, twoPhase } from "./queries.js";

export interface Job {
  /** Its arrays are in memory, and its strings name files in the folder. */
  keys: object;
  /** The relative L2 error of each query. */
  library(): Bracket[] | Promise<Bracket[]>;
}

interface Size {
  n: number;
  count: number;
  seed: number;
  folder: string;
}

/** A batch repeats this many distinct queries. */
const DISTINCT = 4;
const FRAMES = 20;

const filled = (shape: number[], at: (i: number) => number): Field => ({
  shape,
  data: new Float64Array(cellsOf(shape)).map((_, i) => at(i)),
});
const single = ({ shape, data }: Field): Field => ({ shape, data: Float32Array.from(data) });
const repeated = <T>(items: T[], count: number) => Array.from({ length: count }, (_, i) => items[i % items.length]);
const seedsOf = ({ seed, count }: Size) => Array.from({ length: Math.min(count, DISTINCT) }, (_, i) => seed + 3 * i);

function spoilt(truth: Field, { n }: Size, seed: number): Field {
  const noise = smoothNoise([n, n], seed + 1);
  return single(mapField(truth, (value, i) => value * (1 + 0.04 * noise[i])));
}

/** Each query has its own operator, from a field of two phases that `spread` puts where the problem takes it. */
function steady(
  size: Size,
  specOf: (k: Field) => object,
  spread = (k: Field) => k,
  create: unknown = createProblem,
): Job {
  const problemOf = (k: Field) => (create as (spec: object) => Problem)(specOf(k));
  const queries = seedsOf(size).map((seed) => {
    const k = single(spread(twoPhase([size.n, size.n], seed)));
    return [k, spoilt(solve(problemOf(k), { tolerance: 1e-6 }), size, seed)];
  });
  const [k, prediction] = [0, 1].map((part) =>
    stack(
      queries.map((query) => query[part]),
      size.count,
    ),
  );
  return {
    keys: { ...specOf(k), prediction },
    library: () => repeated(queries, size.count).map(([k, u]) => encloseError(problemOf(k), u).relativeL2),
  };
}

function sharedOperator({ n, count, seed }: Size, outputs?: Parameters<typeof encloseErrors>[2] & object): Job {
  const queries = makeQueries("shared k", [n, n], seed, DISTINCT);
  const { k } = queries[0].spec;
  const [sources, predictions] = [
    queries.map(({ spec }) => single(spec.source as Field)),
    queries.map(({ u }) => single(u)),
  ];
  return {
    keys: { k, source: stack(sources, count), prediction: stack(predictions, count), ...outputs },
    library() {
      const first = createProblem({ k });
      const problems = repeated(sources, count).map((source) => withLoads(first, { source }));
      return encloseErrors(problems, repeated(predictions, count), outputs).map(({ relativeL2 }) => relativeL2);
    },
  };
}

/** For each square of four nodes, the corners that `offsets` lead to from its first. */
function overSquares(n: number, offsets: number[][]): Field {
  const flat = offsets.flat();
  return filled([offsets.length * (n - 1) ** 2, offsets[0].length], (i) => {
    const square = Math.floor(i / flat.length);
    return square + Math.floor(square / (n - 1)) + flat[i % flat.length];
  });
}

/** The value at the first node of each edge or element. */
const atFirstNode =
  ({ shape: [rows, width], data }: Field) =>
  (k: Field) =>
    filled([rows], (i) => k.data[data[i * width]]);

function network(size: Size): Job {
  const { n } = size;
  const edges = overSquares(n, [
    [0, 1],
    [0, n],
    [0, n + 1],
  ]);
  const links = { ground: { conductance: filled([n * n], (i) => Number(i % n === 0)), value: 0 } };
  const specOf = (conductance: Field) => ({
    network: { shape: [n * n], edges, conductance, volume: 1 },
    source: 1,
    links,
  });
  return steady(size, specOf, atFirstNode(edges));
}

function mesh(size: Size): Job {
  const { n } = size;
  const points = filled(
    [n * n, 2],
    (i) => ((i % 2 ? (i >> 1) % n : Math.floor((i >> 1) / n)) + 0.2 * Math.sin(i * i)) / n,
  );
  const cells = overSquares(n, [
    [0, 1, n + 1],
    [0, n + 1, n],
  ]);
  return steady(size, (k) => ({ mesh: { points, cells }, k }), atFirstNode(cells), createMeshProblem);
}

function rollout(size: Size): Job {
  const spec = { k: twoPhase([size.n, size.n], size.seed), capacity: 1 };
  const [scheme, step] = ["implicit-euler", 5e-4] as const;
  const time = { scheme, initial: 0, steps: Array(FRAMES).fill(step) };
  const truth = solveRollout(createProblem(spec), time, { tolerance: 1e-4 });
  const rollouts = seedsOf(size).map((seed) => truth.map(({ field }) => spoilt(field, size, seed)));
  const prediction = stack(
    rollouts.map((fields) => stack(fields, FRAMES)),
    size.count,
  );
  return {
    keys: { ...spec, initial: 0, time: { scheme, step }, prediction },
    async library() {
      const [problem, largest] = [createProblem(spec), [] as Bracket[]];
      for (const fields of repeated(rollouts, size.count)) {
        const { frames } = await encloseRollout(problem, {
          ...time,
          frames: fields.map((prediction) => ({ prediction })),
        });
        const [lower, upper] = (["lower", "upper"] as const).map((end) =>
          Math.max(...frames.map(({ relativeL2 }) => relativeL2[end])),
        );
        largest.push({ lower, upper });
      }
      return largest;
    },
  };
}

/** Version 2, with a deflated chunk for each query. */
function saveZarr(path: string, { shape, data }: Field): void {
  const chunks = [1, ...shape.slice(1)];
  const format = { zarr_format: 2, dtype: "<f4", order: "C", fill_value: null, filters: null };
  mkdirSync(path, { recursive: true });
  writeFileSync(
    join(path, ".zarray"),
    JSON.stringify({ ...format, shape, chunks, compressor: { id: "zlib", level: 1 } }),
  );
  for (let i = 0, cells = cellsOf(chunks); i < shape[0]; i++) {
    writeFileSync(join(path, `${i}.0.0`), deflateSync(data.subarray(i * cells, (i + 1) * cells), { level: 1 }));
  }
}

function zarr(size: Size): Job {
  const { k, prediction } = steady(size, (k) => ({ k })).keys as Record<string, Field>;
  const paths = ["k", "u"].map((name) => join(size.folder, `${name}.zarr`));
  for (const [i, array] of [k, prediction].entries()) saveZarr(paths[i], array);
  return {
    keys: { k: "k.zarr", prediction: "u.zarr" },
    async library() {
      const [ks, us] = await Promise.all(paths.map((path) => openRef(path, { dimension: 2 })));
      const errors: Bracket[] = [];
      for (let i = 0; i < size.count; i++) {
        errors.push(encloseError(createProblem({ k: await ks.sample(i) }), await us.sample(i)).relativeL2);
      }
      for (const source of [ks, us]) source.close();
      return errors;
    },
  };
}

const threeOutputs = ({ n }: Size) => ({
  outputs: {
    sink: { flow: "x+" },
    sensor: { at: [0.3, 0.6] },
    die: { mean: filled([n, n], (i) => Number(i < (n * n) / 4)) },
  },
});

const RADIATING = { others: { emissivity: 0.9, ambient: 300 } };

export const WITHOUT_OUTPUTS = "A shared operator";
export const WITH_OUTPUTS = "The same, three outputs";

/** `cost` is about how many plain queries one of these is worth, so that every batch takes a like time. */
export const JOBS: Record<string, { cost: number; make(size: Size): Job }> = {
  [WITHOUT_OUTPUTS]: { cost: 1, make: (size) => sharedOperator(size) },
  [WITH_OUTPUTS]: { cost: 1, make: (size) => sharedOperator(size, threeOutputs(size)) },
  Zarr: { cost: 4, make: zarr },
  Advection: { cost: 8, make: (size) => steady(size, (k) => ({ k, velocity: [100, 30] })) },
  Radiation: { cost: 16, make: (size) => steady(size, (k) => ({ k, source: 1e4, boundary: RADIATING })) },
  Network: { cost: 16, make: network },
  Mesh: { cost: 32, make: mesh },
  Rollout: { cost: 32, make: rollout },
};
