import { existsSync } from "node:fs";
import { readArray } from "@rb/field-io";
import { createProblem, darcyProblem, errorAgainst, solve } from "@rb/fv-operators";
import { validateCard } from "@rb/trust-check";
import { validate } from "@rb/validate";
import { expect, test } from "vitest";
import { checkNamed, field, stack, workspace } from "./workspace.js";

const k = field([9, 7], (cell) => 1 + (cell % 5));
const exact = solve(darcyProblem(k));
const scaled = (factor, offset = 0) => field(k.shape, (cell) => exact.data[cell] * factor + offset);

test("brackets hold the errors against labels, within the tolerance", () => {
  const { exit, summary, ...card } = workspace("darcy").json(
    "check darcy.yaml --truth heldout.npz:u_true --queries 5:25",
  );
  expect(validateCard(card).queries.map(({ index }) => index)).toEqual(Array.from({ length: 20 }, (_, i) => 5 + i));
  for (const { relativeL2, labelError, energy, classical, max } of card.queries) {
    expect(relativeL2.lower).toBeLessThan(labelError.upper + 1e-7);
    expect(relativeL2.upper).toBeGreaterThan(labelError.upper - 1e-7);
    expect(relativeL2.upper).toBeLessThanOrEqual(1.1 * relativeL2.lower);
    expect(classical.bound).toBeGreaterThan(energy.lower);
    expect(max).toBeUndefined();
  }
  expect([card.decision, exit]).toEqual(["REVIEW", 0]);
});

test.each([
  ["--limit 10%", "APPROVED", 0],
  ["--limit 3%", "REJECT", 1],
  ["--limit 6% --pass-rate 80%", "APPROVED", 0],
  ["--limit 10% --limit max=1e-9", "REJECT", 1],
  ["--limit 3% --limit 10%", "REJECT", 1],
  ["--limit 10% --limit flow-balance=1e-9", "REJECT", 1],
  ["--limit flow-balance=50% --limit maximum-principle=1", "REVIEW", 1],
  ["--limit 10% --limit flow-balance=50% --limit maximum-principle=1", "APPROVED", 0],
  ["--limit label-error=10% --truth heldout.npz:u_true", "APPROVED", 0],
  ["--limit 10% --max-steps 0", "REVIEW", 1],
])("%s gives %s", (flags, decision, exit) => {
  expect(workspace("darcy").json(`check darcy.yaml ${flags}`)).toMatchObject({ decision, exit });
});

test("validate() takes arrays in memory, and a flag overrides the problem", async () => {
  const problem = { k, prediction: stack(scaled(1.01), scaled(1.2)), limits: { "relative-l2": "5%" } };
  const card = await validate(problem, { tolerance: 1e-6 });
  expect(card.queries.map(({ status }) => status)).toEqual(["supports", "contradicts"]);
  expect(card.queries[1].relativeL2.upper).toBeCloseTo(0.2, 5);
  expect((await validate(problem, { limit: 0.25 })).decision).toBe("APPROVED");
  expect((await validate(problem, { prediction: exact })).decision).toBe("APPROVED");
  await expect(validate(problem, { passrate: 0.5 })).rejects.toThrow('Did you mean "passRate"');
});

test("with a shared k, each query is judged against its own loads", async () => {
  const loads = [1, 2, 3].map((n) => ({
    source: field(k.shape, (cell) => n + (cell % n)),
    wall: field([7], (j) => n * j),
  }));
  const boundary = (value) => ({ "x-": { value }, others: { h: 2, ambient: 1 } });
  const solutions = loads.map(({ source, wall }) => solve(createProblem({ k, source, boundary: boundary(wall) })));
  const { queries, problem } = await validate({
    k,
    source: stack(...loads.map(({ source }) => source)),
    boundary: boundary(stack(...loads.map(({ wall }) => wall))),
    prediction: stack(...solutions),
  });
  expect(queries.map(({ max }) => max.upper < 1e-8)).toEqual([true, true, true]);
  expect(problem.offset).toBe(18);
});

test("the chip is signed off in its own units, and its heat leaves through the top", () => {
  const card = workspace("chip").json("check chip.yaml --queries 0:2");
  expect(card).toMatchObject({ decision: "APPROVED", limits: { peak: 358, max: 1 }, problem: { offset: 300 } });
  const watts = 5 * 6 * 5e-4 * 5e-4 * 2e-5 * 2e10;
  expect(card.queries[0].flows["z+"].lower).toBeLessThanOrEqual(watts * (1 + 1e-12));
  expect(card.queries[0].flows["z+"].upper).toBeGreaterThanOrEqual(watts * (1 - 1e-12));
  expect(workspace("chip").json("check chip.yaml --queries 0:2 --limit peak=317").decision).toBe("REJECT");
});

test("corrected fields and error maps are as close as the card says", async () => {
  const w = workspace();
  const predictions = [scaled(1.1), scaled(0.7)];
  w.write("k.npy", k);
  w.write("u.npy", stack(exact, ...predictions));
  const card = w.json("check --k k.npy --prediction u.npy --queries 1: --corrected better.npy --error-map error.npy");
  const [better, error] = await Promise.all(["better.npy", "error.npy"].map((name) => readArray(w.path(name))));
  expect(better.shape).toEqual([2, 9, 7]);
  card.queries.forEach((query, row) => {
    const corrected = field(k.shape, (cell) => better.data[63 * row + cell]);
    const mapped = field(k.shape, (cell) => predictions[row].data[cell] + error.data[63 * row + cell]);
    expect(errorAgainst(darcyProblem(k), corrected, exact).energy).toBeLessThanOrEqual(
      query.correctedEnergy.upper + 1e-12,
    );
    expect(errorAgainst(darcyProblem(k), mapped, exact).max).toBeLessThanOrEqual(query.errorMapRadius.upper + 1e-12);
    expect(query.correctedEnergy.upper).toBeLessThan(query.energy.lower / 5);
  });
});

