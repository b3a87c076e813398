import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { calibrate, conformalRank, minimumSize, pacRank, weightedQuantile } from "../src/index.js";
import surrogates from "./data/surrogate-scores.json";
import { mean, querySource, repeat } from "./queries.js";

describe("trained surrogates, calibrated on 500 held-out queries", () => {
  test.each([
    ["fno", "ratio", "heldout", 89.4, "holds"],
    ["fno", "ratio", "contrast", 26.7, "BROKEN"],
    ["fno", "ratio", "tau9", 96.7, "holds"],
    ["fno", "power", "contrast", 0, "BROKEN"],
    ["deeponet", "ratio", "heldout", 88.4, "holds"],
    ["deeponet", "ratio", "contrast", 94, "holds"],
    ["deeponet", "ratio", "tau9", 76, "BROKEN"],
    ["deeponet", "power", "contrast", 14.7, "BROKEN"],
  ])("%s, %s map, on %s covers %d percent", (model, mode, set, percent, status) => {
    const { residuals, errors } = surrogates[model].heldout;
    const calibration = calibrate(residuals.slice(0, 500), errors.slice(0, 500), { mode });
    const queries = surrogates[model][set];
    const result = calibration.evaluate(queries.residuals.slice(-500), queries.errors.slice(-500));
    expect(100 * result.coverage).toBeCloseTo(percent, 1);
    expect(result.status).toBe(status);
  });
});

