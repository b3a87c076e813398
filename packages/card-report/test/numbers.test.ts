import fc from "fast-check";
import { expect, test } from "vitest";
import { formatBracket, formatExact } from "../src/numbers.js";

test("a printed bracket holds the real one", () => {
  const end = fc.double({ min: -1e30, max: 1e30, noNaN: true }).filter((x) => x === 0 || Math.abs(x) > 1e-300);
  const property = fc.property(end, end, fc.boolean(), fc.boolean(), (a, b, percent, precise) => {
    const [lower, upper] = [Math.min(a, b), Math.max(a, b)];
    const ends = formatBracket({ lower, upper }, { percent, precise })
      .split(" to ")
      .map((text) => {
        const [digits, exponent = 0] = text.replace("%", "").split("e");
        return Number(`${digits}e${Number(exponent) - (percent ? 2 : 0)}`);
      });
    return ends[0] <= lower && upper <= ends[ends.length - 1];
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each([
  [{ lower: 0.03719, upper: 0.03851 }, { percent: true }, "3.71% to 3.86%"],
  [{ lower: 0.050001, upper: 0.06 }, { percent: true, limit: 0.05 }, "5.0001% to 6%"],
  [{ lower: 357.912, upper: 357.954 }, { precise: true }, "357.91 to 357.96"],
  [{ lower: 1.234e-7, upper: 9.999e-7 }, {}, "1.23e-7 to 1e-6"],
  [{ lower: 0.2, upper: null }, {}, "at least 0.2"],
  [{ lower: null, upper: 0 }, {}, "at most 0"],
  [{ lower: 0, upper: null }, {}, "unbounded"],
])("%j with %j reads %s", (bracket, style, text) => {
  expect(formatBracket(bracket, style)).toBe(text);
});

test("a limit reads as it was typed", () => {
  expect([0.07, 0.999, 0.123456].map((limit) => formatExact(limit, { percent: true }))).toEqual([
    "7%",
    "99.9%",
    "12.3456%",
  ]);
});