test("a problem with no energy norm has no bound on the corrected field's energy", async () => {
  const [query] = (await validate({ k, velocity: [1, 0], prediction: exact }, { corrected: true })).queries;
  expect(Object.keys(query).filter((key) => key.startsWith("corrected"))).toEqual(["correctedL2", "correctedMax"]);
});

test("flow balance and the maximum principle inform, and decide only under a limit", async () => {
  const problem = {
    k,
    prediction: stack(
      exact,
      scaled(0.5),
      field(k.shape, (cell) => (cell === 30 ? -0.25 : exact.data[cell])),
    ),
  };
  const card = await validate(problem);
  expect(card.queries[0].flowBalance.upper).toBeLessThan(1e-9);
  expect(card.queries[1].flowBalance.upper).toBeCloseTo(0.5, 8);
  expect(card.queries.map(({ maximumPrinciple }) => maximumPrinciple.upper)).toEqual([0, 0, expect.closeTo(0.25, 14)]);
  expect(checkNamed(card, "maximum principle")).toMatchObject({ status: "not_run", critical: false });
  expect((await validate(problem, { limit: "maximum-principle=0.1" })).decision).toBe("REJECT");
});

test("a prediction in the wrong units gets a hint, and a good one none", async () => {
  const { hints } = await validate({ k, prediction: scaled(100) });
  expect(hints[0]).toMatch(/"scale": 0\.01\b/);
  expect((await validate({ k, prediction: scaled(1.02) })).hints).toBeUndefined();
});

test("--continuum brackets the PDE's own mean, or says which assumption fails", async () => {
  const prediction = solve(darcyProblem(field([16, 16])));
  const [{ continuum }] = (await validate({ k: 1, prediction }, { continuum: 2 })).queries;
  expect(continuum.mean.lower).toBeLessThan(0.0351442537);
  expect(continuum.mean.upper).toBeGreaterThan(0.0351442537);
  expect(continuum.grid.lower).toBeGreaterThan(continuum.model.upper);
  const withReaction = await validate({ k: 1, reaction: 2, prediction }, { continuum: 1 });
  expect(withReaction.queries[0].continuum).toEqual({ unavailable: expect.stringContaining("reaction") });
});

test.each([
  ["k", -0.45, "k.npy, query 2:", "-0.45"],
  ["truth", Infinity, "t.npy, query 2:", "Infinity"],
])("a bad %s is refused with its file, query and cell, and no card", (key, value, place, shown) => {
  const w = workspace();
  const spoilt = (name) => field([3, 9, 7], (cell) => (name === key && cell === 2 * 63 + 4 * 7 + 5 ? value : 1));
  w.write("k.npy", spoilt("k"));
  w.write("u.npy", spoilt("prediction"));
  w.write("t.npy", spoilt("truth"));
  const message = w.refusal("check --k k.npy --prediction u.npy --truth t.npy --out card.json");
  for (const part of [place, "(4, 5)", shown]) expect(message).toContain(part);
  expect(existsSync(w.path("card.json"))).toBe(false);
});

test("the demo rejects the shifted queries, approves the others, and always exits 0", () => {
  const w = workspace();
  expect(w.json("demo")).toMatchObject({ decision: "REJECT", coverage: { status: "BROKEN" }, exit: 0 });
  expect(w.json("demo --queries 0:24")).toMatchObject({ decision: "APPROVED", coverage: { status: "holds" } });
});

test("where the wall's value differs by query, the one at 0 has a pointwise bracket too", async () => {
  const value = { from: field([2], (query) => 300 * query), shape: [1] };
  const card = await validate({
    k: 1,
    source: 0,
    boundary: { others: { value } },
    prediction: field([4, 3], () => 299),
  });
  for (const [query, error] of [299, 1].entries()) {
    expect(card.queries[query].max.lower).toBeLessThanOrEqual(error);
    expect(card.queries[query].max.upper).toBeGreaterThanOrEqual(error);
  }
});

test.each([
  { k: field([7, 5], (cell) => 1 + cell) },
  { k: [2, field([7, 5])], scheme: "node-arithmetic", grid: { size: [3, 2] }, reaction: 4 },
  { k: field([3]), grid: { widths: [[1, 2, 4]] }, boundary: { "x-": { h: 2, ambient: 300 }, "x+": { inflow: 1 } } },
  {
    k: 1,
    active: field([3, 2, 2], (cell) => Number(cell > 0)),
    fixed: { where: field([3, 2, 2], (cell) => Number(cell === 5)), value: 2 },
  },
])("validate takes a problem of the library as it is: %#", async (spec) => {
  const problem = createProblem(spec);
  const card = await validate(problem, { prediction: solve(problem), limit: "max=1e-8" });
  expect([card.decision, card.problem.shape]).toEqual(["APPROVED", problem.shape]);
});

test.each([{ limits: 0.05 }, { limit: null }])(
  "a limit of the wrong type is not taken for none: %j",
  async (options) => {
    await expect(validate({ k: 1, prediction: field([4, 4]) }, options)).rejects.toThrow(/limit.* must be/);
  },
);

test("the model's part of the continuum error leaves out the noise that a continuous reading averages away", async () => {
  const { data } = solve(createProblem({ k: field([8, 8]) }));
  const prediction = field([8, 8], (cell) => data[cell] + 0.02 * (-1) ** (cell + (cell >> 3)));
  const [{ energy, continuum }] = (await validate({ k: 1, prediction }, { continuum: 1 })).queries;
  expect(continuum.model.upper).toBeLessThan(energy.lower / 100);
});
