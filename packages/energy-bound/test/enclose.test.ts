// Grids too large for exact arithmetic, against a direct solve.
import {
  createProblem,
  darcyProblem,
  errorAgainst,
  gaussianRandomField,
  solve,
  sparseMatrix,
  thresholdField,
  withLoads,
} from "@rb/fv-operators";
import { describe, expect, test } from "vitest";
import { encloseError, encloseErrors } from "../src/index.js";
import { fieldOf, generator, randomSpec } from "./exact/cases.js";

/** Banded Gaussian elimination, which shares nothing with the multigrid. */
function solveDirectly(problem) {
  const { matrix, rhs, cells } = sparseMatrix(problem);
  const band = problem.shape.slice(1).reduce((a, b) => a * b, 1);
  const rows = Array.from(cells, () => new Float64Array(band + 1));
  for (const [i, row] of rows.entries()) {
    for (let e = matrix.rowStart[i]; e < matrix.rowStart[i + 1]; e++) {
      if (matrix.columns[e] >= i) row[matrix.columns[e] - i] = matrix.values[e];
    }
  }
  for (const [i, row] of rows.entries()) {
    for (let a = 1; a <= band && i + a < rows.length; a++) {
      for (let b = a; b <= band; b++) rows[i + a][b - a] -= (row[a] / row[0]) * row[b];
      rhs[i + a] -= (row[a] / row[0]) * rhs[i];
    }
  }
  const u = fieldOf(problem.shape, () => 0);
  for (let i = rows.length - 1; i >= 0; i--) {
    for (let a = 1; a <= band && i + a < rows.length; a++) rhs[i] -= rows[i][a] * rhs[i + a];
    rhs[i] /= rows[i][0];
    u.data[cells[i]] = rhs[i];
  }
  return u;
}

const noise = (shape, seed, alpha = 2) => gaussianRandomField(shape, { seed, alpha, tau: 9 });
const mapped = ({ shape, data }, f) => ({ shape, data: data.map(f) });
const twoPhase = (shape, high) => thresholdField(noise(shape, 1), { low: 1, high });
const perturbed = (truth) => {
  const { data } = noise(truth.shape, 2);
  return mapped(truth, (x, i) => x * (1 + 0.1 * data[i]));
};

const KEYS = { energy: "energy", l2: "l2", "relative-l2": "relativeL2", max: "max" };
const baffles = fieldOf([31, 24], (i) =>
  Number(!(Math.floor(i / 24) % 3 === 2 && (i % 48 < 24 ? i % 24 < 22 : i % 24 > 1))),
);

describe.each([
  ["contrast 4", { k: twoPhase([64, 64], 4) }, 5],
  ["prime sizes", { k: twoPhase([29, 83], 4) }, 6],
  ["contrast 1e6", { k: twoPhase([67, 67], 1e6) }, 14],
  ["log-normal", { k: mapped(noise([61, 61], 3, 1.2), (x) => Math.exp(4 * x)) }, 14],
  ["stretched cells", { k: twoPhase([50, 40], 4), grid: { size: [1000, 1] } }, 6],
  ["a solid", { k: [twoPhase([13, 10, 9], 100), 1, 30] }, 12],
  ["a line", { k: twoPhase([501], 50) }, 14],
  ["thin baffles", { k: 1, active: baffles, boundary: { "x-": { value: 0 }, others: { inflow: 0 } } }, 12],
])("%s", (_, spec, mostSteps) => {
  test.each(Object.entries(KEYS))("%s is within 10 %% of the true error in a few steps", (measure, key) => {
    const problem = createProblem(spec);
    const truth = solveDirectly(problem);
    const u = perturbed(truth);
    const found = encloseError(problem, u, { measure });
    for (const [name, error] of Object.entries(errorAgainst(problem, u, truth))) {
      expect(found[name].lower).toBeLessThanOrEqual(error * (1 + 1e-6));
      expect(found[name].upper).toBeGreaterThanOrEqual(error * (1 - 1e-6));
    }
    expect(found.converged).toBe(true);
    expect(found[key].upper).toBeLessThanOrEqual(1.1 * found[key].lower);
    expect(found.steps).toBeLessThanOrEqual(measure === "energy" ? 3 : mostSteps);
  });
});

test("random problems of every kind reach the tolerance", () => {
  const loose = [];
  for (let seed = 0; seed < Number(process.env.RB_MEDIUM_PROBLEMS ?? 150); seed++) {
    const random = generator(seed);
    const shape = random.pick([[40], [17, 23], [1, 30], [30, 2], [7, 6, 9], [5, 1, 12]]);
    const spec = { ...randomSpec(random, shape), reaction: undefined, active: undefined };
    if (JSON.stringify(spec, (_, x) => (Number.isNaN(x) ? "gap" : x)).includes("gap")) continue;
    const problem = createProblem({ ...spec, boundary: { ...spec.boundary, "x-": { value: 0 } } });
    const u = fieldOf(shape, () => 0);
    const measure = random.pick(Object.keys(KEYS));
    const found = encloseError(problem, u, { measure });
    const isExact = found.l2.upper < 1e-100 || found[KEYS[measure]].upper < 1e-100;
    if (!found.converged && !isExact) loose.push(seed);
  }
  expect(loose).toEqual([]);
});

