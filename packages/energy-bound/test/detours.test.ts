// Matrices with positive entries off the diagonal, which a network of their other entries lies under.
import { createProblem, energyNorm } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { encloseError, MEASURES } from "../src/index.js";
import { fieldOf, generator, PREDICTIONS } from "./exact/cases.js";
import { exactProblem } from "./exact/oracle.js";
import { Q } from "./exact/rational.js";
import { missesOf } from "./exact/verdicts.js";

const SCALE = Number(process.env.RB_EXACT_SCALE ?? 1);

/** `edges` are [from, to, conductance], and one from a node to itself is ground. */
function systemOf(size, edges, rhs, more = {}) {
  const dense = Array.from({ length: size }, () => new Array(size).fill(0));
  for (const [i, j, conductance] of edges) {
    dense[i][i] += conductance;
    if (i === j) continue;
    dense[j][j] += conductance;
    dense[i][j] -= conductance;
    dense[j][i] -= conductance;
  }
  const rows = dense.map((row) => [...row.entries()].filter(([, value]) => value !== 0));
  const rowStart = Array.from({ length: size + 1 }, (_, i) => rows.slice(0, i).flat().length);
  const matrix = { size, rowStart, columns: rows.flat().map(([j]) => j), values: rows.flat().map(([, x]) => x) };
  return { shape: [size], system: { matrix, rhs: fieldOf([size], rhs) }, ...more };
}

/** Flat triangles, each with a negative edge that takes up to all that its two others give. */
function triangleSpec(random) {
  const { pick, next, chance, signed } = random;
  const size = pick([3, 4, 7, 12]);
  const floats = chance(0.15);
  const [contrast, unit] = [pick([1, 1e3]), floats ? 1 : 10 ** (20 * signed())];
  // A gauge is for rows that sum to 0 exactly, which whole numbers do.
  const exactly = (value) => (floats ? Math.trunc(1000 * value) : unit * value);
  const edges = floats ? [] : [[0, 0, unit]];
  for (let i = 2; i < size; i++) {
    const [j, k] = chance(0.5) ? [i - 1, i - 2] : [i - 2, i - 1];
    const [a, b] = [contrast ** next(), contrast ** next()];
    const taken = (pick([1e-16, 0.3, 0.8, 0.95]) * a * b) / (a + b);
    edges.push([i, j, exactly(a)], [j, k, exactly(b)], [i, k, exactly(-taken)]);
    if (!floats && chance(0.2)) edges.push([i, j, unit * a], [j, j, unit * b], [i, i, -unit * taken]);
  }
  const loads = Array.from({ length: size }, () => unit * signed());
  if (floats) loads[0] -= loads.reduce((sum, load) => sum + load);
  return systemOf(size, edges, (i) => loads[i], floats ? { gauge: "zero-mean" } : {});
}

const hasDetours = (problem) => equationOf(problem).network.edges.list.count > 0 && equationOf(problem).coercivity < 1;

test("every bracket holds the exact value, wherever the refinement stops", { timeout: 3e5 * SCALE }, () => {
  const misses = [];
  const tally = { detoured: 0, tight: 0 };
  const count = 100 * SCALE;
  for (let seed = 0; seed < count; seed++) {
    const random = generator(seed);
    const spec = triangleSpec(random);
    const problem = createProblem(spec);
    const exact = exactProblem(spec);
    tally.detoured += Number(hasDetours(problem) && !equationOf(problem).isMMatrix);
    for (const [kind, predict] of Object.entries(PREDICTIONS)) {
      const u = fieldOf(spec.shape, (i) => predict(exact.solution(i).toNumber(), random));
      const options = {
        measure: random.pick(MEASURES),
        tolerance: random.pick([0.1, 0]),
        maxSteps: random.pick([0, 1, 200]),
        correction: true,
        outputs: { probe: fieldOf(spec.shape, random.signed) },
      };
      const found = encloseError(problem, u, options);
      misses.push(...missesOf(exact, u, options, found).map((name) => `${seed} ${kind}: ${name}`));
      if (kind === "noisy") tally.tight += Number(encloseError(problem, u).converged);
    }
  }
  expect(misses).toEqual([]);
  expect(tally.detoured / count).toBeGreaterThan(0.4);
  expect(tally.tight / count).toBeGreaterThan(0.97);
});

const flat = (negative) => [
  [0, 1, 1],
  [1, 2, 1],
  [0, 2, -negative],
  [1, 1, 1],
];

test("one flat triangle keeps just the share that its detour leaves", () => {
  const { coercivity } = equationOf(createProblem(systemOf(3, flat(0.375), () => 1)));
  expect(coercivity).toBeLessThanOrEqual(0.25);
  expect(coercivity).toBeGreaterThan(0.2499);
});

test("an edge with no detour is charged to its nodes", () => {
  const chain = [0, 1, 2].map((i) => [i, i + 1, 1]);
  const spec = systemOf(4, [...chain, [1, 1, 100], [0, 3, -1 / 64]], () => 1);
  // The chain's three edges in series conduct a third.
  expect(equationOf(createProblem(spec)).coercivity).toBeLessThan(1 - 3 / 64);
});

test("the rounding of a negative edge's flow is allowed for, where a node has no other", () => {
  const spec = systemOf(3, flat(0.3), () => 0);
  const u = fieldOf([3], (i) => (i === 2 ? 0.7 : 0));
  const equation = equationOf(createProblem(spec));
  const { memory, start, startResidual } = equation;
  const bounds = memory.vector();
  equation.startFrom(u);
  equation.residualByNode(start, startResidual, bounds);
  const error = exactProblem(spec)
    .residual(u)[0]
    .sub(Q.of(memory.view(startResidual)[0]))
    .abs();
  expect(error.n).toBeGreaterThan(0n);
  expect(error.atMost(Q.of(memory.view(bounds)[0]))).toBe(true);
});

test.each([
  ["with detours", [...flat(0.3), [0, 0, -0.1]]],
  ["that is factored", [...flat(0.49), [0, 0, -0.01]]],
])("the energy norm of a matrix %s counts its negative edges and sums", (_, edges) => {
  const v = fieldOf([3], (i) => [2, 1, -1][i]);
  const square = edges.reduce((sum, [i, j, t]) => sum + t * (v.data[i] - (i === j ? 0 : v.data[j])) ** 2, 0);
  expect(energyNorm(createProblem(systemOf(3, edges, () => 1)), v) ** 2).toBeCloseTo(square, 12);
});
