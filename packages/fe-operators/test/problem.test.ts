import { encloseError } from "@rb/energy-bound";
import { errorAgainst, flowBalance, heldRange, l2Norm, solve, withLoads } from "@rb/network";
import { describe, expect, test } from "vitest";
import { generator } from "../../energy-bound/test/exact/cases.js";
import { createMeshProblem } from "../src/index.js";
import { atNodes, boxMesh, fieldOf, jitter, rowsOf, tableOf } from "./meshes.js";

const { PI, sin, cos } = Math;
const rough = (counts) => boxMesh(counts, jitter(counts, 0.2, generator(1)));
const SHUT = { inflow: 0 };
const middle = ({ lower, upper }) => (lower + upper) / 2;

function outputsOf(problem, outputs) {
  const found = encloseError(
    problem,
    fieldOf(problem.shape[0], () => 0),
    { outputs, tolerance: 1e-10 },
  );
  return Object.fromEntries(Object.entries(found.outputs).map(([name, bracket]) => [name, middle(bracket)]));
}
const near = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, 7)]));

describe.each([2, 3])("in %i dimensions", (dimension) => {
  const cube = (n) => Array(dimension).fill(n);

  test("a manufactured solution converges at second order, under every kind of side", () => {
    const u = (x, y, z = 0) => Math.exp(x) * cos(PI * y) * cos(PI * z) + 2;
    const errors = (dimension === 2 ? [16, 32] : [8, 16]).map((n) => {
      const mesh = rough(cube(n));
      const problem = createMeshProblem({
        mesh,
        k: 3,
        reaction: 5,
        source: atNodes(mesh, (...p) => 3 * ((dimension - 1) * PI ** 2 - 1) * (u(...p) - 2) + 5 * u(...p)),
        boundary: {
          "x-": { inflow: atNodes(mesh, (...p) => -3 * (u(...p) - 2)) },
          "x+": { h: 4, ambient: atNodes(mesh, (...p) => u(...p) + (3 / 4) * (u(...p) - 2)) },
          "y-": { value: atNodes(mesh, u) },
          others: SHUT,
        },
      });
      return errorAgainst(problem, solve(problem), atNodes(mesh, u)).l2;
    });
    expect(Math.log2(errors[0] / errors[1])).toBeCloseTo(2, 0.5);
  });

  test("a wall of two layers has the flows and values of resistances in series", () => {
    const mesh = boxMesh(cube(4));
    const boundary = { "x-": { value: 10 }, "x+": { h: 2, ambient: 1 }, others: SHUT };
    const problem = createMeshProblem({ mesh, k: { groups: { near: 1, others: 0.25 } }, source: 0, boundary });
    const layer = fieldOf(mesh.cells.shape[0], (i) => Number(mesh.groups.near.elements.includes(i)));
    const at = [0.3, 0.41, 1].slice(0, dimension);
    const outputs = {
      hot: { flow: "x-" },
      film: { flow: "x+" },
      shut: { flow: "y+" },
      probe: { at },
      layer: { mean: layer },
    };
    expect(outputsOf(problem, outputs)).toEqual(near({ hot: -3, film: 3, shut: 0, probe: 9.1, layer: 9.25 }));
    const { flows } = encloseError(problem, solve(problem), { flows: true });
    expect(flows.others).toEqual({ lower: 0, upper: 0, predicted: 0 });
    expect(heldRange(problem)).toEqual({ min: 1, max: 10 });
    expect(flowBalance(problem, solve(problem)).upper).toBeLessThan(1e-9);
    expect(
      flowBalance(
        problem,
        atNodes(mesh, (x) => 10 - x),
      ).lower,
    ).toBeGreaterThan(0.5);
  });

  test("the flows through all parts add up to the source", () => {
    const mesh = rough(cube(4));
    const fixed = { where: fieldOf(mesh.points.shape[0], (i) => Number(i === (5 ** dimension - 1) / 2)), value: 2 };
    const boundary = { "x-": { h: 3, ambient: 1 }, "x+": { inflow: 2 }, others: { value: 0 } };
    const problem = createMeshProblem({ mesh, k: 1, source: 7, boundary, fixed });
    const flows = outputsOf(
      problem,
      Object.fromEntries([...problem.flowNames, "y-", "y+"].map((flow) => [flow, { flow }])),
    );
    expect(flows["x+"]).toBeCloseTo(-2, 9);
    expect(flows["x-"] + flows["x+"] + flows.others + flows.fixed).toBeCloseTo(7, 7);
    if (dimension === 2) expect(flows["y-"] + flows["y+"]).toBeCloseTo(flows.others, 7);
  });

  test("a bracket is tight after a few steps, with obtuse elements and a contrast", () => {
    const mesh = rough(cube(dimension === 2 ? 40 : 10));
    const problem = createMeshProblem({ mesh, k: { groups: { near: 1, far: 1000 } } });
    const truth = solve(problem);
    const u = { ...truth, data: truth.data.map((x, i) => x * (1.03 + 0.01 * sin(i))) };
    const exact = errorAgainst(problem, u, truth);
    for (const [measure, key] of [
      ["relative-l2", "relativeL2"],
      ["max", "max"],
      ["energy", "energy"],
    ]) {
      const {
        [key]: { lower, upper },
        converged,
        steps,
      } = encloseError(problem, u, { measure });
      expect([converged, lower <= exact[key], exact[key] <= upper, steps < 15], measure).toEqual([
        true,
        true,
        true,
        true,
      ]);
    }
    expect(encloseError(problem, truth, { limits: { max: 1e-11 } }).max.upper).toBeLessThan(1e-11);
  });

  test("slivers that defeat a multigrid still get a tight bracket", () => {
    const n = dimension === 2 ? 60 : 15;
    const mesh = boxMesh(cube(n));
    const points = rowsOf(mesh.points);
    // In every third box, one corner moves almost into the facet opposite it.
    for (const [i, [first, moved, ...rest]] of rowsOf(mesh.cells).entries()) {
      if (i % (dimension === 2 ? 2 : 6) > 0 || points[first].some((x) => Math.round(x * n) % 3 !== 1)) continue;
      const centre = points[first].map(
        (x, axis) => rest.reduce((sum, node) => sum + points[node][axis], x) / dimension,
      );
      points[moved] = centre.map((x, axis) => x + 1e-6 * (points[moved][axis] - x));
    }
    const boundary = { "x-": { value: 0 }, others: SHUT };
    const problem = createMeshProblem({ mesh: { ...mesh, points: tableOf(points) }, k: 1, boundary });
    const truth = solve(problem);
    const u = { ...truth, data: truth.data.map((x, i) => x * (1.03 + 0.01 * sin(i))) };
    const { max, converged, steps } = encloseError(problem, u, { measure: "max" });
    const exact = errorAgainst(problem, u, truth).max;
    expect([converged, max.lower <= exact, exact <= max.upper]).toEqual([true, true, true]);
    expect(steps).toBeLessThan(50);
  });

  test("a negative reaction is covered below the first eigenvalue, and refused past it", () => {
    const mesh = rough(cube(dimension === 2 ? 24 : 10));
    const eigenvalue = dimension * PI ** 2;
    const u = atNodes(mesh, (...point) => point.reduce((product, x) => product * sin(PI * x), 1));
    const growing = (share) =>
      createMeshProblem({
        mesh,
        k: 1,
        reaction: -share * eigenvalue,
        source: { ...u, data: u.data.map((x) => (1 - share) * eigenvalue * x) },
      });
    const problem = growing(0.9);
    const { relativeL2, converged } = encloseError(problem, u);
    expect([converged, relativeL2.upper < 0.5]).toEqual([true, true]);
    expect(() => encloseError(problem, u, { measure: "energy" })).toThrow(/no reaction is negative/);
    expect(() => encloseError(growing(1.2), u)).toThrow(/first eigenvalue.*calibration/);
  });

  test("with no ground, the solution has a mean of zero", () => {
    const mesh = rough(cube(5));
    const boundary = { "x-": { inflow: 2 }, "x+": { inflow: -2 }, others: SHUT };
    const problem = createMeshProblem({ mesh, k: 2, source: 0, boundary, gauge: "zero-mean" });
    const { max } = encloseError(
      problem,
      atNodes(mesh, (x) => 0.75 - x),
      { measure: "max", tolerance: 1e-6 },
    );
    expect(middle(max)).toBeCloseTo(0.25, 6);
    expect(() => withLoads(problem, { source: 1 })).toThrow(/does not balance/);
  });
});

