// Matrices that fix unknowns by a huge diagonal entry, against exact arithmetic on the matrix as it is given.
import { createProblem, solve } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { encloseError, hasEnergy } from "../src/index.js";
import { fieldOf, generator, PREDICTIONS } from "./exact/cases.js";
import { modelOf } from "./exact/model.js";
import { exactField, exactProblem, linearRows } from "./exact/oracle.js";
import { missesOf } from "./exact/verdicts.js";
import { systemSpec } from "./exact/wider-cases.js";

const SCALE = Number(process.env.RB_EXACT_SCALE ?? 1);

/** The whole matrix's exact solution. Its energy leaves out the unknowns that the problem holds. */
function exactWithHeld(spec, problem) {
  const whole = exactProblem(spec);
  const model = modelOf(spec);
  for (const i of equationOf(problem).nodes.roles?.held ?? []) model.held.set(i, { value: whole.solution(i) });
  const free = model.cells.filter((i) => !model.held.has(i));
  return exactField(model, linearRows(model, free), 2, free.map(whole.solution));
}

const solutionOf = (spec, exact) => fieldOf(spec.shape, (i) => exact.solution(i).toNumber());

function penalisedSpec(random) {
  const spec = systemSpec(random, random.pick([3, 5, 8]));
  if (spec.gauge) return penalisedSpec(random);
  const { matrix, rhs } = spec.system;
  const penalty = random.pick([2e12, 1e15, 1e20, 1e30]) * Math.max(...matrix.values.map(Math.abs));
  const value = random.pick([() => 0, random.signed, () => 300 + random.signed()]);
  for (let row = 1; row < matrix.size; row++) {
    const entry = matrix.columns.indexOf(row, matrix.rowStart[row]);
    if (row > 1 && random.chance(0.7)) continue;
    matrix.values[entry] = Math.sign(matrix.values[entry]) * penalty;
    rhs.data[row] += matrix.values[entry] * value();
  }
  return spec;
}

test("every bracket holds the exact value, and nearly all are tight", { timeout: 3e5 * SCALE }, () => {
  const misses = [];
  let tight = 0;
  const count = 80 * SCALE;
  for (let seed = 0; seed < count; seed++) {
    const random = generator(seed);
    const spec = penalisedSpec(random);
    const problem = createProblem(spec);
    const exact = exactWithHeld(spec, problem);
    const truth = solutionOf(spec, exact);
    for (const [kind, predict] of Object.entries(PREDICTIONS)) {
      const u = fieldOf(spec.shape, (i) => predict(truth.data[i], random));
      const options = {
        measure: random.pick(["relative-l2", "max", hasEnergy(problem) ? "energy" : "l2"]),
        tolerance: random.pick([0.1, 0]),
        correction: true,
        outputs: {
          probe: fieldOf(spec.shape, random.signed),
          held: { mean: fieldOf(spec.shape, (i) => Number(i === 1)) },
        },
      };
      const found = encloseError(problem, u, options);
      misses.push(...missesOf(exact, u, options, found).map((name) => `${seed} ${kind}: ${name}`));
      if (kind === "noisy") tight += Number(encloseError(problem, u).converged);
    }
  }
  expect(misses).toEqual([]);
  expect(tight / count).toBeGreaterThan(0.95);
});

/** A chain of unknowns, whose first has a penalty and whose last has `end` on its diagonal. */
function chain(penalty, end, rhs) {
  const matrix = {
    size: 3,
    rowStart: [0, 2, 5, 7],
    columns: [0, 1, 0, 1, 2, 1, 2],
    values: [penalty, -1, -1, 2, -1, -1, end],
  };
  return { shape: [3], system: { matrix, rhs: fieldOf([3], (i) => rhs[i]) } };
}

test("a penalty's unknown is not quite at its value, which moves the others too", () => {
  const spec = chain(2e12, 1, [0, 0, 1]);
  const problem = createProblem(spec);
  const u = fieldOf([3], (i) => i);
  const options = { tolerance: 0, correction: true, outputs: { held: fieldOf([3], (i) => Number(i === 0)) } };
  const found = encloseError(problem, u, options);
  expect(missesOf(exactWithHeld(spec, problem), u, options, found)).toEqual([]);
  expect(found.max.upper).toBeLessThan(1e-10);
});

test("a penalty of 1e30 gets the brackets of a row that holds only its diagonal", () => {
  const u = fieldOf([3], (i) => 300.01 + i);
  const { max, energy, heldError } = encloseError(createProblem(chain(1e30, 1, [300e30, 0, 1])), u, {
    tolerance: 1e-6,
  });
  for (const value of [max.lower, max.upper, energy.lower, energy.upper, heldError]) expect(value).toBeCloseTo(0.01, 7);
});

test("a source on top of a penalty leaves its unknown at 0", () => {
  expect(solve(createProblem(chain(1e30, 1, [1, 1, 1]))).data[0]).toBe(0);
});

test("a penalty holds nothing where the other unknowns could move it", () => {
  const spec = chain(2e12, 0.5 + 1e-12, [0, 0, 1]);
  const problem = createProblem(spec);
  const u = fieldOf([3], () => 0);
  expect(equationOf(problem).nodes.roles).toBeUndefined();
  expect(missesOf(exactProblem(spec), u, {}, encloseError(problem, u))).toEqual([]);
});
