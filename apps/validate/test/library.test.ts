import { readdirSync, readFileSync } from "node:fs";
import { createMeshProblem } from "@rb/fe-operators";
import { createProblem, darcyProblem, solve } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { audit, check, prepare, validate } from "@rb/validate";
import { expect, test } from "vitest";
import { field, stack, workspace } from "./workspace.js";

const k = field([9, 7], (cell) => 1 + (cell % 5));
const exact = solve(darcyProblem(k));
const scaled = (factor, of = exact) => field(of.shape, (cell) => of.data[cell] * factor);
const undated = (card) => JSON.parse(JSON.stringify({ ...card, provenance: { ...card.provenance, createdAt: "" } }));

test("a result has an array for each number, and the same card as validate()", async () => {
  const problem = { k, prediction: stack(exact, scaled(1.01), scaled(1.3), scaled(1.2)) };
  const options = { queries: "1:", limit: "5%" };
  const result = await check(problem, options);
  const { relativeL2, max } = result.columns();
  expect(result).toMatchObject({ decision: "REJECT", passes: false, start: 1, count: 3 });
  for (const [row, error] of [0.01, 0.3, 0.2].entries()) {
    expect(relativeL2.lower.data[row]).toBeLessThanOrEqual(error);
    expect(relativeL2.upper.data[row]).toBeGreaterThanOrEqual(error);
    expect(max.upper.data[row]).toBeGreaterThanOrEqual(error * Math.max(...exact.data));
  }
  expect(result.worst(2)).toEqual([2, 3]);
  expect(undated(await result.card())).toEqual(undated(await validate(problem, options)));
  expect((await result.card({ exhibits: true })).exhibits[0].index).toBe(2);
});

test("the flows are found only for the card, and are those of validate()", async () => {
  const walls = { source: 1, boundary: { "x-": { value: 1 }, others: { value: 0 } } };
  const problem = { k: stack(k, scaled(2, k)), ...walls, prediction: exact, outputs: { left: { flow: "x-" } } };
  const result = await check(problem);
  expect(Object.keys(result.columns()).filter((name) => /^(flows|outputs)/.test(name))).toEqual(["outputs.left"]);
  const card = await result.card();
  expect(Object.keys(card.queries[1].flows)).toEqual(["x-", "x+", "y-", "y+"]);
  expect(undated(card)).toEqual(undated(await validate(problem)));
});

test("the card on files is that of the files as they were judged", async () => {
  const w = workspace();
  w.write("u.npy", scaled(1.3));
  const result = await check({ k, prediction: "u.npy" }, { base: w.folder, limit: "5%" });
  w.write("u.npy", stack(exact, exact));
  expect((await result.card()).decision).toBe("REJECT");
  await expect(result.card({ exhibits: true })).rejects.toThrow("changed");
});

test("a prepared problem keeps its operator across loads, and never across another k", async () => {
  const seen = [];
  const plugin = {
    name: "spy",
    measure: ({ problem }) => ({ calls: seen.push(equationOf(problem)) }),
    check: () => ({ name: "spy", basis: "measured", status: "not_run" }),
  };
  const problem = await prepare({ k, source: 1 }, { limit: "1%", plugin });
  const decide = async (options) => (await problem.check(options)).decision;
  expect(await decide({ prediction: exact })).toBe("APPROVED");
  expect(await decide({ prediction: scaled(2), source: 2 })).toBe("APPROVED");
  expect(await decide({ prediction: exact })).toBe("APPROVED");
  expect(new Set(seen).size).toBe(1);
  expect(await decide({ prediction: exact, k: scaled(2, k) })).toBe("REJECT");
  expect(await decide({ prediction: exact, keys: { reaction: 50 } })).toBe("REJECT");
  expect(await decide({ prediction: exact })).toBe("APPROVED");
});

test("a signal stops a check between batches", async () => {
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort(new Error("enough")), threads: 1 };
  await expect(check({ k: 1, prediction: field([1000, 9, 7]) }, options)).rejects.toThrow("enough");
});

test("audit() takes arrays in memory", async () => {
  expect(await audit({ k, truth: exact })).toMatchObject({ queries: 1, audit: { bestScheme: "cell-harmonic" } });
});

test("the engine knows no files and no threads", () => {
  const folder = new URL("../src/engine/", import.meta.url);
  const sources = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const outside = sources.flatMap((name) =>
    [...readFileSync(new URL(name, folder), "utf8").matchAll(/from "(node:.*|\..*)"/g)]
      .map(([, path]) => (path.startsWith("node:") ? path : new URL(path, new URL(name, folder)).href))
      .filter((path) => !path.startsWith(folder.href))
      .map((path) => path.split("/").at(-1)),
  );
  expect([...new Set(outside)].sort()).toEqual(["bad-input.js", "numbers.js", "wording.js"]);
});

test.each([
  [
    {
      network: { edges: field([2, 2], (i) => (i + 1) >> 1), conductance: 2, volume: field([3]) },
      reaction: 1,
      source: 1,
    },
  ],
  [{ k, source: 1, links: { lake: { conductance: 1, value: 2 } }, boundary: { others: "periodic" } }],
  [{ k, velocity: [3, 0], sink: { coefficient: 1, power: 2 }, contact: { x: 0.1 } }],
  [{ system: { matrix: { size: 2, rowStart: [0, 2, 4], columns: [0, 1, 0, 1], values: [2, -1, -1, 3] }, rhs: 1 } }],
  [
    {
      mesh: { points: field([3, 2], (i) => +(i === 2 || i === 5)), cells: field([1, 3], (i) => i) },
      k: 1,
      reaction: 1,
      source: 2,
      boundary: { others: { inflow: 0 } },
    },
  ],
])("a problem of the libraries is taken as it is: %#", async (spec) => {
  const problem = (spec.mesh ? createMeshProblem : createProblem)(spec);
  expect((await check(problem, { prediction: solve(problem), limit: "max=1e-8" })).decision).toBe("APPROVED");
});