test("a mesh that is large enough to be sorted keeps each element's own values and number", () => {
  const mesh = boxMesh([200, 100]);
  const [near, far] = [1, 4].map((k) => ({ k, reaction: 3 * k, source: 6 * k }));
  const byGroup = (key) => ({ groups: { near: near[key], far: far[key] } });
  const spec = { mesh, k: byGroup("k"), boundary: { others: SHUT } };
  const level = solve(createMeshProblem({ ...spec, reaction: byGroup("reaction"), source: byGroup("source") }));
  expect(Math.max(...level.data.map((x) => Math.abs(x - 2)))).toBeLessThan(1e-9);

  const wall = createMeshProblem({
    ...spec,
    source: 0,
    boundary: { "x-": { value: 5 }, "x+": { value: 0 }, others: SHUT },
  });
  const layer = fieldOf(40_000, (i) => Number(i >= 20_000));
  const { flow, mean } = outputsOf(wall, { flow: { flow: "x+" }, mean: { mean: layer } });
  expect([flow, mean]).toEqual([expect.closeTo(8, 7), expect.closeTo(0.5, 7)]);

  mesh.cells.data.set([0, 1, 2], 3 * 31_234);
  expect(() => createMeshProblem(spec)).toThrow("element 31234,");
});

const square = boxMesh([3, 3]);

