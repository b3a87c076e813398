import { createProblem, darcyProblem, gaussianRandomField, SCHEMES, solve, thresholdField } from "@rb/fv-operators";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { continuumObstacle, encloseContinuumError } from "../src/index.js";

const count = (shape) => shape.reduce((a, b) => a * b, 1);
const fieldOf = (shape, at) => ({ shape, data: new Float64Array(count(shape)).map((_, i) => at(i)) });
const sumOf = (length, term) => Array.from({ length }, (_, i) => term(i)).reduce((a, b) => a + b, 0);
const width = ({ lower, upper }) => upper - lower;

function expectInside({ lower, upper }, value) {
  expect(lower).toBeLessThanOrEqual(value);
  expect(upper).toBeGreaterThanOrEqual(value);
}

/** The mean on the square or cube, and the energy of the error of a zero field, which is its root. */
function meansOf(spec, sizes, exact) {
  return sizes.map((shape) => {
    const result = encloseContinuumError(
      createProblem({ ...spec, shape }),
      fieldOf(shape, () => 0),
    );
    expectInside(result.mean, exact);
    expectInside(result.energy, Math.sqrt(exact * count(spec.grid?.size ?? [])));
    return width(result.mean);
  });
}

describe("against series", () => {
  test("the unit square's mean is within 1e-4 at 32 x 32, and narrows at second order", () => {
    const widths = meansOf(
      { k: 1 },
      [16, 32, 64].map((n) => [n, n]),
      0.0351442537,
    );
    expect(widths[1]).toBeLessThan(1e-4);
    expect(widths[0] / widths[1]).toBeCloseTo(4, 1);
    expect(widths[1] / widths[2]).toBeCloseTo(4, 1);
  });

  test("a box with k per axis", () => {
    const [k, size] = [
      [1, 2, 5],
      [1, 1.5, 0.8],
    ];
    const mode = (...halves) => {
      const odd = halves.map((half) => 2 * half + 1);
      return 512 / Math.PI ** 8 / count(odd) ** 2 / sumOf(3, (axis) => k[axis] * (odd[axis] / size[axis]) ** 2);
    };
    const exact = sumOf(40, (a) => sumOf(40, (b) => sumOf(40, (c) => mode(a, b, c))));
    const widths = meansOf(
      { k, grid: { size } },
      [
        [8, 6, 10],
        [16, 12, 20],
      ],
      exact,
    );
    expect(widths[0] / widths[1]).toBeGreaterThan(3.5);
  });

  test("a square with four convective sides", () => {
    // The modes are cos(mu (x - 1/2)), with mu tan(mu / 2) = h.
    const h = 3;
    const modes = Array.from({ length: 60 }, (_, n) => {
      let mu = 1;
      for (let step = 0; step < 200; step++) mu = 2 * (n * Math.PI + Math.atan(h / mu));
      return { mu, share: ((2 * Math.sin(mu / 2)) / mu) ** 2 / (0.5 + Math.sin(mu) / (2 * mu)) };
    });
    const exact = sumOf(60, (a) =>
      sumOf(60, (b) => (modes[a].share * modes[b].share) / (modes[a].mu ** 2 + modes[b].mu ** 2)),
    );
    const widths = meansOf(
      { k: 1, boundary: { others: { h, ambient: 0 } } },
      [
        [8, 8],
        [16, 16],
      ],
      exact,
    );
    expect(widths[0] / widths[1]).toBeCloseTo(4, 0);
  });
});

