import fc from "fast-check";
import { expect, test } from "vitest";
import { LONGEST_DECIMAL, writeDecimal } from "../src/decimal.js";

const bytes = Buffer.alloc(3 + LONGEST_DECIMAL);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const spelt = (value) => bytes.toString("latin1", 3, writeDecimal(view, 3, value));

function withNeighbours(value) {
  const [pattern] = new BigInt64Array(Float64Array.of(value).buffer);
  return [...new Float64Array(BigInt64Array.of(pattern - 1n, pattern, pattern + 1n).buffer), -value];
}

const misspelt = (values) => values.filter((value) => spelt(value) !== String(value));

test("doubles of every size are spelt as JavaScript spells them", () => {
  const fractions = fc.sample(fc.noBias(fc.double({ min: 1, max: 10, noNaN: true })), { numRuns: 2000, seed: 1 });
  const scales = Array.from({ length: 52 }, (_, i) => 10 ** (i - 30));
  const values = scales.flatMap((scale) => fractions.map((fraction) => fraction * scale));
  expect(misspelt([...values, ...values.map(Math.fround), 0, -0, Number.MIN_VALUE, -Number.MAX_VALUE])).toEqual([]);
});

test("so are short decimals, powers of two and ten, ties, and the doubles next to them", () => {
  const values = [];
  for (let power = -95; power < 55; power++) {
    for (const digits of [1, 2, 5, 15, 123, 999_999_999, 100_000_001, 123_456_789_012_345]) {
      values.push(Number(`${digits}e${power}`), digits * 2 ** power);
    }
  }
  expect(misspelt(values.flatMap(withNeighbours))).toEqual([]);
});
