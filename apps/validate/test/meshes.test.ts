import { copyFileSync, existsSync } from "node:fs";
import { encloseError } from "@rb/energy-bound";
import { createMeshProblem } from "@rb/fe-operators";
import { readArray, readMesh } from "@rb/field-io";
import { errorAgainst, solve } from "@rb/network";
import { expect, test } from "vitest";
import { check } from "../src/index.js";
import { field, stack, workspace } from "./workspace.js";

const PLATE = {
  k: { groups: { steel: 45, heater: 20 } },
  source: { groups: { heater: 1e7 } },
  boundary: { clamp: { value: 300 }, channel: { h: 3000, ambient: 290 }, others: { inflow: 0 } },
};
const holds = ({ lower, upper }, value) => lower <= value && value <= upper;
const transposed = ({ shape: [rows, width], data }) =>
  field([width, rows], (i) => data[(i % rows) * width + Math.floor(i / rows)]);

async function solved(path) {
  const mesh = await readMesh(path);
  const problem = createMeshProblem({ mesh, ...PLATE });
  return { mesh, problem, truth: solve(problem) };
}

test("the plate is approved, and its fields go to .vtu files with the mesh", async () => {
  const { json, path } = workspace("plate");
  const card = json("check plate.yaml --corrected better.vtu --error-map error.VTU");
  const { mesh, problem, truth } = await solved(path("plate.msh"));
  const u = await readArray(path("prediction.vtu:u"));
  expect(card).toMatchObject({ decision: "APPROVED", problem: { domain: "mesh", nodes: 855, elements: 1576 } });
  const [query] = card.queries;
  expect(holds(query.max, errorAgainst(problem, u, truth).max)).toBe(true);
  expect(query.peakAt).toEqual({ x: expect.closeTo(0.03, 2), y: expect.closeTo(0.03, 2) });
  expect((await readMesh(path("better.vtu"))).cells).toEqual(mesh.cells);
  const [better, error] = [await readArray(path("better.vtu:corrected")), await readArray(path("error.VTU:error"))];
  expect(errorAgainst(problem, better, truth).max).toBeLessThanOrEqual(query.correctedMax.upper);
  expect(error.data).toEqual(better.data.map((x, i) => x - u.data[i]));
});

test("each query may have its own mesh, and then has its own .vtu", async () => {
  const { json, refusal, path } = workspace("plate/designs");
  const { queries } = json("check designs.yaml --corrected better_*.vtu");
  expect(queries.map(({ status }) => status)).toEqual(["supports", "contradicts"]);
  for (const [i, query] of queries.entries()) {
    const { problem, truth } = await solved(path(`mesh_${i}.msh`));
    const [u, better] = [await readArray(path(`prediction_${i}.vtu:u`)), await readArray(path(`better_${i}.vtu`))];
    expect(holds(query.max, errorAgainst(problem, u, truth).max)).toBe(true);
    expect(errorAgainst(problem, better, truth).max).toBeLessThanOrEqual(query.correctedMax.upper);
  }
  expect(refusal("check designs.yaml --corrected one.vtu")).toContain('"one_*.vtu"');
  expect(refusal("check designs.yaml --corrected one.npy")).toMatch(/query 1 has another number of nodes.*\*\.vtu/);
  expect(refusal("check designs.yaml --corrected prediction_*.vtu")).toContain("also an input");
  expect(["one.vtu", "one.npy"].filter((name) => existsSync(path(name)))).toEqual([]);
});

test("rollouts on meshes of their own go to .vtu files from any thread, frame by frame", async () => {
  const { json, path, write } = workspace("plate/designs");
  const meshes = await Promise.all([0, 1].map((i) => readMesh(path(`mesh_${i}.msh`))));
  for (let query = 0; query < 24; query++) {
    copyFileSync(path(`mesh_${query % 2}.msh`), path(`own_${query}.msh`));
    write(
      `u_${query}.npy`,
      field([3, meshes[query % 2].points.shape[0]], () => query),
    );
  }
  // An insulated body warms by 1 in each frame.
  const time = { step: 1, scheme: "implicit-euler" };
  const keys = { k: 1, source: 1, capacity: 1, boundary: { others: { inflow: 0 } }, time, initial: "first-frame" };
  write("own.json", { mesh: "own_*.msh", ...keys, prediction: "u_*.npy" });
  json("check own.json --threads 2 --tolerance 1e-4 --corrected better_*.vtu");
  for (let query = 0; query < 24; query++) {
    const { data } = await readArray(path(`better_${query}.vtu:corrected_frame${query % 3}`));
    expect(data.length).toBe(meshes[query % 2].points.shape[0]);
    expect(Math.max(...data.map((value) => Math.abs(value - query - (query % 3))))).toBeLessThan(1e-3);
  }
});