describe("a heated wall of graded layers, with an inflow and a film", () => {
  const widths = [0.1, 0.02, 0.05, 0.2, 0.13];
  const k = [1.7, 0.04, 0.04, 50, 2];
  const source = [100, 0, -40, 900, 10];
  const [inflow, h, ambient] = [25, 8, 300];
  const prediction = [400, 385, 362, 331, 322];

  // In layer i, at a distance x from its start, the flux is flux[i] + source[i] x.
  const flux = [inflow];
  for (const [i, w] of widths.entries()) flux.push(flux[i] + source[i] * w);
  const fall = (i, x) => (flux[i] * x + (source[i] * x * x) / 2) / k[i];
  const exactAt = (i, x) => ambient + flux[5] / h + sumOf(5 - i, (j) => fall(i + j, widths[i + j])) - fall(i, x);
  const vertices = [0, 1, 2, 3, 4, 5].map((i) => {
    const [a, b] = [Math.max(i - 1, 0), Math.min(i, 4)];
    return (k[a] * prediction[a] + k[b] * prediction[b]) / (k[a] + k[b]);
  });
  const slope = (i) => (vertices[i + 1] - vertices[i]) / widths[i];
  const GAUSS = [
    [0.5 - Math.sqrt(0.15), 5 / 18],
    [0.5, 8 / 18],
    [0.5 + Math.sqrt(0.15), 5 / 18],
  ];
  const integrate = (at) => sumOf(5, (i) => widths[i] * sumOf(3, (g) => GAUSS[g][1] * at(i, GAUSS[g][0] * widths[i])));
  const film = h * (exactAt(4, widths[4]) - vertices[5]) ** 2;
  const energy = Math.sqrt(film + integrate((i, x) => (flux[i] + source[i] * x + k[i] * slope(i)) ** 2 / k[i]));
  const l2 = Math.sqrt(integrate((i, x) => (exactAt(i, x) - vertices[i] - slope(i) * x) ** 2));

  test.each([
    [1, 0],
    [2, 0],
    [2, 1],
    [3, 0],
    [3, 1],
    [3, 2],
  ])("in %i-D, along axis %i", (dimension, axis) => {
    const grid = { widths: Array(dimension).fill([0.25, 0.75]).with(axis, widths) };
    const shape = grid.widths.map((along) => along.length);
    const layers = (values) => fieldOf(shape, (i) => values[Math.floor(i / count(shape.slice(axis + 1))) % 5]);
    const boundary = { [`${"xyz"[axis]}-`]: { inflow }, [`${"xyz"[axis]}+`]: { h, ambient }, others: { inflow: 0 } };
    const problem = createProblem({ grid, k: layers(k), source: layers(source), boundary });
    const [rough, fine] = [1, 6].map((refinement) =>
      encloseContinuumError(problem, layers(prediction), { refinement }),
    );
    for (const result of [rough, fine]) {
      // The flux is exact here, so the upper end is the error itself, but for its allowances.
      expectInside(result.energy, energy);
      expect(result.energy.upper / energy).toBeCloseTo(1, 4);
      expectInside(result.l2, l2);
      expectInside(result.mean, integrate(exactAt) / 0.5);
    }
    expect(width(rough.mean) / width(fine.mean)).toBeGreaterThan(30);
    expect(fine.l2.upper / fine.l2.lower).toBeLessThan(1.2);
  });
});

test("on two-phase fields it holds a 16-fold finer solve", () => {
  const n = 12;
  for (const [seed, high] of [
    [1, 12],
    [2, 12],
    [3, 300],
  ]) {
    const k = thresholdField(gaussianRandomField([n, n], { seed }), { low: 3, high });
    const problem = darcyProblem(k);
    const parent = (i) => Math.floor(i / (256 * n)) * n + Math.floor((i % (16 * n)) / 16);
    const finer = solve(darcyProblem(fieldOf([16 * n, 16 * n], (i) => k.data[parent(i)]))).data;
    const mean = finer.reduce((a, b) => a + b) / finer.length;
    for (const refinement of [1, 3]) {
      const ofZero = encloseContinuumError(
        problem,
        fieldOf([n, n], () => 0),
        { refinement },
      );
      expectInside(ofZero.mean, mean);
      expectInside(ofZero.energy, Math.sqrt(mean));
      expectInside(ofZero.l2, Math.sqrt(finer.reduce((sum, x) => sum + x * x, 0) / finer.length));
      const ofSolution = encloseContinuumError(problem, solve(problem), { refinement });
      expect(ofSolution.energy.upper / ofZero.gridEnergy.upper).toBeCloseTo(1, 2);
    }
  }
});

