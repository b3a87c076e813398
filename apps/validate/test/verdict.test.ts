import { readArray } from "@rb/field-io";
import { createProblem, darcyProblem, solve } from "@rb/fv-operators";
import { audit, calibrate, check, validate } from "@rb/validate";
import { expect, test } from "vitest";
import { checkNamed, field, stack, workspace } from "./workspace.js";

const k = field([9, 7], (cell) => 1 + (cell % 5));
const exact = solve(darcyProblem(k));
const scaled = (factor, of = exact) => field(of.shape, (cell) => of.data[cell] * factor);
const withCell = (value, at = 4 * 7 + 5) => field(k.shape, (cell) => (cell === at ? value : exact.data[cell]));

test.each([
  [Number.NaN, "not finite: cell (4, 5) holds NaN"],
  [-Infinity, "not finite: cell (4, 5) holds -Infinity"],
  [Math.fround(-1e30), "no-data value: cell (4, 5) holds -1e+30"],
  [9.96921e36, "no-data value"],
])("a prediction that holds %d is one failed query on a complete card", async (value, cause) => {
  const problem = { k, prediction: stack(scaled(1.01), withCell(value)) };
  const result = await check(problem, { limit: "5%", corrected: true });
  const { queries } = await result.card({ exhibits: true });
  expect([result.decision, ...result.statuses()]).toEqual(["REJECT", "supports", "contradicts"]);
  expect(queries[1].failed).toContain(cause);
  expect([result.corrected.data[0], result.corrected.data[63]]).toEqual([expect.closeTo(exact.data[0], 4), Number.NaN]);
  expect((await check(problem, { limit: "5%", passRate: 0.5 })).decision).toBe("APPROVED");
  expect((await check(problem)).passes).toBe(false);
  expect((await check(problem, { truth: exact, limit: "5%", passRate: 0.5 })).decision).toBe("APPROVED");
});

test("no-data values in inactive cells, and a solution that is itself huge, fail nothing", async () => {
  const active = field(k.shape, (cell) => Number(cell !== 33));
  const masked = solve(createProblem({ k, active }));
  masked.data[33] = 1e30;
  expect((await check({ k, active, prediction: masked }, { limit: "1%" })).decision).toBe("APPROVED");
  expect((await check({ k, source: 1e35, prediction: scaled(1e35) }, { limit: "1%" })).decision).toBe("APPROVED");
});

test("a limit that a flat field would meet must name its measure, whatever lifts the solution", async () => {
  const lifted = { k: 1, reaction: 1, source: field(k.shape, (cell) => 300 + (cell % 7)) };
  const problem = { ...lifted, boundary: { others: { inflow: 0 } }, prediction: field(k.shape, () => 303) };
  await expect(check(problem, { limit: "2%" })).rejects.toThrow(/flat field of 303 .* must name its measure/);
  expect((await check(problem, { limit: "relative-l2=2%" })).decision).toBe("APPROVED");
  await expect(check({ k, prediction: exact }, { limit: "90%" })).rejects.toThrow("must name its measure");
  expect((await check({ k, prediction: scaled(0) }, { limit: "20%" })).decision).toBe("REJECT");
});

test("an energy limit does not approve alone while held cells are wrong", async () => {
  const problem = { k: 1, scheme: "node-harmonic" };
  const right = solve(createProblem({ ...problem, shape: [6, 6] }));
  const wrong = field([6, 6], (cell) => (cell === 2 ? 1e6 : right.data[cell]));
  const cardOf = (prediction) => validate(problem, { prediction, limit: "energy=1e-6" });
  expect((await cardOf(right)).decision).toBe("APPROVED");
  expect(await cardOf(wrong)).toMatchObject({
    decision: "REVIEW",
    queries: [{ heldError: { upper: expect.closeTo(1e6) } }],
  });
});

test("a pass rate without a limit is refused", async () => {
  await expect(check({ k, prediction: exact }, { passRate: "50%" })).rejects.toThrow("--limit");
});

test("a label that breaks a limit which the brackets meet bars approval", async () => {
  const peak = Math.max(...exact.data);
  const cardOf = (truth) => validate({ k, prediction: exact, truth }, { limit: ["10%", `peak=${1.002 * peak}`] });
  expect((await cardOf(scaled(1.001))).decision).toBe("APPROVED");
  const card = await cardOf(scaled(1.004));
  expect([card.decision, card.audit.solves]).toEqual(["REVIEW", true]);
  expect(checkNamed(card, "labels within the limits")).toMatchObject({ status: "contradicts", basis: "measured" });
});