test("arrays by row or by column, with values by query on elements, nodes and groups", async () => {
  const { path } = workspace("plate");
  const mesh = await readMesh(path("plate.msh"));
  const [[nodes], [elements]] = [mesh.points.shape, mesh.cells.shape];
  const ks = [1, 2].map((n) => field([elements], (i) => n + (i % 3)));
  const sources = [1, 2].map((n) => field([nodes], (i) => 1e3 * Math.sin(n * i)));
  const u = field([nodes], () => 0.01);
  const exact = (spec) => encloseError(createMeshProblem({ mesh, ...spec }), u).l2.upper;
  const uppers = async (keys) => [...(await check({ prediction: u, ...keys })).columns().l2.upper.data];

  const { points, cells } = mesh;
  for (const arrays of [
    { points, cells },
    { points: transposed(points), cells: transposed(cells) },
  ]) {
    const found = await uppers({ mesh: arrays, k: stack(...ks), source: stack(...sources) });
    expect(found).toEqual(ks.map((k, i) => expect.closeTo(exact({ k, source: sources[i] }), 12)));
  }
  const byGroup = (heater) => ({ k: { groups: { heater, steel: 1 } }, source: { groups: { heater } } });
  const found = await uppers({ mesh: path("plate.msh"), ...byGroup(field([2], (i) => 100 + i)) });
  expect(found).toEqual([100, 101].map((value) => expect.closeTo(exact(byGroup(value)), 12)));
});

test("a calibration on one mesh covers like queries, and is refused for another", async () => {
  const { json, run, refusal, write, path } = workspace("plate");
  const { problem, truth } = await solved(path("plate.msh"));
  const off = (size) => field(truth.shape, (i) => truth.data[i] + size * Math.sin(i));
  write("u.npy", stack(...Array.from({ length: 20 }, (_, i) => off(1 + i / 10))));
  write("truth.npy", stack(...Array(20).fill(truth)));
  write("new.npy", off(1.55));
  expect(run("calibrate plate.yaml --prediction u.npy --truth truth.npy --out fit.json").status).toBe(0);
  const [query] = json("check plate.yaml --prediction new.npy --calibration fit.json").queries;
  expect(query.calibrated.bound / errorAgainst(problem, off(1.55), truth).relativeL2).toBeCloseTo(1, 1);
  write("other.json", { ...PLATE, mesh: "designs/mesh_0.msh", prediction: "designs/prediction_0.vtu:u" });
  expect(refusal("check other.json --calibration fit.json")).toContain("mesh");
});

test.each([
  [{ k: { groups: { steel: 45 } } }, /does not cover the group "heater"/],
  [{ k: "prediction.vtu:u" }, /855.*1576.*one for each element/s],
  [{ prediction: "designs/prediction_0.vtu:u" }, /855/],
  [{ boundary: { clamp: { value: 1 } } }, /does not cover the group "channel"/],
  [{ boundary: { others: { inflow: 0 } } }, /reaches no ground/],
  [{ outputs: { out: { flow: "steel" } } }, /no flow "steel".*clamp, channel, others/],
  [{ velocity: [1, 0] }, /velocity/],
  [{ mesh: "plate.geo" }, /neither a Gmsh/],
])("refuses %j", (change, message) => {
  const { write, refusal } = workspace("plate");
  write("bad.json", { mesh: "plate.msh", ...PLATE, prediction: "prediction.vtu:u", ...change });
  expect(refusal("check bad.json")).toMatch(message);
});
