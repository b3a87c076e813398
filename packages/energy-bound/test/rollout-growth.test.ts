// Growth that the sums of the rows allow, but that diffusion or a sink holds back.
import { createProblem, solve } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { encloseRollout } from "../src/index.js";
import { thirdNormBy } from "../src/transient/certificate/barrier-growth.js";
import { Course } from "../src/transient/certificate/course.js";
import { Damping } from "../src/transient/certificate/damping.js";
import { fieldOf } from "./exact/cases.js";

const SCHEMES = ["exact", "implicit-euler"];
const scaled = ({ shape, data }, factor) => ({ shape, data: data.map((x) => factor * x) });

const hotSpot = { k: 1, capacity: 1, reaction: fieldOf([24, 24], (i) => (i === 300 ? -500 : 0)) };
const UNITS = [1, 64, 1 / 8];
const inUnits = [2, -1, 0, -1, 2, -1, 0, -1, 2].map((a, e) => a * UNITS[e % 3] * UNITS[Math.floor(e / 3)]);
const matrix = { size: 3, rowStart: [0, 3, 6, 9], columns: [0, 1, 2, 0, 1, 2, 0, 1, 2], values: inUnits };

test.each([
  ["a hot spot", hotSpot],
  ["a hot spot in a flow", { ...hotSpot, velocity: [3, 1] }],
  ["a matrix whose unknowns have different units", { system: { matrix, rhs: 1 }, capacity: 1 }],
])("%s settles, and its brackets stay tight", async (_, spec) => {
  const problem = createProblem(spec);
  const frames = [1, 2].map(() => ({ prediction: scaled(solve(problem), 1.02) }));
  for (const scheme of SCHEMES) {
    const found = await encloseRollout(problem, { scheme, steps: [1e9, 1e9], initial: 0, frames }, { eachFrame: true });
    expect([found.converged, found.growth]).toEqual([true, 1]);
    expect(found.frames[1].relativeL2.lower).toBeLessThanOrEqual(0.02 + 1e-9);
    expect(found.frames[1].relativeL2.upper).toBeGreaterThanOrEqual(0.02 - 1e-9);
  }
});

test("a barrier proves the rate of its worst node, and nothing unless it is positive", () => {
  const values = [1, -2, -1, 3];
  const system = { matrix: { size: 2, rowStart: [0, 2, 4], columns: [0, 1, 0, 1], values }, rhs: 0 };
  const equation = equationOf(createProblem({ system, capacity: fieldOf([2], (i) => [4, 1][i]) }));
  const { norms } = Course.on(equation);
  const vectorOf = (values) =>
    equation.nodes.fill(
      "",
      fieldOf([2], (i) => values[i]),
      equation.memory.vector(),
    );
  const provenBy = (first, second, slope = [0, 0]) =>
    thirdNormBy(equation, norms, vectorOf([first, second]), vectorOf(slope));
  expect(provenBy(4, 3, [1, 0]).rate).toBeCloseTo(-1 / 8, 12);
  expect(provenBy(4, 3)).toEqual({ rate: expect.closeTo(1 / 8, 12), loss: expect.closeTo(Math.sqrt(73) / 3, 12) });
  // A y is (0, 1), and no rounding may make that decay.
  expect(provenBy(2, 1).rate).toBeGreaterThan(1e-17);
  for (const y of [0, -1, Number.NaN, Infinity]) expect(provenBy(1, y).rate).toBe(Infinity);
});

test("without symmetry, a barrier's rate does not serve the weighted norm", () => {
  const system = { matrix: { size: 2, rowStart: [0, 2, 4], columns: [0, 1, 0, 1], values: [1, -9, -0.1, 1] }, rhs: 0 };
  const course = Course.on(equationOf(createProblem({ system, capacity: 1 })));
  course.expectDuration(10);
  expect(course.growth.third.rate).toBeLessThan(0.1);
  // An error of (1, 1) grows at this rate at first.
  expect(course.growth.weighted).toBeGreaterThanOrEqual(3.55);
  const damping = new Damping(course.equation, course.norms);
  damping.reset();
  const none = course.equation.memory.zeros();
  for (let step = 0; step < 10; step++) {
    expect(damping.ratesWith(none, course.growth, 1).weighted).toBeGreaterThanOrEqual(3.55);
  }
});

const logistic = {
  shape: [1],
  grid: { size: [1] },
  k: 1,
  source: 0,
  capacity: 1,
  reaction: -1,
  sink: { coefficient: 1, power: 2 },
  boundary: { others: { inflow: 0 } },
};
/** One step of u' = u - u^2. */
const STEP = {
  exact: (u, h) => 1 / (1 + (1 / u - 1) * Math.exp(-h)),
  "implicit-euler": (u, h) => (2 * u) / (1 - h + Math.sqrt((1 - h) ** 2 + 4 * h * u)),
};

test.each(SCHEMES)("logistic growth is tight long after it has settled, by %s", async (scheme) => {
  const steps = Array(120).fill(0.5);
  let u = 0.05;
  const frames = steps.map((h) => {
    u = STEP[scheme](u, h);
    return { prediction: fieldOf([1], () => 1.02 * u) };
  });
  const found = await encloseRollout(
    createProblem(logistic),
    { scheme, steps, initial: 0.05, frames },
    { eachFrame: true },
  );
  expect(found.converged).toBe(true);
  expect(found.frames.every(({ relativeL2: { lower, upper } }) => lower <= 0.02 && 0.02 <= upper)).toBe(true);
});

test.each(SCHEMES)("a sink's slope is taken where the solution may be, and not only at w, by %s", (scheme) => {
  const equation = equationOf(createProblem(logistic));
  const course = Course.on(equation);
  const go = (w, h) => {
    equation.memory.view(course.knots[0].field)[0] = w;
    course.measure();
    if (scheme === "exact") course.offerPath(h, 1);
    else course.offerEulerStep(h);
    course.accept();
  };
  // w jumps to 1, and waits there for the solution, whose sink is less steep.
  let u = 0.6;
  course.expectDuration(20);
  course.start(u);
  for (const h of [1e-9, ...Array(200).fill(0.05)]) {
    go(1, h);
    u = STEP[scheme](u, h);
    expect(course.size.largest).toBeGreaterThanOrEqual(1 - u);
  }
  expect(course.size.largest).toBeLessThan(0.01);
});
