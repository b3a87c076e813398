// Cases that each need one of the allowances for rounding.
import { encloseError } from "@rb/energy-bound";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { generator } from "../../energy-bound/test/exact/cases.js";
import { Q, sum } from "../../energy-bound/test/exact/rational.js";
import { createMeshProblem } from "../src/index.js";
import { MESH_EDGE } from "../src/mesh/elements.js";
import { fieldOf, tableOf } from "./meshes.js";
import { assemble, exactProblem } from "./oracle.js";

/** The corner of a box, turned, so that some weights cancel. The box may be thin, or one node pressed almost flat. */
function randomElement(dimension, { next, signed, chance }) {
  const axes = Array.from({ length: dimension }, (_, axis) => axis);
  const points = [axes.map(() => 0), ...axes.map((i) => axes.map((j) => Number(i === j) * (1 + next())))];
  if (chance(0.4)) points[dimension][dimension - 1] *= 0.01;
  else if (chance(0.5)) points[dimension] = axes.map((axis) => (axis < dimension - 1 ? next() : 10 ** (-12 * next())));
  for (const i of axes) {
    const [j, angle] = [(i + 1) % dimension, 3 * signed()];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    for (const x of points) [x[i], x[j]] = [cos * x[i] - sin * x[j], sin * x[i] + cos * x[j]];
  }
  const shift = axes.map(signed);
  const order = [0, ...axes.map((axis) => axis + 1)].sort(signed);
  return {
    points: tableOf(order.map((node) => points[node].map((x, axis) => x + shift[axis]))),
    cells: tableOf([order]),
    groups: {},
  };
}

test.each([2, 3])("in %i dimensions, an element's weights and size are within their errors", (dimension) => {
  const isWithin = (exact, value, error) => exact.sub(Q.of(value)).abs().atMost(Q.of(error));
  for (let seed = 0; seed < 150; seed++) {
    const random = generator(seed);
    const mesh = randomElement(dimension, random);
    const spec = { mesh, k: 1 + random.next(), source: 0, boundary: { others: { value: 0 } } };
    const { A, M } = assemble(spec);
    const { list, sizes, sizeError, memory } = equationOf(createMeshProblem(spec)).elements;
    const { f64, u32 } = memory.workspace;
    expect(isWithin(sum(M.flat()), f64[sizes / 8], sizeError * f64[sizes / 8]), `seed ${seed}`).toBe(true);
    for (let i = 0; i < list.count; i++) {
      const edge = list.address + i * MESH_EDGE.bytes;
      const [from, to] = [MESH_EDGE.from, MESH_EDGE.to].map((end) => u32[edge / 4 + end] / 8);
      const [weight, error] = [MESH_EDGE.weight, MESH_EDGE.error].map((field) => f64[edge / 8 + field]);
      expect(isWithin(A[from][to], -weight, error), `seed ${seed}`).toBe(true);
    }
  }
});

// Node 1 is held, and meets the only free node across an angle that is right but for 2^-60. The weight there is computed
// as 0, so all that leaves by node 1 is rounding. At the solution, the error of the flow's value must cover that; at a
// field of zeros, that of the flow's weights.
test.each([1, 0])("a flow through a weight that rounds to 0 is in its bracket, from %i times the solution", (share) => {
  const points = [
    [0, 0],
    [1 + 2 ** -30, 1],
    [-1 + 2 ** -30, 1],
    [-1, -1],
  ];
  const cells = [
    [0, 1, 2],
    [0, 2, 3],
  ];
  const spec = {
    mesh: { points: tableOf(points), cells: tableOf(cells), groups: { cold: { facets: tableOf([[0, 3]]) } } },
    k: 1,
    source: fieldOf(2, (element) => element),
    boundary: { cold: { value: 0 }, others: { inflow: 0 } },
    fixed: { where: fieldOf(4, (node) => Number(node === 1)), value: 0 },
  };
  const { solution, flows } = exactProblem(spec);
  const u = fieldOf(4, (node) => share * solution[node].toNumber());
  const options = { outputs: { out: { flow: "fixed" } }, maxSteps: 0 };
  const { lower, upper } = encloseError(createMeshProblem(spec), u, options).outputs.out;
  const exact = flows.fixed(solution).toNumber();
  expect(exact).not.toBe(0);
  expect([lower <= exact, exact <= upper, upper - lower < 1e-13]).toEqual([true, true, true]);
});

test("three edges on one line are no facet, since their area has no relative bound", () => {
  const line = [0, 1, 2].map((x) => [x, 1e-20 * (x % 2), 0]);
  const mesh = {
    points: tableOf([...line, [0, 1, 0], [0, 0, 1]]),
    cells: tableOf([
      [0, 1, 3, 4],
      [1, 2, 3, 4],
      [0, 2, 3, 4],
    ]),
    groups: { thin: { facets: tableOf([[0, 1, 2]]) } },
  };
  const boundary = { thin: { h: 1, ambient: 0 }, others: { inflow: 0 } };
  expect(() => createMeshProblem({ mesh, k: 1, boundary })).toThrow(/facet 0.*on no element/);
});
