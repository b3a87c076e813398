// A matrix whose right side is positive takes its span from its own solution.
import { createProblem } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { encloseError } from "../src/index.js";
import { fieldOf, generator } from "./exact/cases.js";
import { exactProblem } from "./exact/oracle.js";
import { missesOf } from "./exact/verdicts.js";
import { systemSpec } from "./exact/wider-cases.js";

test("brackets hold where a matrix's right side is positive, or all but", () => {
  let sourced = 0;
  for (let seed = 0; seed < 150; seed++) {
    const random = generator(seed);
    const spec = systemSpec(random);
    if (spec.gauge) continue;
    const { matrix, rhs } = spec.system;
    for (const [row, given] of rhs.data.entries()) {
      const diagonal = matrix.values[matrix.columns.indexOf(row, matrix.rowStart[row])];
      rhs.data[row] = Math.sign(diagonal) * Math.abs(given) * (random.chance(0.05) ? -1 : 1);
    }
    const problem = createProblem(spec);
    const exact = exactProblem(spec);
    sourced += Number(equationOf(problem).leastSource?.() !== undefined);
    const u = fieldOf(spec.shape, (i) => exact.solution(i).toNumber() * (1 + 0.1 * random.signed()));
    for (const maxSteps of [1, 2, 200]) {
      const options = { maxSteps, tolerance: 0, correction: true };
      expect(missesOf(exact, u, options, encloseError(problem, u, options)), `seed ${seed}`).toEqual([]);
    }
  }
  expect(sourced).toBeGreaterThan(20);
});

test("that span is near the truth, and never under it", () => {
  const size = 500;
  const rows = Array.from({ length: size }, (_, i) => [i - 1, i, i + 1].filter((j) => j >= 0 && j < size));
  const rowStart = Array.from({ length: size + 1 }, (_, i) => rows.slice(0, i).flat().length);
  const values = rows.flatMap((row, i) => row.map((j) => (j === i ? 2 : -1)));
  const problem = createProblem({ system: { matrix: { size, rowStart, columns: rows.flat(), values }, rhs: 1 } });
  const u = fieldOf([size], (i) => 0.52 * (i + 1) * (size - i));
  const { corrected } = encloseError(problem, u, { correction: true });
  const share = (corrected.l2 / corrected.energy) * 2 * Math.sin(Math.PI / (2 * size + 2));
  expect(share).toBeGreaterThan(1);
  expect(share).toBeLessThan(1.15);
});

test("a row whose sum is only rounding does not count as ground for the first reach", () => {
  const matrix = {
    size: 3,
    rowStart: [0, 2, 5, 7],
    columns: [0, 1, 0, 1, 2, 1, 2],
    values: [2, -1, -1, 2 + 4e-16, -1, -1, 1],
  };
  expect(equationOf(createProblem({ system: { matrix, rhs: 1 } })).firstReach().largest ** 2).toBeCloseTo(3);
});