test("labels that solve no scheme do not veto a limit that is about them", async () => {
  const problem = { k, prediction: scaled(1.21), truth: scaled(1.2) };
  const card = await validate(problem, { limit: "label-error=3%" });
  expect([card.decision, checkNamed(card, "audit of the labels").basis]).toEqual(["APPROVED", "measured"]);
  expect(card.hints).toBeUndefined();
  expect((await check(problem, { limit: ["label-error=3%", "30%"] })).decision).toBe("REVIEW");
});

const factors = (count, phase) => Array.from({ length: count }, (_, i) => 1.21 + 0.005 * Math.sin(i * i + phase));
const batch = (count, phase) => stack(...factors(count, phase).map((factor) => scaled(factor)));

test("--against labels lets a calibration gate them, and needs one", async () => {
  const calibration = await calibrate({ k, prediction: batch(60, 0), truth: scaled(1.2) }, { alpha: 0.05 });
  const options = { calibration, against: "labels", acceptStatistical: true, passRate: "70%" };
  const decide = async (more) => (await check({ k, prediction: batch(20, 1) }, { ...options, ...more })).decision;
  expect(await decide({ limit: "3%" })).toBe("APPROVED");
  expect(await decide({ limit: "0.1%" })).not.toBe("APPROVED");
  expect(await decide({ limit: "3%", against: undefined })).toBe("REJECT");
  await expect(decide({ limit: "3%", calibration: undefined })).rejects.toThrow("needs --calibration");
  await expect(decide({ limit: "max=1" })).rejects.toThrow("cannot limit max");
});

test.each([
  [{ alpha: 0.9 }, "Did you mean 0.1?"],
  [{ alpha: "50%" }, "below 0.5"],
  [{ delta: "95%" }, "Did you mean 0.05?"],
])("%j is taken for a confidence, and refused", async (options, words) => {
  await expect(calibrate({ k, prediction: exact, truth: exact }, options)).rejects.toThrow(words);
});

test("a calibration never holds on its own data, or on a part of them", async () => {
  const own = { k, prediction: batch(60, 0) };
  const calibration = await calibrate(own, { truth: exact });
  for (const queries of [undefined, "10:30"]) {
    const { coverage } = await validate(own, { calibration, queries });
    expect([coverage.ownData, coverage.status]).toEqual([true, "undecided"]);
  }
  const { coverage } = await validate({ k, prediction: batch(60, 0.5) }, { calibration });
  expect([coverage.ownData, coverage.status]).toEqual([undefined, "holds"]);
});

test("own residuals are recognised too, and rounded ones are not mistaken for them", async () => {
  const rounded = (count, phase) =>
    field([count], (i) => 1 + Math.floor((1e4 * Math.sin(i + 100 * phase) ** 2) % 10) / 10);
  const calibration = await calibrate(undefined, { residuals: rounded(50, 0), errors: rounded(50, 2) });
  const isOwn = async (residuals) => (await validate(undefined, { calibration, residuals })).coverage.ownData;
  expect(await isOwn(rounded(30, 0))).toBe(true);
  expect(await isOwn(rounded(50, 1))).toBeUndefined();
});

test("a calibration is tied to the problem's constants and to its surrogate", async () => {
  const problem = { k, prediction: batch(20, 0), surrogate: "fno-1" };
  const calibration = (await calibrate(problem, { truth: exact })).toJSON();
  const use = (keys) => check(problem, { calibration, keys });
  await expect(use({ source: 2 })).rejects.toThrow("source 1, not 2");
  await expect(use({ source: 1, boundary: { others: { value: 1 } } })).rejects.toThrow("boundary.x-.value 0, not 1");
  await expect(use({ source: 1, boundary: { "y+": { inflow: 0 }, others: { value: 0 } } })).rejects.toThrow("y+");
  await expect(use({ surrogate: "fno-2" })).rejects.toThrow('surrogate "fno-1", not "fno-2"');
  await expect(check({ k, prediction: exact }, { calibration })).rejects.toThrow(/"fno-1".*--surrogate/);
  expect((await use({ source: field(k.shape), boundary: { others: { value: 0 } } })).count).toBe(20);
});

test("a value that differs between a calibration's queries does not tie it", async () => {
  const source = { from: field([20], (query) => 1 + query / 100), shape: [1, 1] };
  const calibration = await calibrate({ k, source, prediction: batch(20, 0), truth: exact });
  expect((await check({ k, source: 1.05, prediction: exact }, { calibration })).count).toBe(1);
});

test("a buffer that is refilled before validate() is awaited changes nothing", async () => {
  const [buffer, mutable] = [scaled(1.5), scaled(1, k)];
  const pending = validate({ k: mutable }, { prediction: { from: buffer, scale: 1 }, limit: "5%" });
  buffer.data.set(exact.data);
  mutable.data.fill(-1);
  const card = await pending;
  const again = await validate({ k }, { prediction: scaled(1.5), limit: "5%" });
  expect(card.decision).toBe("REJECT");
  expect(card.provenance.inputs.map(({ sha256 }) => sha256)).toEqual(
    again.provenance.inputs.map(({ sha256 }) => sha256),
  );
});