test("a flat mesh may have a third coordinate, unused nodes and either orientation", () => {
  const plain = solve(createMeshProblem({ mesh: square, k: 1 }));
  const cells = tableOf(rowsOf(square.cells).map((cell, i) => (i % 2 ? cell.toReversed() : cell)));
  for (const axis of [1, 2]) {
    const points = tableOf([...rowsOf(square.points).map((point) => point.toSpliced(axis, 0, 0.5)), [9, 9, 9]]);
    const problem = createMeshProblem({ mesh: { points, cells }, k: 1 });
    const u = fieldOf(17, (i) => plain.data[i] ?? NaN);
    const { max, outputs } = encloseError(problem, u, {
      outputs: { probe: { at: [1 / 3, 1 / 3].toSpliced(axis, 0, 0.5) } },
    });
    expect(max.upper).toBeLessThan(1e-12);
    expect(outputs.probe.predicted).toBeCloseTo(plain.data[5], 12);
    expect(
      l2Norm(
        problem,
        fieldOf(17, (i) => (i < 16 ? 2 : NaN)),
      ),
    ).toBeCloseTo(2, 12);
  }
});

test("other loads give what a new problem gives, and a problem can be made again from its spec", () => {
  const spec = { mesh: square, k: 2, boundary: { "x-": { value: 1 }, "y+": { h: 1, ambient: 0 }, others: SHUT } };
  const loads = {
    source: { groups: { far: 4 } },
    boundary: { ...spec.boundary, "x-": { value: 3 }, others: { inflow: 1 } },
  };
  const first = createMeshProblem(spec);
  const before = solve(first);
  const second = withLoads(first, loads);
  expect(solve(second)).toEqual(solve(createMeshProblem({ ...spec, ...loads })));
  expect(solve(createMeshProblem(second.spec))).toEqual(solve(second));
  expect(solve(first)).toEqual(before);
  expect(() => withLoads(first, { boundary: { "y+": { h: 2, ambient: 0 } } })).toThrow(/its h/);
  expect(() => withLoads(first, { reaction: 1 })).toThrow(/cannot change reaction/);
});

test("a problem keeps its own copy of the mesh", () => {
  const mesh = structuredClone(square);
  const problem = createMeshProblem({ mesh, k: 1 });
  const before = solve(problem);
  mesh.points.data.fill(0);
  for (let other = 0; other < 6; other++) createMeshProblem({ mesh: square, k: 2 });
  expect(solve(problem)).toEqual(before);
});