test.each([1e3, 1e9])("at contrast %d, where strong cells touch at corners, the mean stays useful", (high) => {
  const k = thresholdField(gaussianRandomField([32, 32], { seed: 2, tau: 9 }), { low: 1, high });
  const { mean } = encloseContinuumError(
    darcyProblem(k),
    fieldOf([32, 32], () => 0),
    { refinement: 4 },
  );
  expect(mean.lower).toBeGreaterThan(0.75 * mean.upper);
});

test("it holds where the field and the flow are exact but for rounding", () => {
  // u = 3 x, from the wall values alone.
  const boundary = { "x-": { value: 0 }, "x+": { value: 3 }, others: { inflow: 0 } };
  const problem = createProblem({ shape: [2, 2], k: 0.1, source: 0, boundary });
  const { energy, l2, mean } = encloseContinuumError(
    problem,
    fieldOf([2, 2], (i) => (i < 2 ? 0.75 : 2.25)),
    { refinement: 7 },
  );
  expect([energy.lower, l2.lower]).toEqual([0, 0]);
  expect(energy.upper).toBeLessThan(1e-5);
  expectInside(mean, 1.5);
});

test("on random problems, the brackets from different refinements overlap and narrow", () => {
  const problems = fc.record({
    shape: fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 3 }),
    kinds: fc.array(fc.constantFrom("value", "inflow", "h"), { minLength: 6, maxLength: 6 }),
    scheme: fc.constantFrom(...SCHEMES.filter((scheme) => !scheme.startsWith("node"))),
    unit: fc.constantFrom(1e-20, 1, 1e20),
    offset: fc.constantFrom(0, 300),
    isMasked: fc.boolean(),
    seed: fc.nat(1000),
  });
  const overlap = ({ shape, kinds, scheme, unit, offset, isMasked, seed }) => {
    const noise = () => Math.sin(++seed * seed);
    const active = fieldOf(shape, (i) => (isMasked && i > 0 && i === count(shape) - 1 ? 0 : 1));
    const cells = (at) => fieldOf(shape, (i) => (active.data[i] ? at() : Number.NaN));
    const sideOf = (kind, faces) => {
      if (kind === "value") return { value: offset };
      const along = (at) => fieldOf(faces, at);
      if (kind === "inflow") return { inflow: along(() => unit * noise()) };
      return { h: along(() => unit * 10 ** noise()), ambient: along(() => offset + noise()) };
    };
    const sides = kinds.with(0, kinds[0] === "h" ? "h" : "value").slice(0, 2 * shape.length);
    const problem = createProblem({
      grid: { widths: shape.map((size) => Array.from({ length: size }, () => 2 ** noise())) },
      scheme,
      k: shape.map(() => cells(() => unit * 10 ** noise())),
      source: cells(() => unit * noise()),
      boundary: Object.fromEntries(
        sides.map((kind, i) => ["xyz"[i >> 1] + "-+"[i & 1], sideOf(kind, shape.toSpliced(i >> 1, 1))]),
      ),
      active,
    });
    const u = cells(() => offset + noise());
    const [rough, fine] = [1, 5].map((refinement) => encloseContinuumError(problem, u, { refinement }));
    for (const name of ["energy", "l2", "mean", "gridEnergy", "modelEnergy"]) {
      expect(fine[name].lower).toBeLessThanOrEqual(rough[name].upper);
      expect(rough[name].lower).toBeLessThanOrEqual(fine[name].upper);
    }
    expect(width(fine.mean)).toBeLessThan(width(rough.mean));
    expect(fine.energy.lower).toBeLessThanOrEqual(fine.modelEnergy.upper + fine.gridEnergy.upper);
    expect(fine.modelEnergy.lower).toBeLessThanOrEqual(fine.energy.upper + fine.gridEnergy.upper);
  };
  fc.assert(fc.property(problems, overlap), { seed: 1, numRuns: 150 });
});