test("fields come out, and cells are named, in the stored order of the axes", async () => {
  const turned = (of) => field([7, 9], (cell) => of.data[(cell % 9) * 7 + Math.floor(cell / 9)]);
  const w = workspace();
  w.write("k.npy", turned(k));
  w.write("bad.npy", turned(withCell(Number.NaN)));
  w.write("u.npy", turned(scaled(1.1)));
  w.write("p.json", { k: { from: "k.npy", axes: "yx" }, prediction: { from: "u.npy", axes: "yx" } });
  w.json("check p.json --tolerance 1e-6 --corrected better.npy --error-map error.npy");
  const [better, error] = await Promise.all(["better.npy", "error.npy"].map((name) => readArray(w.path(name))));
  expect([better.shape, error.shape]).toEqual([
    [1, 7, 9],
    [1, 7, 9],
  ]);
  expect([...better.data]).toEqual([...turned(exact).data].map((value) => expect.closeTo(value, 7)));
  expect([...error.data]).toEqual([...turned(exact).data].map((value) => expect.closeTo(-0.1 * value, 7)));

  const bad = "{ from: bad.npy, axes: yx }";
  expect(w.json("check p.json --prediction", bad).queries[0].failed).toContain("(5, 4)");
  expect(w.refusal("check p.json --k", bad)).toContain("(5, 4)");
});

test("labels cannot be audited where every prediction has failed", async () => {
  const card = await validate({ k, prediction: withCell(Number.NaN), truth: exact });
  expect(checkNamed(card, "audit of the labels").status).toBe("not_run");
});

test("a solver that does not converge is bad input, with the query and the range of k", async () => {
  const wild = field([2, 24, 24], (cell) => (cell < 576 ? 1 : Math.sin(cell * cell) > 0.3 ? 1e59 : 1e-59));
  const u = field([24, 24], (cell) => 1 + (cell % 3));
  for (const command of [validate, audit]) {
    await expect(command({ k: wild, prediction: u, truth: u })).rejects.toMatchObject({
      code: "RB_BAD_INPUT",
      message: expect.stringMatching(/query 1: .*not converge.* 1e-59 to 1e\+59/),
    });
  }
});

test("an energy limit does not approve alone while the mean is not the gauge's", async () => {
  const source = field([4, 4], (cell) => (cell < 8 ? 1 : -1));
  const problem = { k: 1, source, boundary: { others: "periodic" }, gauge: "zero-mean" };
  const right = solve(createProblem({ ...problem, shape: [4, 4] }));
  const decide = async (prediction) => (await check(problem, { prediction, limit: "energy=1e-6" })).decision;
  expect(await decide({ ...right, data: Float32Array.from(right.data) })).toBe("APPROVED");
  expect(await decide(field([4, 4], (cell) => right.data[cell] + 1000))).toBe("REVIEW");
});

test("a limit on the error of a prescribed flow does not approve alone", async () => {
  const boundary = { "x+": { value: 0 }, others: { inflow: 1 } };
  const outputs = { heater: { flow: "x-" }, sink: { flow: "x+" } };
  const decide = async (limit, keys = {}) =>
    (await check({ k, source: 0, boundary, outputs, prediction: scaled(0), ...keys }, { limit })).decision;
  await expect(decide(["heater.error=1%", "peak=100"])).rejects.toThrow("any prediction meets");
  expect(await decide(["heater.error=1%", "sink.error=1%"])).toBe("REJECT");
  expect(await decide(["heater.error=1%", "max=100"])).toBe("APPROVED");
  const outlet = { boundary: { ...boundary, "x+": { value: 1 } }, velocity: [-1, 0] };
  expect(await decide("heater.error=1%", outlet)).toBe("REJECT");
});

test("a dense matrix in memory states a system", async () => {
  const system = { matrix: { shape: [3, 3], data: Float64Array.of(2, -1, 0, -1, 2, -1, 0, -1, 2) }, rhs: field([3]) };
  const prediction = { shape: [3], data: Float64Array.of(1.5, 2, 1.25) };
  const [{ max }] = (await validate({ system, prediction }, { measure: "max", tolerance: 1e-6 })).queries;
  expect(max).toMatchObject({ lower: expect.closeTo(0.25, 5), upper: expect.closeTo(0.25, 5) });
  await expect(check({ system: { ...system, matrix: field([3, 2]) }, prediction })).rejects.toThrow("must be square");
});