const withCell = (cell) => ({ ...square, cells: tableOf([...rowsOf(square.cells), cell]) });
const island = {
  points: tableOf([...rowsOf(square.points), [5, 5], [6, 5], [5, 6]]),
  cells: withCell([16, 17, 18]).cells,
  groups: square.groups,
};

test.each([
  [{ mesh: withCell([0, 1, 2]) }, /element 18, of nodes 0, 1, 2 at \(0, 0.33333\), has no area.*Leave it out/],
  [{ mesh: withCell([0, 0, 5]) }, /element 18.*no area/],
  [{ mesh: withCell([0, 1, 16]) }, /element 18 has node 16.*from 0 to 15.*subtract 1/],
  [{ mesh: withCell([0, 1, 4.5]) }, /element 18 has node 4.5/],
  [{ mesh: { ...square, cells: tableOf([[0, 1, 5, 4]]) } }, /quadrangles.*two triangles/],
  [{ mesh: { ...square, cells: tableOf([[0, 2, 8, 1, 5, 4]]) } }, /shape \(1, 6\).*first order/],
  [{ mesh: { points: boxMesh([1, 1, 1]).points, cells: tableOf([[0, 1, 3, 2]]) } }, /element 0.*no volume.*quadrangle/],
  [{ mesh: { points: boxMesh([1, 1, 1]).points, cells: tableOf([[1, 2, 4]]) } }, /curved surfaces/],
  [
    {
      mesh: {
        points: tableOf([
          [0, 0],
          [1, NaN],
          [0, 1],
        ]),
        cells: tableOf([[0, 1, 2]]),
      },
    },
    /node 1 has NaN/,
  ],
  [
    {
      mesh: { ...square, groups: { cut: { facets: tableOf([[0, 15]]) } } },
      boundary: { cut: { inflow: 1 }, others: { value: 0 } },
    },
    /facet 0.*on no element/,
  ],
  [{ mesh: island, boundary: { "x-": { value: 0 }, others: SHUT } }, /16.*reaches no ground.*a value or a film/],
  [{ k: { groups: { near: 1, fra: 2 } } }, /no group of elements "fra".*near, far/],
  [{ k: { groups: { near: 1 } } }, /does not cover the group "far", such as element 12/],
  [
    { mesh: { ...square, groups: { a: { elements: [0, 1] }, b: { elements: [1] } } }, k: { groups: { a: 1, b: 2 } } },
    /element 1.*in a and b/,
  ],
  [{ k: fieldOf(16, () => 1) }, /k has shape \(16\).*each of the 18 elements/],
  [{ k: fieldOf(18, (i) => 3 - i) }, /k must be positive.*element 3 holds 0/],
  [{ source: fieldOf(5, () => 1) }, /18 elements, or for each of the 16 nodes/],
  [{ source: fieldOf(16, (i) => 1 / (i - 2)) }, /source must be finite.*node 2/],
  [{ boundary: { left: { value: 0 } } }, /no group "left".*x-, x\+, y-, y\+/],
  [{ boundary: { near: { value: 0 } } }, /"near" is a group of elements/],
  [{ boundary: { "x-": { value: 0 }, "x+": SHUT } }, /does not cover the group "y-", "y\+".*others/],
  [{ boundary: { others: { h: 1 } } }, /has h, but a mesh's side is/],
  [{ boundary: { others: "periodic" } }, /"periodic", but a mesh's side is/],
  [{ boundary: { others: { value: fieldOf(16, (i) => (i < 5 ? 0 : NaN)) } } }, /others.value must be finite.*node 7/],
  [{ velocity: [1, 0] }, /cannot take the key "velocity"/],
  [{ gauge: "zero-mean" }, /leave gauge out/],
])("refuses bad input %#", (change, message) => {
  const create = () => createMeshProblem({ mesh: square, k: 1, ...change });
  expect(create).toThrow(message);
  expect(create).toThrow(expect.objectContaining({ code: "RB_BAD_INPUT" }));
});

test("refuses a point outside the mesh", () => {
  expect(() => outputsOf(createMeshProblem({ mesh: square, k: 1 }), { probe: { at: [1.01, 0.5] } })).toThrow(
    /in no element/,
  );
});
