// The solver that lays a lattice over an even mesh.
import { encloseError } from "@rb/energy-bound";
import { equationOf, errorAgainst, NO_FLOW, solve } from "@rb/network";
import { describe, expect, test } from "vitest";
import { generator } from "../../energy-bound/test/exact/cases.js";
import { createMeshProblem } from "../src/index.js";
import { atNodes, boxMesh, jitter, rowsOf, tableOf } from "./meshes.js";

const SHUT = { inflow: 0 };

/** The steps to a tight bracket, which must hold; and whether the lattice is still in use after some steps. */
function run(spec, after = 3) {
  const problem = createMeshProblem(spec);
  const truth = solve(problem);
  const u = { ...truth, data: truth.data.map((x, i) => x * (1.03 + 0.01 * Math.sin(i))) };
  const { relativeL2, converged, steps } = encloseError(problem, u);
  const exact = errorAgainst(problem, u, truth).relativeL2;
  expect([converged, relativeL2.lower <= exact, exact <= relativeL2.upper]).toEqual([true, true, true]);
  expect(encloseError(problem, truth, { limits: { relativeL2: 1e-9 } }).relativeL2.upper).toBeLessThan(1e-9);
  const equation = equationOf(problem);
  const proposer = equation.refine("zero");
  while (proposer.steps < after) proposer.step();
  return { steps, hasLattice: proposer.balance(equation.residualFor("solution")) === NO_FLOW };
}

describe.each([[[50, 40]], [[12, 11, 10]]])("on %j boxes", (counts) => {
  const mesh = boxMesh(counts, jitter(counts, 0.1, generator(1)));
  const moved = (move) => ({ ...mesh, points: tableOf(rowsOf(mesh.points).map(move)) });

  test.each([
    ["two materials", { k: { groups: { near: 1, far: 5 } } }],
    ["a film", { boundary: { "x-": { h: 3, ambient: 1 }, others: SHUT } }],
    ["no source", { source: 0, boundary: { others: { value: atNodes(mesh, (x, y) => Math.sin(3 * x + y)) } } }],
    ["a reaction", { reaction: 50, boundary: { others: SHUT } }],
    [
      "no ground",
      { source: 0, boundary: { "x-": { inflow: 1 }, "x+": { inflow: -1 }, others: SHUT }, gauge: "zero-mean" },
    ],
    ["other units", { mesh: moved((point) => point.map((x) => 1e-20 * (x + 100))), k: 1e40 }],
    [
      "a far node of no element",
      { mesh: { ...mesh, points: tableOf([...rowsOf(mesh.points), counts.map(() => -1e300)]) } },
    ],
  ])("it takes a few steps with %s", (_, keys) => {
    const { steps, hasLattice } = run({ mesh, k: 1, ...keys });
    expect([hasLattice, steps <= 8], `${steps} steps`).toEqual([true, true]);
  });

  test.each([0, 1, 2])("the last certificate has a flow when maxSteps is %i", (maxSteps) => {
    const problem = createMeshProblem({ mesh, k: 1 });
    const truth = solve(problem);
    const u = { ...truth, data: truth.data.map((x, i) => x * (1 + 0.05 * Math.sin(i * i))) };
    const { energy } = encloseError(problem, u, { maxSteps, measure: "energy", tolerance: 0 });
    const exact = errorAgainst(problem, u, truth).energy;
    expect(energy.lower).toBeLessThan(exact);
    expect(energy.upper).toBeGreaterThan(exact);
    expect(energy.upper).toBeLessThan([4, 1.1, 1.01][maxSteps] * exact);
  });

  test.each([
    ["a high contrast", { k: { groups: { near: 1, far: 100 } } }],
    ["strong grading", { mesh: moved((point) => point.map((x) => x ** 5)) }],
    ["a reaction far above k", { reaction: 1e8 }],
  ])("a bracket is still tight with %s", (_, keys) => {
    expect(run({ mesh, k: 1, ...keys }, 0).steps).toBeLessThan(40);
  });
});

test("it is given up where a lattice would bridge a slit", () => {
  // Two squares in one place, joined along one side only.
  const { points, cells } = boxMesh([40, 40]);
  const [count] = points.shape;
  const second = rowsOf(cells).map((cell) => cell.map((node) => (node <= 40 ? node : node + count)));
  const mesh = {
    points: tableOf([...rowsOf(points), ...rowsOf(points)]),
    cells: tableOf([...rowsOf(cells), ...second]),
  };
  const where = { shape: [2 * count], data: new Float64Array(2 * count).fill(1, count - 41, count) };
  const { steps, hasLattice } = run({ mesh, k: 1, boundary: { others: SHUT }, fixed: { where, value: 0 } }, 5);
  expect([hasLattice, steps <= 12], `${steps} steps`).toEqual([false, true]);
});
