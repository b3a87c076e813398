import { expect, test } from "vitest";
import { calibrate, coverageStudy } from "../src/index.js";
import { mean, querySource, repeat } from "./queries.js";

test.each([
  ["ratio", 500, 451],
  ["power", 250, 226],
])("the %s map's mean and spread are the Beta-Binomial's", (mode, n, k) => {
  const study = coverageStudy(...querySource(1)(1000), { mode, calibrationSize: 500, splits: 2000 });
  const p = k / (n + 1);
  expect(Math.abs(study.mean - p)).toBeLessThan(0.002);
  expect(study.std / Math.sqrt((p * (1 - p) * (n + 501)) / (500 * (n + 2)))).toBeCloseTo(1, 1);
  expect([study.min, study.max]).toEqual([Math.min(...study.coverages), Math.max(...study.coverages)]);
});

test("with ties, the mean is that over every possible split", () => {
  const errors = [1, 2, 2, 2, 3, 4, 4, 5];
  const coverages = [];
  for (let mask = 0; mask < 256; mask++) {
    const [chosen, rest] = [1, 0].map((bit) => errors.filter((_, i) => ((mask >> i) & 1) === bit));
    if (chosen.length !== 4) continue;
    coverages.push(calibrate(repeat(4, 1), chosen, { alpha: 0.4 }).evaluate(repeat(4, 1), rest).coverage);
  }
  expect(coverageStudy(repeat(8, 1), errors, { alpha: 0.4, splits: 50_000 }).mean).toBeCloseTo(mean(coverages), 2);
});

test("the seed decides the splits", () => {
  const rows = querySource(2)(100);
  expect(coverageStudy(...rows, { seed: 7 })).toEqual(coverageStudy(...rows, { seed: 7 }));
  expect(coverageStudy(...rows, { seed: 7 }).coverages).not.toEqual(coverageStudy(...rows, { seed: 8 }).coverages);
});

test("too small a set covers everything, and a split needs both parts", () => {
  const rows = querySource(3)(20);
  expect(coverageStudy(...rows, { calibrationSize: 8 })).toMatchObject({ mean: 1, std: 0 });
  expect(() => coverageStudy(...rows, { calibrationSize: 20 })).toThrow(/calibrationSize.*1 to 19/);
});