describe("refinement", () => {
  const problem = darcyProblem(twoPhase([48, 48], 20));
  const truth = solveDirectly(problem);
  const u = perturbed(truth);
  const errors = errorAgainst(problem, u, truth);

  test.each([1 - 1e-6, 1 + 1e-6])("goes on while a limit at %d of the error is inside the bracket", (share) => {
    const limit = share * errors.relativeL2;
    const { lower, upper } = encloseError(problem, u, { limits: { "relative-l2": limit } }).relativeL2;
    expect(share < 1 ? lower > limit : upper <= limit).toBe(true);
  });

  test("does only what the verdict needs at an infinite tolerance", () => {
    const quick = encloseError(problem, u, { tolerance: Infinity, limits: { l2: 20 * errors.l2 } });
    expect(quick.l2.upper).toBeLessThanOrEqual(20 * errors.l2);
    expect(quick.steps).toBeLessThan(encloseError(problem, u).steps);
  });

  test("says when the cap stopped it", () => {
    expect(encloseError(problem, u, { tolerance: 1e-9, maxSteps: 2 })).toMatchObject({ converged: false, steps: 2 });
  });

  test("stops soon at the floor on an exact prediction", () => {
    const found = encloseError(problem, solve(problem));
    expect(found.converged).toBe(false);
    expect(found.relativeL2.upper).toBeLessThan(1e-11);
    expect(found.steps).toBeLessThan(5);
  });

  test("resolves the rounding of an exact prediction to float32", () => {
    expect(encloseError(problem, { shape: truth.shape, data: Float32Array.from(truth.data) }).converged).toBe(true);
  });

  test("gives a better field, and a map of the error", () => {
    const { corrected, errorMap, l2 } = encloseError(problem, u, { measure: "max", correction: true });
    expect(errorAgainst(problem, corrected.field, truth).l2).toBeLessThanOrEqual(corrected.l2);
    expect(corrected.l2).toBeLessThan(l2.lower / 10);
    expect(errorMap.radius).toBeLessThan(errors.max / 10);
  });

  test("brackets the side flows tightly, and they add up to the source", () => {
    const flows = Object.values(encloseError(problem, u, { flows: true }).flows);
    const [lower, upper] = ["lower", "upper"].map((end) => flows.reduce((sum, flow) => sum + flow[end], 0));
    expect(lower).toBeLessThanOrEqual(1);
    expect(upper).toBeGreaterThanOrEqual(1);
    expect(upper - lower).toBeLessThan(1e-3);
  });

  test("is not disturbed by an offset", () => {
    const warm = createProblem({ k: problem.k[0], boundary: { others: { value: 300 } } });
    const found = encloseError(
      warm,
      mapped(u, (x) => x + 300),
      { measure: "l2", tolerance: 1e-6 },
    );
    expect(found.converged).toBe(true);
    expect(found.l2.upper / errors.l2).toBeCloseTo(1, 5);
  });

  test("does not depend on what came before", () => {
    const problems = [problem, withLoads(problem, { source: -3 }), problem];
    const options = { flows: true, tolerance: 0 };
    const together = encloseErrors(problems, [truth, u, u], options);
    expect(together[2]).toEqual(encloseError(darcyProblem(problem.k[0]), u, options));
  });

  test("is unbounded, never wrong, where squares overflow", () => {
    const found = encloseError(
      problem,
      mapped(u, (x) => x * 1e200),
    );
    expect(found.energy).toEqual({ lower: 0, upper: Infinity });
    expect(found.l2).toEqual({ lower: 0, upper: Infinity });
  });

  test.each([
    [{ measure: "peak" }, /use one of relative-l2/],
    [{ tolerance: -1 }, /tolerance/],
    [{ limits: { l3: 1 } }, /"l3"/],
    [{ limits: { max: Number.NaN } }, /NaN/],
    [{ outputs: { probe: mapped(u, () => Number.NaN) } }, /outputs.probe must be finite/],
  ])("refuses %j", (options, message) => {
    expect(() => encloseError(problem, u, options)).toThrow(message);
  });
});

test("a prescribed flow too small for a double is still inside its bracket", () => {
  const boundary = { "x-": { inflow: 1e-300 }, others: { value: 0 } };
  const problem = createProblem({ shape: [1, 1], grid: { size: [1e-29, 1e-29] }, k: 1, boundary });
  const { flows } = encloseError(
    problem,
    fieldOf([1, 1], () => 0),
    { flows: true },
  );
  expect(flows["x-"].lower).toBeLessThan(0);
});

test("a wall value whose product underflows is still under the peak's upper end", () => {
  // The wall stands inflow * 5e-30 / k = 5e-270 above its fixed cell.
  const boundary = { "x-": { inflow: 1e-300 }, "x+": { value: 0 } };
  const fixed = { where: fieldOf([1], () => 1), value: 0 };
  const problem = createProblem({ grid: { size: [1e-29] }, k: 1e-60, boundary, fixed });
  const u = fieldOf([1], () => 0);
  expect(encloseError(problem, u).peak.upper).toBeGreaterThan(5e-270);
});
