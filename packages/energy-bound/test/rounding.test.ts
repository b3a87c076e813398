// Each allowance for rounding is needed somewhere. Real errors are too small to show one that others overlap, so some
// of these tests put in the largest error that an equation's contract allows, and then ask for true brackets.
import { createProblem, solve } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { describe, expect, test } from "vitest";
import { encloseError } from "../src/index.js";
import { fieldOf, generator, randomSpec } from "./exact/cases.js";
import { exactProblem } from "./exact/oracle.js";
import { Q } from "./exact/rational.js";
import { missesOf } from "./exact/verdicts.js";
import { gridSpec, linearTermsSpec, networkSpec, systemSpec } from "./exact/wider-cases.js";

const line = (more) => ({
  shape: [7],
  scheme: "cell-harmonic",
  grid: { size: [0.7] },
  k: fieldOf([7], (i) => 1 + i / 3),
  ...more,
});
const walls = (near, far) => ({ "x-": near, "x+": far });
const solutionOf = (spec, exact) =>
  fieldOf(spec.shape, (i) => (exact.cells.includes(i) ? exact.solution(i).toNumber() : 0));

/** What the computed residual of u is off by in each free node, and the two bounds on that. */
function residualErrors(spec, exact, u) {
  const equation = equationOf(createProblem(spec));
  const { memory, startResidual } = equation;
  const bounds = memory.vector();
  const { rounding } = equation.startFrom(
    u,
    equation.coercivity > 0 ? equation.network.paths().nodes : equation.network.zero,
  );
  equation.residualByNode(equation.start, startResidual, bounds);
  const errors = exact.residual(u).map((r, row) => r.sub(Q.of(memory.view(startResidual)[exact.free[row]])));
  return { errors, rounding: rounding / equation.coercivity, byNode: exact.free.map((i) => memory.view(bounds)[i]) };
}

const ENDS_GROUNDED = fieldOf([7], (i) => (i % 6 === 0 ? 1e20 : 1 + i / 3));
const COUPLED = { size: 3, rowStart: [0, 3, 4, 5], columns: [0, 1, 2, 1, 2], values: [3, -7e9, -3e9, 7, -3] };

describe("a residual is within its bounds", () => {
  test.each([
    [
      "flows that cancel in every node",
      line({ k: ENDS_GROUNDED, source: 0, boundary: walls({ value: 1 }, { value: 0 }) }),
      true,
    ],
    ["a supply and no flow", line({ source: 0.3, boundary: walls({ value: 0 }, { value: 0 }) }), false],
    [
      "a source that a supply cancels",
      line({ source: 1e9 / 0.1, supply: -1e9, boundary: walls({ value: 0 }, { value: 0 }) }),
      false,
    ],
    [
      "two held unknowns that cancel",
      { shape: [3], system: { matrix: COUPLED, rhs: fieldOf([3], (i) => [0, 1.1, 1.1 + 1e-15][i]) } },
      false,
    ],
  ])("%s", (_, spec, isSolved) => {
    const exact = exactProblem(spec);
    const { errors, rounding } = residualErrors(
      spec,
      exact,
      isSolved ? solutionOf(spec, exact) : fieldOf(spec.shape, () => 0),
    );
    expect(exact.dualSquare(errors).n).toBeGreaterThan(0n);
    expect(exact.dualSquare(errors).atMost(Q.of(rounding ** 2))).toBe(true);
  });

  test.each([randomSpec, gridSpec, networkSpec, systemSpec, linearTermsSpec])("node by node: %o", (specOf) => {
    let nodes = 0;
    for (let seed = 0; seed < 40; seed++) {
      const spec = { ...specOf(generator(2000 + seed)), capacity: 1 };
      const exact = spec.gauge ? undefined : exactProblem(spec);
      if (!exact) continue;
      const { errors, byNode } = residualErrors(spec, exact, solutionOf(spec, exact));
      for (const [row, error] of errors.entries())
        expect(error.abs().atMost(Q.of(byNode[row])), `seed ${seed}`).toBe(true);
      nodes += errors.length;
    }
    expect(nodes).toBeGreaterThan(60);
  });
});

const HEATED = line({ source: 3, boundary: walls({ value: 1 }, { inflow: 2 }) });
const FLOATING = line({
  source: fieldOf([7], (i) => i - 3),
  boundary: walls({ inflow: 0 }, { inflow: 0 }),
  gauge: "zero-mean",
});
const OUTPUTS = { probe: fieldOf([7], (i) => 1 + i) };

/** Brackets from an equation that `spoil` has made err as much as it may. */
function missesWhen(spec, spoil, options = {}) {
  const exact = exactProblem(spec);
  const truth = solutionOf(spec, exact);
  return [0.7, 1.3].flatMap((factor) => {
    const problem = createProblem(spec);
    const equation = equationOf(problem);
    const replace = (owner, name, make) =>
      Object.defineProperty(owner, name, { value: make(owner[name]?.bind?.(owner)) });
    spoil(equation, replace, exact, Math.sign(factor - 1));
    const u = fieldOf(spec.shape, (i) => factor * truth.data[i] + (spec.gauge ? 5 : 0));
    const all = { tolerance: 1e-9, correction: true, outputs: OUTPUTS, ...options };
    return missesOf(exact, u, all, encloseError(problem, u, all));
  });
}