test("the quantile is that of a full sort, and the input is left alone", () => {
  const score = fc.oneof(fc.integer({ min: 0, max: 3 }), fc.double({ min: 0, noNaN: true }));
  const property = fc.property(
    fc.array(score, { size: "medium" }),
    fc.integer({ min: 1, max: 99 }),
    (list, percent) => {
      const errors = Float64Array.from(list);
      const expected = errors.toSorted()[conformalRank(list.length, percent / 100) - 1] ?? Infinity;
      expect(calibrate(repeat(list.length, 1), errors, { alpha: percent / 100 }).quantile).toBe(expected);
      expect([...errors]).toEqual(list);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a tied query is covered, however its score rounds", () => {
  const value = fc.double({ min: 0, noNaN: true });
  const property = fc.property(value, value, fc.constantFrom(0, 0.7, 1, 2), (residual, error, exponent) => {
    return calibrate(repeat(9, residual), repeat(9, error), { exponent }).bound(residual) >= error;
  });
  fc.assert(property, { seed: 2, numRuns: 3000, examples: [[49, 1, 1]] });
});

test("zero and Infinity have defined results", () => {
  const usual = calibrate(repeat(9, 1), repeat(9, 2));
  expect([usual.bound(0), usual.bound(Infinity)]).toEqual([0, Infinity]);
  const exact = calibrate(repeat(9, 0), repeat(9, 0));
  expect([exact.bound(1), exact.bound(Infinity)]).toEqual([0, Infinity]);
  expect(calibrate(repeat(9, 0), repeat(9, 1)).bound(0)).toBe(Infinity);
  expect(calibrate(repeat(9, -0), repeat(9, 1)).bound(1)).toBe(Infinity);
  expect(calibrate([], [], { mode: "power" }).bound(0)).toBe(Infinity);
});

test("the range is that of the residuals", () => {
  const calibration = calibrate([0.2, 0.1, 0.4], [1, 1, 1]);
  expect([0.09, 0.1, 0.4, 0.41].map((residual) => calibration.inRange(residual))).toEqual([false, true, true, false]);
  expect(calibrate([], []).inRange(0)).toBe(false);
});

describe("the power map", () => {
  test("finds the exponent on rows that it does not calibrate on", () => {
    const [residuals, errors] = querySource(1, 0.6)(2000);
    const calibration = calibrate(residuals, errors, { mode: "power", fitSize: 1500 });
    expect(calibration.exponent).toBeCloseTo(0.6, 1);
    const { exponent } = calibration;
    expect(calibration.toJSON()).toEqual(calibrate(residuals.slice(1500), errors.slice(1500), { exponent }).toJSON());
  });

  test("keeps its coverage on a table sorted by error", () => {
    const draw = querySource(2, 0.6);
    const rows = draw(2000);
    const order = [...rows[1].keys()].sort((a, b) => rows[1][b] - rows[1][a]);
    const [residuals, errors] = rows.map((column) => order.map((row) => column[row]));
    const { coverage } = calibrate(residuals, errors, { mode: "power" }).evaluate(...draw(5000));
    expect(Math.abs(coverage - 0.9)).toBeLessThan(0.025);
  });

  test("keeps every group of a table ordered by group", () => {
    const groups = [...repeat(100, "a"), ...repeat(100, "b")];
    const calibration = calibrate(...querySource(3)(200), { mode: "power", groups });
    expect(calibration.bound(1, { group: "a" })).toBeLessThan(2);
  });

  test("never falls with the residual, and is the ratio map when there is no slope", () => {
    expect(calibrate(...querySource(4, -1)(100), { mode: "power" }).exponent).toBe(0);
    expect(calibrate(repeat(40, 0.3), querySource(4)(40)[1], { mode: "power" }).exponent).toBe(1);
  });
});

test("with delta, few calibration sets cover less than the target", () => {
  const draw = querySource(5);
  // Scores are uniform on [0.5, 1.5], so the true coverage is the quantile less 0.5.
  const short = (delta) => mean(repeat(2000, 0).map(() => +(calibrate(...draw(100), { delta }).quantile < 1.4)));
  expect(short(0.05)).toBeLessThan(0.05);
  expect(short(undefined)).toBeGreaterThan(0.4);
});

test.each([[0.1], [0.03], [0.7], [0.1, 0.05], [0.5, 0.125], [0.2, 0.512], [0.5, 0.9], [1e-4, 0.01]])(
  "minimumSize(%d, %d) is the first size with a finite bound",
  (alpha, delta) => {
    const rank = (size) => (delta ? pacRank(size, alpha, delta) : conformalRank(size, alpha));
    const size = minimumSize(alpha, delta);
    expect([rank(size - 1), rank(size)]).toEqual([size, size]);
  },
);

test("equal weights give the unweighted quantile on a large set", () => {
  const [, scores] = querySource(6)(9999);
  scores[0] = -0;
  scores[1] = Infinity;
  expect(weightedQuantile(scores, repeat(9999, 0.1), 0.1, 0.3)).toBe(scores.toSorted((a, b) => a - b)[6999]);
});

test.each([
  [() => calibrate([1, Number.NaN], [1, 1]), /residuals\[1\].*NaN/],
  [() => calibrate([1, 1], [1, -2]), /errors\[1\].*-2/],
  [() => calibrate([1, null], [1, 1]), /residuals\[1\].*null/],
  [() => calibrate(["1"], [1]), /residuals\[0\]/],
  [() => calibrate([1, 1], [1]), /errors has 1 entries for 2/],
  [() => calibrate(3, [1]), /must be an array/],
  [() => calibrate([1], [1], { alpha: 10 }), /alpha/],
  [() => calibrate([1], [1], { delta: 0 }), /delta/],
  [() => calibrate([1], [1], { confidence: 0.99 }), /unknown key "confidence"/],
  [() => calibrate([1], [1], { mode: "log" }), /mode/],
  [() => calibrate([1], [1], { mode: "ratio", exponent: 2 }), /exponent 1/],
  [() => calibrate([1], [1], { fitSize: 1 }), /fitSize/],
  [() => calibrate([1], [1], { weights: [Infinity] }), /weights\[0\]/],
  [() => calibrate([1], [1], { weights: [1], delta: 0.1 }), /delta/],
  [() => calibrate([1], [1], { groups: [null] }), /groups\[0\]/],
  [() => calibrate([1], [1]).bound(Number.NaN), /residual/],
  [() => calibrate([1], [1]).bound(1, { group: "a" }), /without groups/],
  [() => calibrate([1], [1], { groups: ["a"] }).bound(1), /with groups/],
  [() => calibrate([1], [1], { weights: [1] }).bound(1), /with weights/],
  [() => calibrate([1], [1]).evaluate([], []), /at least one/],
  [() => calibrate([1], [1]).evaluateBrackets([1], [{ lower: 0, upper: null }]), /brackets\[0\]/],
])("bad input %# is refused by name", (call, message) => {
  expect(call).toThrow(expect.objectContaining({ code: "RB_BAD_INPUT", message: expect.stringMatching(message) }));
});

test.each([200, 5000])("%i weighted scores of every size are ranked with their own weights", (count) => {
  const scores = Array.from({ length: count }, (_, i) => (i % 50 === 0 ? -0 : Math.exp(300 * Math.sin(i))));
  const weights = scores.map((_, i) => i % 4);
  const repeated = scores.flatMap((score, i) => repeat(weights[i], score)).sort((a, b) => a - b);
  for (const alpha of [0.5, 0.25, 0.125]) {
    expect(weightedQuantile(scores, weights, 1, alpha)).toBe(repeated[conformalRank(repeated.length, alpha) - 1]);
  }
});

test("labels in too small a unit are not excused by the huge errors that they cause", () => {
  expect(calibrate([1, 1, 1], [19, 19, 19], { labelDistance: 0.95 }).labelsAgree).toBe(false);
});
