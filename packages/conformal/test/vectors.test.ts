import { expect, test } from "vitest";
import {
  calibrate,
  conformalRank,
  coveragePValue,
  loadCalibration,
  logCoveragePValue,
  pacRank,
  weightedQuantile,
} from "../src/index.js";
import vectors from "./data/vectors.json";

function expectClose(actual, expected, tolerance = 1e-12) {
  if (expected === "Infinity" || expected === 0) expect(actual).toBe(Number(expected));
  else expect(Math.abs(actual / expected - 1)).toBeLessThan(tolerance);
}

/** The quantile of the scores 1..n is its own rank. */
function rankUsed(n, options) {
  const errors = new Float64Array(n).map((_, i) => n - i);
  return calibrate(new Float64Array(n).fill(1), errors, options).bound(1);
}

test.each(vectors.rank.cases)("rank for n = $n, alpha = $alpha", ({ n, alpha, k, infinite }) => {
  expect(conformalRank(n, Number(alpha))).toBe(k);
  if (n <= 1e6) expect(rankUsed(n, { alpha: Number(alpha) })).toBe(infinite ? Infinity : k);
});

test.each(vectors.pacRank.cases)("rank for n = $n, alpha = $alpha, delta = $delta", ({ n, alpha, delta, k }) => {
  expect(pacRank(n, Number(alpha), Number(delta))).toBe(k ?? n + 1);
  expect(rankUsed(n, { alpha: Number(alpha), delta: Number(delta) })).toBe(k ?? Infinity);
});

test.each(vectors.coveragePValue.cases)("p-value of $covered in $m, rank $k of $n", (row) => {
  const counts = { size: row.n, rank: row.k, count: row.m, covered: row.covered };
  expectClose(coveragePValue(counts), row.p);
  expectClose(logCoveragePValue(counts) / Math.LN10, row.log10p);
});

test.each(vectors.weightedQuantile.cases)("weighted: $name", ({ scores, weights, testWeight, alpha, q }) => {
  expect(weightedQuantile(scores, weights, testWeight, Number(alpha))).toBe(Number(q));
  const ones = scores.map(() => 1);
  const stored = JSON.stringify(calibrate(ones, scores, { alpha: Number(alpha), weights }));
  expect(loadCalibration(stored).bound(1, { weight: testWeight })).toBe(Number(q));
});

test.each(vectors.split.cases)("split: $name", (row) => {
  const calibration = calibrate(row.residuals, row.errors, { alpha: Number(row.alpha), exponent: row.exponent });
  expect(calibration.rank).toBe(row.k);
  expectClose(calibration.quantile, row.q);
  for (const [i, residual] of row.testResiduals.entries()) expectClose(calibration.bound(residual), row.bounds[i]);
});

test.each(vectors.mondrian.cases)("groups: $name", (row) => {
  const calibration = calibrate(row.residuals, row.errors, { alpha: Number(row.alpha), groups: row.groups });
  for (const { name, size, rank, quantile } of calibration.toJSON().groups) {
    expect({ n: size, k: rank }).toEqual({ n: row.perGroup[name].n, k: row.perGroup[name].k });
    expectClose(Number(quantile), row.perGroup[name].q);
  }
  for (const [i, group] of row.testGroups.entries()) {
    expectClose(calibration.bound(row.testResiduals[i], { group }), row.bounds[i]);
  }
});
