import { expect, test } from "vitest";
import { calibrate, loadCalibration } from "../src/index.js";
import { querySource, repeat } from "./queries.js";

// Users keep these files: this one must open in every release.
const VERSION_1 = {
  format: "rb-calibration",
  schemaVersion: 1,
  alpha: 0.1,
  mode: "ratio",
  exponent: 1,
  size: 9,
  rank: 9,
  quantile: 2,
  range: { lower: 1, upper: 1 },
  labels: { distance: 1e-8, medianError: 2 },
  context: { grid: { shape: [32, 32], size: [1, 1] }, scheme: "cell-harmonic", model: "abc" },
};

test("version 1 is written and read", () => {
  const made = calibrate(repeat(9, 1), repeat(9, 2), { context: VERSION_1.context, labelDistance: 1e-8 });
  expect(made.toJSON()).toEqual(VERSION_1);
  expect(loadCalibration(`\uFEFF${JSON.stringify(VERSION_1)}\r\n`).bound(3)).toBe(6);
});

const groups = repeat(90, 0).map((_, i) => ["__proto__", 1, "b"][i % 3]);
const weights = repeat(90, 0).map((_, i) => 1 + (i % 7) / 10);

test.each([
  [{ mode: "power", delta: 0.2 }, {}],
  [{ alpha: 0.001, labelDistance: Infinity }, {}],
  [{ groups }, { group: "__proto__" }],
  [{ weights }, { weight: 1.5 }],
  [
    { groups, weights },
    { group: 1, weight: 1.5 },
  ],
])("a round trip loses nothing (%#)", (options, query) => {
  const [residuals, errors] = querySource(1)(90);
  [residuals[88], residuals[89]] = [0, Infinity];
  const made = calibrate(residuals, errors, options);
  const loaded = loadCalibration(JSON.stringify(made));
  expect(loaded.toJSON()).toEqual(made.toJSON());
  expect(loaded.bound(0.3, query)).toBe(made.bound(0.3, query));
  expect(loaded.labelsAgree).toBe(made.labelsAgree);
});

test.each([
  [{ format: undefined }, /format/],
  [{ schemaVersion: 2, novelty: 1 }, /later release/],
  [{ novelty: 1 }, /unknown key "novelty"/],
  [{ quantile: null }, /quantile/],
  [{ quantile: -1 }, /quantile/],
  [{ alpha: 0.01 }, /rank must be 10/],
  [{ size: 8 }, /"Infinity" for so few/],
  [{ exponent: 0.5 }, /exponent/],
  [{ range: undefined }, /range/],
  [{ range: { lower: 2, upper: 1 } }, /range.lower/],
  [{ labels: { distance: 0 } }, /labels.medianError/],
  [{ groups: [] }, /sum over the groups/],
  [{ weighted: { scores: [1], weights: [1] } }, /weighted.scores/],
  [{ context: [] }, /context/],
])("a file changed by %j is refused", (change, message) => {
  expect(() => loadCalibration(JSON.stringify({ ...VERSION_1, ...change }))).toThrow(message);
});

test.each(["", '{"format":', "null", "[]"])("the text %j is bad input", (text) => {
  expect(() => loadCalibration(text)).toThrow(expect.objectContaining({ code: "RB_BAD_INPUT" }));
});

test("another context is refused, in the keys that both sides know", () => {
  const calibration = loadCalibration(VERSION_1);
  const same = { grid: { size: Float64Array.of(1, 1), shape: [32, 32] }, model: undefined, residual: "any" };
  expect(() => calibration.assertContext(same)).not.toThrow();
  expect(() => calibration.assertContext({ scheme: "node-harmonic", model: "xyz" })).toThrow(
    'made for scheme "cell-harmonic", not "node-harmonic", and for model "abc", not "xyz"',
  );
  expect(() => calibration.assertContext({ grid: { shape: [64, 64], size: [1, 1] } })).toThrow(/grid/);
});
