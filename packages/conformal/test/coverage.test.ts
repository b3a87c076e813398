import { describe, expect, test } from "vitest";
import { calibrate, FALSE_ALARM_RATE } from "../src/index.js";
import { seededUniform } from "../src/sampling.js";
import { mean, querySource, repeat } from "./queries.js";

const around = (errors, share) => errors.map((error) => ({ lower: error / (1 + share), upper: error * (1 + share) }));

describe("false alarms on exchangeable data", () => {
  const trials = 3000;
  const allowed = FALSE_ALARM_RATE + 2 * Math.sqrt(FALSE_ALARM_RATE / trials);
  const alarms = (trial) => mean(repeat(trials, 0).map(() => Number(trial().status === "BROKEN")));

  test.each([
    [100, 150, {}],
    [20, 400, {}],
    [100, 150, { mode: "power" }],
    [100, 150, { delta: 0.05 }],
  ])("stay within the rate, calibrating on %d and testing %d with %j", (size, count, options) => {
    const draw = querySource(size + count);
    const rate = alarms(() => calibrate(...draw(size), options).evaluate(...draw(count)));
    expect(rate).toBeLessThan(allowed);
    expect(rate).toBeGreaterThan(FALSE_ALARM_RATE / 3);
  });

  test("stay within the rate for all groups together", () => {
    const draw = querySource(1);
    const groups = repeat(200, 0).map((_, i) => i % 5);
    expect(alarms(() => calibrate(...draw(200), { groups }).evaluate(...draw(200), { groups }))).toBeLessThan(allowed);
  });

  test("stay within the rate under a known shift, whose coverage the weights restore", () => {
    const uniform = seededUniform(2);
    // Calibration has x uniform, deployment has density 3 x^2, and errors grow with x.
    const draw = (power) => {
      const x = repeat(200, 0).map(() => uniform() ** power);
      return { rows: [repeat(200, 1), x.map((v) => v + 0.3 * uniform())], weights: x.map((v) => v * v) };
    };
    const [weighted, plain] = [[], []];
    const rate = alarms(() => {
      const [before, after] = [draw(1), draw(1 / 3)];
      const calibration = calibrate(...before.rows, { weights: before.weights });
      const result = calibration.evaluate(...after.rows, { weights: after.weights });
      weighted.push(result.coverage);
      plain.push(calibrate(...before.rows).evaluate(...after.rows).coverage);
      return result;
    });
    expect(rate).toBeLessThan(allowed);
    expect(mean(weighted)).toBeGreaterThan(0.9);
    expect(mean(weighted)).toBeLessThan(0.92);
    expect(mean(plain)).toBeLessThan(0.8);
  });
});

test("a shift is BROKEN with groups and with weights", () => {
  const draw = querySource(3);
  const groups = repeat(400, 0).map((_, i) => (i < 40 ? "rare" : "common"));
  const [residuals, errors] = draw(400);
  const shifted = errors.map((error, i) => (i < 40 ? 3 * error : error / 2));
  const result = calibrate(...draw(400), { groups }).evaluate(residuals, shifted, { groups });
  expect(result.coverage).toBeGreaterThanOrEqual(0.9);
  expect(result).toMatchObject({ status: "BROKEN", groups: [{ group: "rare", count: 40 }, { missed: 0 }] });
  const weights = repeat(400, 2);
  expect(calibrate(...draw(400), { weights }).evaluate(...draw(400, 1.5), { weights }).status).toBe("BROKEN");
});

test("an infinite bound covers everything", () => {
  expect(calibrate([1], [1]).evaluate([1, 0], [9, Infinity])).toMatchObject({
    coverage: 1,
    pValue: 1,
    status: "holds",
  });
});

test("neededCovered is where the verdict turns", () => {
  const calibration = calibrate(repeat(500, 1), repeat(500, 1));
  const status = (covered) => calibration.evaluate(repeat(150, 1), repeat(150, 2).fill(1, 0, covered)).status;
  expect([calibration.neededCovered(150), calibration.neededCovered(500)]).toEqual([126, 430]);
  expect([status(125), status(126)]).toEqual(["BROKEN", "holds"]);
});

describe("coverage from brackets", () => {
  const draw = querySource(4);
  const rows = draw(500);
  const calibration = calibrate(...rows);

  test.each([
    [1, 0.001, "holds"],
    [1, 0.5, "undecided"],
    [2, 0.1, "BROKEN"],
    [2, 3, "undecided"],
  ])("errors times %d, bracketed within %d: %s", (factor, share, status) => {
    const [residuals, errors] = draw(300, factor);
    const result = calibration.evaluateBrackets(residuals, around(errors, share));
    const { coverage } = calibration.evaluate(residuals, errors);
    expect(result.status).toBe(status);
    expect(result.lower).toBeLessThanOrEqual(coverage);
    expect(result.upper).toBeGreaterThanOrEqual(coverage);
  });

  test("a bound at the upper end has covered, and one at the lower end is open", () => {
    const bound = calibration.bound(1);
    expect(calibration.limits(1)).toEqual([bound]);
    expect(calibration.judge(1, { lower: 0, upper: bound })).toBe("covered");
    expect(calibration.judge(1, { lower: bound, upper: Infinity })).toBe("open");
    expect(calibration.judge(1, { lower: 1.001 * bound, upper: Infinity })).toBe("missed");
  });

  test("labels slightly off the solution leave near misses open", () => {
    const blurred = calibrate(...rows, { labelDistance: 1e-3 });
    const bound = blurred.bound(0.1);
    const at = (error) => blurred.judge(0.1, { lower: error, upper: error });
    expect([-2e-3, -1e-3, 1e-3, 2e-3].map((step) => at(bound + step))).toEqual(["covered", "open", "open", "missed"]);
    expect(blurred.limits(0.1)).toHaveLength(2);
  });

  test("a calibration on another problem's labels is never refuted", () => {
    const foreign = calibrate(...rows, { labelDistance: 0.05 });
    const [residuals, errors] = draw(300, 10);
    const result = foreign.evaluateBrackets(residuals, around(errors, 0));
    expect(result).toMatchObject({ status: "undecided", lower: 0, upper: 1 });
    expect(foreign.limits(1)).toEqual([]);
    expect(foreign.evaluate(residuals, errors).status).toBe("BROKEN");
  });
});
