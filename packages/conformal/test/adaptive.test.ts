import { expect, test } from "vitest";
import { adaptiveCalibration, calibrate } from "../src/index.js";
import { querySource, repeat } from "./queries.js";

test("it starts as the split bound", () => {
  const rows = querySource(1)(200);
  expect(adaptiveCalibration(...rows).bound(0.3)).toBe(calibrate(...rows).bound(0.3));
  expect(adaptiveCalibration([], []).bound(0.3)).toBe(Infinity);
});

test("it recovers from a shift that breaks the split bound", () => {
  const draw = querySource(2);
  const rows = draw(500);
  const [residuals, errors] = draw(4000, 3);
  const stream = adaptiveCalibration(...rows);
  for (const [i, residual] of residuals.entries()) stream.update(residual, errors[i]);
  expect(calibrate(...rows).evaluate(residuals, errors).coverage).toBe(0);
  expect(Math.abs(stream.coverage - 0.9)).toBeLessThan(0.01);
  expect(stream.bound(1)).toBeCloseTo(4.2, 0);
});

test("the stated miss rate holds at every step, even when every finite bound is missed", () => {
  const stream = adaptiveCalibration(repeat(50, 1), repeat(50, 1), { gamma: 0.05, window: 50 });
  for (let step = 1; step <= 1000; step++) {
    stream.update(1, 1 + step);
    expect(1 - stream.coverage).toBeLessThanOrEqual(0.1 + 0.15 / (0.05 * step));
  }
  expect(stream.coverage).toBeLessThan(0.91);
});

test("the window forgets the oldest scores first", () => {
  const stream = adaptiveCalibration(repeat(4, 1), [100, 9, 8, 1], { alpha: 0.3, gamma: 1e-6, window: 3 });
  const bounds = [2, 3, 1, 1, 1].map((error) => {
    const bound = stream.bound(1);
    stream.update(1, error);
    return bound;
  });
  expect(bounds).toEqual([9, 8, 3, 3, 3]);
  expect(stream.bound(1)).toBe(1);
});

test("a refused update changes nothing", () => {
  const stream = adaptiveCalibration([1], [1]);
  expect(() => stream.update(1, Number.NaN)).toThrow(/error/);
  expect([stream.count, stream.level, stream.coverage]).toEqual([0, 0.1, undefined]);
});
