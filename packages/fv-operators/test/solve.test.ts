import { describe, expect, test } from "vitest";
import {
  createProblem,
  darcyProblem,
  diagonal,
  energyNorm,
  errorAgainst,
  externalFlows,
  gaussianRandomField,
  heatConductionProblem,
  l2Norm,
  residual,
  solve,
  sparseMatrix,
  thresholdField,
  volumes,
  wallValues,
} from "../src/index.js";
import { largestSize, tabulate } from "./fields.js";

const twoPhase = (shape, high) => thresholdField(gaussianRandomField(shape, { seed: 1, tau: 9 }), { low: 1, high });

describe("the reference solution's residual is of round-off size", () => {
  const shapes = [[1, 1], [1, 7], [32, 32], [29, 85], [101], [11, 12, 13]];
  test.each(shapes.flatMap((shape) => [4, 1e6, 1e10].map((contrast) => [shape, contrast])))(
    "%j at %d",
    (shape, contrast) => {
      const problem = darcyProblem(twoPhase(shape, contrast));
      const u = solve(problem);
      expect(largestSize(u)).toBeGreaterThan(0);
      expect(largestSize(residual(problem, u))).toBeLessThan(1e-14 * largestSize(u) * largestSize(diagonal(problem)));
    },
  );
});

describe("a manufactured solution converges at second order", () => {
  // u = sin(pi x) sin(pi y), k = 1 + x y.
  const { sin, cos, PI } = Math;
  const exact = (x, y) => sin(PI * x) * sin(PI * y);
  const source = (x, y) =>
    2 * PI * PI * (1 + x * y) * exact(x, y) - PI * (y * cos(PI * x) * sin(PI * y) + x * sin(PI * x) * cos(PI * y));

  test.each(["cell-harmonic", "cell-arithmetic", "node-harmonic", "node-arithmetic"])("%s", (scheme) => {
    const [coarse, fine] = [16, 32].map((n) => {
      const onNodes = scheme.startsWith("node");
      const shape = onNodes ? [n + 1, 2 * n + 1] : [n, 2 * n];
      const shift = onNodes ? 0 : 0.5;
      const sample = (f) => tabulate(shape, (i, j) => f((i + shift) / n, (j + shift) / (2 * n)));
      const problem = createProblem({ scheme, k: sample((x, y) => 1 + x * y), source: sample(source) });
      return errorAgainst(problem, solve(problem), sample(exact)).l2;
    });
    expect(Math.log2(coarse / fine)).toBeCloseTo(2, 1);
  });
});

test("NAFEMS T4: the wall at x = 0.6, y = 0.2 is at 18.3 C", () => {
  const film = { h: 750, ambient: 0 };
  const boundary = { "x-": { inflow: 0 }, "x+": film, "y-": { value: 100 }, "y+": film };
  const problem = createProblem({ shape: [60, 100], grid: { size: [0.6, 1] }, k: 52, source: 0, boundary });
  const wall = wallValues(problem, solve(problem), "x+").data;
  expect(((wall[19] + wall[20]) / 2).toFixed(1)).toBe("18.3");
});

test("a layered wall matches its closed form", () => {
  const widths = [0.02, 0.05, 0.05, 0.1, 0.013];
  const k = [0.7, 0.04, 0.04, 1.7, 0.2];
  const boundary = { "x-": { h: 8, ambient: 20 }, "x+": { value: -5 } };
  const problem = createProblem({ grid: { widths: [widths] }, k: tabulate([5], (i) => k[i]), source: 0, boundary });
  const before = (cell) => widths.slice(0, cell).reduce((sum, width, i) => sum + width / k[i], 1 / 8);
  const flux = 25 / before(5);
  const u = solve(problem);
  for (const [i, value] of u.data.entries())
    expect(value).toBeCloseTo(20 - flux * (before(i) + widths[i] / (2 * k[i])), 11);
  expect(wallValues(problem, u, "x-").data[0]).toBeCloseTo(20 - flux / 8, 11);
  expect(externalFlows(problem, u)).toEqual({ inflow: expect.closeTo(flux, 10), outflow: expect.closeTo(flux, 10) });
});

test("the sparse matrix, the residual and the norms describe one system", () => {
  const shape = [4, 5, 3];
  const problem = createProblem({
    grid: { size: [1, 2, 3] },
    k: [twoPhase(shape, 9), 2, 3],
    reaction: 0.5,
    active: tabulate(shape, (i, j) => Number(i !== 1 || j !== 2)),
    fixed: { where: tabulate(shape, (i, j) => Number(i + j === 6)), value: 7 },
    boundary: { "x-": { inflow: 3 }, others: { h: 2, ambient: 300 } },
  });
  const u = gaussianRandomField(shape, { seed: 2 });
  const { matrix, rhs, cells } = sparseMatrix(problem);
  const r = residual(problem, u).data;
  expect(matrix.size).toBe(60 - 3 - 6);
  let energy = 0;
  for (const [row, cell] of cells.entries()) {
    let ku = 0;
    for (let e = matrix.rowStart[row]; e < matrix.rowStart[row + 1]; e++) {
      ku += matrix.values[e] * u.data[cells[matrix.columns[e]]];
    }
    expect(r[cell]).toBeCloseTo(rhs[row] - ku, 10);
    energy += ku * u.data[cell];
  }
  expect(energyNorm(problem, u)).toBeCloseTo(Math.sqrt(energy), 12);
  expect(volumes(problem).data.reduce((a, b) => a + b)).toBeCloseTo(5.7, 12);
  expect(
    l2Norm(
      problem,
      tabulate(shape, () => 2),
    ),
  ).toBeCloseTo(2 * Math.sqrt(5.7), 12);
});

test("no source and zero walls give a zero field", () => {
  expect(largestSize(solve(heatConductionProblem(twoPhase([6, 6], 4), 0)))).toBe(0);
});
