// A problem never changes, and what is in memory never shows in a result.
import { equationOf } from "@rb/network";
import { describe, expect, test } from "vitest";
import { createProblem, darcyProblem, isLoad, loadsOf, solve, withLoads } from "../src/index.js";
import { tabulate } from "./fields.js";

const shape = [6, 5];
const ramp = (slope) => tabulate(shape, (i, j) => 1 + slope * (i + 2 * j));

describe("what a problem shows", () => {
  test.each([
    ["k", (problem) => problem.k[0].data],
    ["widths", (problem) => problem.widths[0]],
    ["source", (problem) => problem.spec.source.data],
  ])("cannot be edited into a false bracket: %s", (name, arrayOf) => {
    const expected = solve(darcyProblem(ramp(1), ramp(2)));
    const problem = darcyProblem(ramp(1), ramp(2));
    arrayOf(problem)[0] = 50;
    expect(() => solve(problem)).toThrow(`the problem's ${name} has been edited`);
    expect(() => withLoads(problem, { source: 1 })).toThrow(/has been edited/);
    expect(solve(darcyProblem(ramp(1), ramp(2)))).toEqual(expected);
  });

  test("cannot be replaced", () => {
    const problem = darcyProblem(ramp(1));
    expect(() => Object.assign(problem, { reaction: 5 })).toThrow(TypeError);
    expect(() => Object.assign(problem.k, [5])).toThrow(TypeError);
    expect(() => Object.assign(problem.sides["x-"], { value: 5 })).toThrow(TypeError);
  });
});

const EVERYTHING = (load) => ({
  grid: { size: [2, 1] },
  k: [ramp(1), 3],
  source: ramp(load),
  supply: load,
  reaction: 2,
  contact: { x: 0.1 },
  velocity: [1, ramp(0.1)],
  sink: { coefficient: 1, power: 3 },
  fixed: { where: tabulate(shape, (i, j) => Number(i === j)), value: load },
  links: { river: { conductance: ramp(3), value: ramp(load) } },
  boundary: {
    "x-": { inflow: load, incoming: load },
    "x+": { emissivity: 0.5, ambient: 9 * load },
    others: "periodic",
  },
});

test("a problem's spec makes it again, and its loads carry over to another", () => {
  const expected = solve(createProblem(EVERYTHING(2)));
  expect(solve(createProblem(createProblem(EVERYTHING(2)).spec))).toEqual(expected);
  expect(solve(withLoads(createProblem(EVERYTHING(1)), loadsOf(EVERYTHING(2))))).toEqual(expected);
});

test("only the listed keys are loads", () => {
  const loads = ["source", "supply", "fixed.value", "links.a.value", "boundary.x-.incoming", "system.rhs"];
  const others = [
    "k.x",
    "reaction",
    "links.a.conductance",
    "boundary.x-.h",
    "boundary.x-.emissivity",
    "velocity.x",
    "new",
  ];
  expect([...loads, ...others].filter(isLoad)).toEqual(loads);
});

test.each([
  [{ reaction: 1000 }, /withLoads cannot change reaction/],
  [{ rhs: 1 }, /withLoads cannot change rhs/],
  [{ links: { river: { conductance: 1, value: 1 } } }, /"conductance"/],
  [{ links: { lake: { value: 1 } } }, /"lake"/],
  [{ boundary: { ...EVERYTHING(1).boundary, others: { value: 0 } } }, /periodic/],
  [{ boundary: { ...EVERYTHING(1).boundary, "x+": { emissivity: 0.6, ambient: 9 } } }, /emissivity/],
])("withLoads refuses what would change the operator: %#", (loads, message) => {
  expect(() => withLoads(createProblem(EVERYTHING(1)), loads)).toThrow(message);
});

test.each([
  { raection: 1 },
  { grid: { size: [1, 1], end: false } },
  { fixed: { where: ramp(0), values: 1 } },
  { links: { a: { conductance: 1, stage: 1 } } },
  { contact: { z: 1 } },
])("an unknown key is refused: %j", (keys) => {
  expect(() => createProblem({ k: ramp(1), ...keys })).toThrow(/cannot take the key/);
});

test("two operators that are used in turn both stay prepared", () => {
  const problems = [1, 2].map((slope) => darcyProblem(ramp(slope)));
  for (const problem of [...problems, ...problems]) solve(problem);
  const prepared = problems.map(equationOf);
  for (const [i, problem] of [...problems, ...problems].entries()) expect(equationOf(problem)).toBe(prepared[i % 2]);
});

test("any number of problems, in any order, share a few memories and get their own results", () => {
  const problems = Array.from({ length: 12 }, (_, i) => darcyProblem(ramp(i)));
  const expected = problems.map((problem) => solve(problem));
  const memories = new Set();
  for (let turn = 0; turn < 200; turn++) {
    const i = ((turn * turn) % (2 + (turn >> 4))) % 12;
    expect(solve(problems[i])).toEqual(expected[i]);
    memories.add(equationOf(problems[i]).memory.workspace);
  }
  expect(memories.size).toBeLessThanOrEqual(4);
});

test("a mask that is edited, reshaped or joined by fixed cells between two problems is read again", () => {
  const active = { shape: [2, 3], data: Float64Array.of(1, 1, 1, 1, 1, 0) };
  const solved = (keys) => [...solve(createProblem({ k: 1, ...keys })).data];
  const first = solved({ active });
  expect(solved({ active })).toEqual(first);
  active.data.set([0, 1, 1, 1, 1, 1]);
  expect(solved({ active }).map(Math.sign)).toEqual([0, 1, 1, 1, 1, 1]);
  expect(createProblem({ k: 1, active: { ...active, shape: [3, 2] } }).active.shape).toEqual([3, 2]);
  const where = { shape: [2, 3], data: Float64Array.of(0, 0, 1, 0, 0, 0) };
  expect(solved({ active, fixed: { where, value: 7 } })[2]).toBe(7);
  expect(solved({ active })[2]).toBeLessThan(1);
  expect(() => solved({ active, fixed: { value: 7 } })).toThrow(/fixed.where/);
  expect(() => solved({ active: null, shape: [2, 3] })).toThrow(/active must be a field/);
});