describe("brackets hold when", () => {
  test.each([
    ["the prediction's residual", (equation, s) => s === equation.startResidual],
    ["the corrected field's residual", (equation, s) => s === equation.residualFor("solution")],
  ])("%s is off by all of its rounding", (_, isSpoilt) => {
    const spoil = (equation, replace, exact, sign) => {
      const size = Math.sqrt(exact.dualSquare(exact.free.map(() => Q.of(0.02))).toNumber()) * (1 + 1e-9);
      replace(equation, "residual", (residual) => (w, s, ...rest) => {
        const sizes = residual(w, s, ...rest);
        if (!isSpoilt(equation, s)) return sizes;
        for (const i of exact.free) equation.memory.view(s)[i] += 0.02 * sign;
        return { ...sizes, rounding: sizes.rounding + size };
      });
    };
    expect(missesWhen(HEATED, spoil)).toEqual([]);
  });

  test.each([1, -1])("every sum is off by nearly all of gamma, to the side %d", (side) => {
    const off = 1 + side * 0.9e-4;
    const spoil = (equation, replace) => {
      replace(equation, "sumError", () => 1e-4);
      replace(equation, "survey", (survey) => (...vectors) => {
        const found = survey(...vectors);
        for (const sum of ["change", "square", "sum"]) found[sum] *= off;
        return found;
      });
      replace(equation, "gain", (gain) => (...vectors) => {
        const { value, mass } = gain(...vectors);
        // Its terms may cancel.
        return { value: value + (off - 1) * 100 * mass, mass: 100 * mass };
      });
      replace(equation, "output", (output) => (...given) => {
        const honest = output(...given);
        return { ...honest, at: (w) => ({ ...honest.at(w), value: honest.at(w).value * off }) };
      });
    };
    expect(missesWhen(HEATED, spoil)).toEqual([]);
  });

  test("an output's weights are off by all of their error", () => {
    const spoil = (equation, replace) =>
      replace(equation, "output", (output) => (label, { weights }) => {
        const { addWeights } = output(label, { weights: fieldOf([7], () => 0) });
        return { ...output(label, { weights }), addWeights, weightError: weights.data.reduce((a, b) => a + b) };
      });
    expect(missesWhen(HEATED, spoil, { maxSteps: 0 })).toEqual([]);
  });

  test("a wall's value is off by all of its error", () => {
    const spoil = (equation, replace, _, sign) =>
      replace(equation, "survey", (survey) => (...vectors) => {
        const found = survey(...vectors);
        return { ...found, peak: found.peak + 0.01 * sign, peakError: found.peakError + 0.01 };
      });
    expect(missesWhen(HEATED, spoil)).toEqual([]);
  });

  test("with no ground, the fields are left with a mean", () => {
    const spoil = (equation, replace) =>
      replace(equation.zeroMean, "centre", (centre) => (...vectors) => {
        const w = centre(...vectors);
        for (const i of Array(7).keys()) equation.memory.view(w)[i] += 0.5;
        return w;
      });
    expect(missesWhen(FLOATING, spoil)).toEqual([]);
  });

  test("with no ground, the net supply is taken off inexactly", () => {
    const spoil = (equation, replace) =>
      replace(equation, "residual", (residual) => (w, s, ...rest) => {
        const sizes = residual(w, s, ...rest);
        if (s === equation.startResidual) for (const i of Array(7).keys()) equation.memory.view(s)[i] += 1e-3;
        return sizes;
      });
    expect(missesWhen(FLOATING, spoil)).toEqual([]);
  });
});

test("a held unknown that is a rounded quotient is still inside every bracket", () => {
  const spec = { shape: [1], system: { matrix: { size: 1, rowStart: [0, 1], columns: [0], values: [3] }, rhs: 1 } };
  const problem = createProblem(spec);
  const u = solve(problem);
  const options = { correction: true };
  expect(missesOf(exactProblem(spec), u, options, encloseError(problem, u, options))).toEqual([]);
});

test("a wall's value is inside the peak's bracket where nothing else has any error", () => {
  const fixed = { where: fieldOf([7], () => 1), value: -0.0333 };
  const spec = line({ k: 3, source: 0, boundary: walls({ inflow: 2 }, { inflow: 0 }), fixed });
  const u = fieldOf([7], () => 0);
  expect(missesOf(exactProblem(spec), u, {}, encloseError(createProblem(spec), u))).toEqual([]);
});

test("an error whose square underflows is still under the upper ends", () => {
  const spec = line({ source: 1e-170, boundary: walls({ value: 0 }, { value: 0 }) });
  const u = fieldOf([7], () => 0);
  expect(missesOf(exactProblem(spec), u, {}, encloseError(createProblem(spec), u))).toEqual([]);
});
