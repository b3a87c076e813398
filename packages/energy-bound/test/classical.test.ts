import {
  createProblem,
  darcyProblem,
  errorAgainst,
  gaussianRandomField,
  residual,
  SCHEMES,
  solve,
} from "@rb/fv-operators";
import { describe, expect, test } from "vitest";
import { energyErrorBound, hasClassicalBound, residualScore } from "../src/index.js";

const count = (shape) => shape.reduce((a, b) => a * b, 1);
const fieldOf = (shape, at) => ({ shape, data: new Float64Array(count(shape)).map((_, i) => at(i)) });

/** With k = 1 the bound is the error itself. Whole numbers and widths 1, 2 and 4 keep the oracle exact. */
function manufactured(shape) {
  const widths = shape.map((_, axis) => 2 ** axis);
  const volume = count(widths);
  const truth = fieldOf(shape, (i) => ((i * i * 7 + i * 3) % 23) - 8).data;
  const supply = new Float64Array(truth.length);
  for (const [axis, size] of shape.entries()) {
    const stride = count(shape.slice(axis + 1));
    for (const [i, here] of truth.entries()) {
      const position = Math.floor(i / stride) % size;
      const below = position > 0 ? truth[i - stride] : -here;
      const above = position < size - 1 ? truth[i + stride] : -here;
      supply[i] += ((2 * here - below - above) * volume) / widths[axis] ** 2;
    }
  }
  const problemAt = (k, scale) =>
    createProblem({
      grid: { size: shape.map((size, axis) => size * widths[axis]) },
      k,
      source: fieldOf(shape, (i) => (supply[i] * k * scale) / volume),
    });
  return { problemAt, truth, energy: Math.sqrt(supply.reduce((sum, b, i) => sum + b * truth[i], 0)) };
}

function expectSharp(shape, k = 1, scale = 1) {
  const { problemAt, truth, energy } = manufactured(shape);
  const half = fieldOf(shape, (i) => (truth[i] * scale) / 2);
  const { bound, relative } = energyErrorBound(problemAt(k, scale), half);
  const excess = bound / ((energy * scale * Math.sqrt(k)) / 2) - 1;
  expect(excess, `${shape}`).toBeGreaterThan(0);
  expect(excess, `${shape}`).toBeLessThan(1e-8);
  expect(relative).toBeCloseTo(1, 7);
}

describe("the sine transform's bound", () => {
  test("is exact for k = 1 at every length, along every axis", () => {
    for (let n = 1; n <= 132; n++) {
      for (const shape of [[n], [n, n], [3, n], [n, 1 + (n % 7), 5], [2, n, 1 + (n % 11)]]) expectSharp(shape);
    }
  });

  test.each([[[241, 241]], [[421, 421]], [[512, 300]], [[17, 127, 127]], [[2, 3, 1009]]])("is exact on %j", (shape) => {
    expectSharp(shape);
  });

  test("is the same at scales from 1e-20 to 1e20", () => {
    for (const k of [2 ** -68, 2 ** 68]) for (const scale of [2 ** -68, 2 ** 68]) expectSharp([29, 16], k, scale);
  });

  test("is the residual's norm in the inverse Laplacian over the root of the smallest k", () => {
    const shape = [31, 18];
    const problem = darcyProblem(fieldOf(shape, (i) => (i % 7 < 3 ? 3 : 12)));
    const u = fieldOf(shape, (i) => 1e-3 * Math.sin(i));
    const r = residual(problem, u).data;
    const x = solve(createProblem({ k: 1, source: fieldOf(shape, (i) => r[i] * r.length) })).data;
    const expected = Math.sqrt(r.reduce((sum, entry, i) => sum + entry * x[i], 0) / 3);
    expect(energyErrorBound(problem, u).bound / expected).toBeCloseTo(1, 9);
  });

  test("holds when rounding hides the whole residual", () => {
    // One cell has K = 12, and the double nearest 1/12 is 2^-56 / 3 below it.
    const problem = createProblem({ shape: [1], k: 3 });
    const u = fieldOf([1], () => 1 / 12);
    expect(residual(problem, u).data[0]).toBe(0);
    const { bound } = energyErrorBound(problem, u);
    expect(bound).toBeGreaterThan((Math.sqrt(12) * 2 ** -56) / 3);
    expect(bound).toBeLessThan(1e-14);
  });

  test("gives Infinity, not NaN, for a zero or overflowing prediction, and names a cell that is not finite", () => {
    const problem = createProblem({ shape: [4, 5], k: 1 });
    const boundOf = (at) => energyErrorBound(problem, fieldOf([4, 5], at));
    expect(boundOf(() => 0).relative).toBe(Infinity);
    expect(boundOf((i) => (-1) ** i * 1e308)).toEqual({ bound: Infinity, relative: Infinity });
    expect(() => boundOf((i) => (i === 7 ? Number.NaN : 0))).toThrow(/prediction .* \(1, 2\)/);
  });
});

describe("without a sine transform", () => {
  const shape = [9, 7];
  const specAt = (offset) => ({
    grid: { size: [2, 1] },
    k: fieldOf(shape, (i) => 1 + (i % 3)),
    boundary: { "x-": { value: offset }, "y+": { h: 4, ambient: offset + 1 }, others: { inflow: 0.5 } },
    active: fieldOf(shape, (i) => (i === 31 ? 0 : 1)),
    fixed: { where: fieldOf(shape, (i) => (i === 17 ? 1 : 0)), value: offset + 2 },
  });
  const noise = gaussianRandomField(shape, { seed: 1 }).data;
  const perturbed = (truth) => fieldOf(shape, (i) => truth.data[i] + noise[i]);

  test.each(SCHEMES)("the bound holds, within the root of the contrast, in %s", (scheme) => {
    const problem = createProblem({ ...specAt(300), scheme, reaction: 0.1 });
    const truth = solve(problem);
    const u = perturbed(truth);
    const ratio = energyErrorBound(problem, u).bound / errorAgainst(problem, u, truth).energy;
    expect(hasClassicalBound(problem)).toBe(false);
    expect(ratio).toBeGreaterThan(1.05);
    expect(ratio).toBeLessThan(Math.sqrt(3));
  });

  test("the score ignores an offset", () => {
    const [cold, hot] = [0, 300].map((offset) => {
      const problem = createProblem(specAt(offset));
      return residualScore(problem, perturbed(solve(problem)));
    });
    expect(cold.value).toBeGreaterThan(1e-3);
    expect(hot.value / cold.value).toBeCloseTo(1, 8);
  });
});

test("the scores that calibrations store keep their names and formulas", () => {
  const u = fieldOf([2], (i) => i + 1);
  const scoreWith = (side) =>
    residualScore(
      createProblem({ shape: [2], grid: { size: [2] }, k: 1, boundary: { "x-": { value: 0 }, "x+": side } }),
      u,
    );
  // K = [[3, -1], [-1, 3]] and r = [0, -4].
  expect(scoreWith({ value: 0 })).toEqual({ name: "classical-relative", value: expect.closeTo(Math.sqrt(6 / 11), 10) });
  // K = [[3, -1], [-1, 1]] and r = [0, 2].
  expect(scoreWith({ inflow: 2 })).toEqual({ name: "jacobi-relative", value: expect.closeTo(Math.sqrt(4 / 3), 10) });
});