test("the model's part is the energy of the reading of the prediction's own error", () => {
  const boundary = { "x-": { value: 300 }, "x+": { h: 5, ambient: 280 } };
  const problem = createProblem({ grid: { widths: [[0.5, 2]] }, k: fieldOf([2], (i) => [1, 3][i]), boundary });
  const truth = solve(problem);
  const u = fieldOf([2], (i) => truth.data[i] + [8, -4][i]);
  // The vertices are off by 0, (8 - 3 * 4) / 4 and -4.
  const { modelEnergy } = encloseContinuumError(problem, u, { refinement: 3 });
  const exact = Math.sqrt((1 / 0.5) * 1 ** 2 + (3 / 2) * 3 ** 2 + 5 * 4 ** 2);
  expectInside(modelEnergy, exact);
  expect(width(modelEnergy)).toBeLessThan(1e-3);
});

test.each([4, 1e6])("at contrast %d, the discrete solution has no model's part beside the grid's", (high) => {
  const problem = darcyProblem(thresholdField(gaussianRandomField([32, 32], { seed: 2, tau: 9 }), { low: 1, high }));
  const { modelEnergy, gridEnergy } = encloseContinuumError(problem, solve(problem), { refinement: 2 });
  expect(modelEnergy.lower).toBe(0);
  expect(modelEnergy.upper).toBeLessThan(1e-3 * gridEnergy.lower);
});

test.each([1e-12, 1e-30])("a side with h = %d is as good as an insulated one", (h) => {
  const problem = createProblem({ shape: [64], k: 1, boundary: { "x-": { value: 0 }, "x+": { h, ambient: 0 } } });
  const { mean, gridEnergy } = encloseContinuumError(problem, solve(problem), { refinement: 2 });
  expectInside(mean, 1 / 3);
  expect(width(mean)).toBeLessThan(1e-4);
  expect(gridEnergy.upper).toBeLessThan(1.25 * gridEnergy.lower);
});

test("a node scheme's half cells make the same PDE", () => {
  const problem = createProblem({ shape: [17, 17], k: 1, scheme: "node-arithmetic" });
  const { mean, energy } = encloseContinuumError(problem, solve(problem), { refinement: 2 });
  expectInside(mean, 0.0351442537);
  expect(energy.upper).toBeLessThan(0.02);
});

describe("assumptions", () => {
  const shape = [3, 4];
  const zero = fieldOf(shape, () => 0);
  const others = { value: 0 };

  test.each([
    ["reaction", { reaction: 1 }, /reaction/],
    ["fixed-cells", { fixed: { where: fieldOf(shape, (i) => +(i === 5)), value: 1 } }, /fixed cells/],
    ["wall-values-jump", { boundary: { "y+": { value: 100 }, others } }, /from 0 to 100 where x- meets y\+/],
    ["wall-values-jump", { boundary: { "x-": { value: fieldOf([4], (i) => i) }, others } }, /between faces of x-/],
  ])("%s gives a reason and no number", (assumption, change, reason) => {
    const problem = createProblem({ shape, k: 1, ...change });
    const expected = { status: "unavailable", assumption, reason: expect.stringMatching(reason) };
    expect(encloseContinuumError(problem, zero)).toEqual(expected);
    expect(continuumObstacle(problem)).toEqual(expected);
  });

  test("walls that differ but never meet, and a reaction of zeros, are no obstacle", () => {
    const boundary = { "x-": { value: 1 }, "x+": { value: 3 }, others: { inflow: 0 } };
    const { mean } = encloseContinuumError(createProblem({ k: 1, source: 0, reaction: zero, boundary }), zero);
    expectInside(mean, 2);
    expect(width(mean)).toBeLessThan(1e-5);
  });

  test.each([0, 1.5, Number.NaN, 1e4])("a refinement of %d is refused", (refinement) => {
    expect(() => encloseContinuumError(createProblem({ shape, k: 1 }), zero, { refinement })).toThrow(/refinement/);
  });
});
