// The bound of a Krylov expansion holds whatever is proposed, and each of its allowances has a case that needs it.
import { createProblem } from "@rb/fv-operators";
import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { encloseRollout, solveRollout } from "../src/index.js";
import { CONTOUR, CONTOUR_ERROR } from "../src/transient/certificate/contour.js";
import { Course } from "../src/transient/certificate/course.js";
import { EXPANSION_ERROR, Recurrence } from "../src/transient/certificate/recurrence.js";
import { fieldOf, generator } from "./exact/cases.js";
import { at } from "./exact/model.js";
import { ONE, Q, sum } from "./exact/rational.js";
import { partsOf } from "./rollout/cases.js";
import { exactStep } from "./rollout/evolution.js";

const insulated = { "x-": { inflow: 0 }, "x+": { inflow: 0 } };
const lone = { shape: [1], grid: { size: [1] }, k: 1, reaction: 0, capacity: 1, boundary: insulated };

/** A course, and its true error over its bound once it has gone on by a time. */
function started(keys, initial) {
  const spec = { scheme: "cell-harmonic", ...keys };
  const equation = equationOf(createProblem(spec));
  const course = Course.on(equation);
  course.start(initial);
  const { rows, lumped, free } = partsOf(spec);
  const rates = rows.map((row, i) => row.map((x) => x.div(lumped[i])));
  const start = free.map((i) => at(initial, i));
  const shareOfBound = (time) => {
    const w = equation.memory.view(course.field);
    const errors = exactStep(rates, start, time).map((x, i) => x.sub(Q.of(w[i])));
    return Math.sqrt(sum(errors.map((d, i) => d.mul(d).mul(lumped[i]))).toNumber()) / course.size.weighted;
  };
  return { equation, course, shareOfBound };
}

/** Adds a vector that is the true solve, with each entry off by `spoil()` of itself. */
function extend(equation, expansion, spoil = () => 0) {
  const { candidate: field, residual } = expansion;
  const refresh = () => expansion.measure(0);
  const task = { start: field, startResidual: residual, field, residual, refresh };
  const proposer = equation.solver(expansion.recurrence.rate).propose(task);
  while (proposer.steps < 30 && !proposer.exhausted) proposer.step();
  const values = equation.memory.view(field);
  values.set(values.map((x) => x * (1 + spoil())));
  refresh();
  expansion.extend();
}

test("the contour's rule is within its stated error at every rate", () => {
  for (const x of [0, ...Array.from({ length: 4000 }, (_, i) => 10 ** (i / 200 - 8))]) {
    const terms = CONTOUR.map(
      ({ re, im, weightRe, weightIm }) => (weightRe * (re + x) + weightIm * im) / ((re + x) ** 2 + im ** 2),
    );
    const error = terms.reduce((a, b) => a + b) - (x > 0 ? -Math.expm1(-x) / x : 1);
    expect(Math.abs(error) * (1 + x)).toBeLessThan(CONTOUR_ERROR);
  }
});

test.each([
  ["a short basis", 3, () => 0],
  ["a poor first solve", 10, (j) => (j === 0 ? 0.01 : 0)],
  ["poor later solves", 10, (j) => (j > 0 ? 0.01 : 0)],
])("the bound covers %s, and not by far", (_, length, errorOf) => {
  let closest = 0;
  for (let seed = 0; seed < 25; seed++) {
    const { signed, pick } = generator(seed);
    const shape = [pick([2, 6])];
    const rough = () => fieldOf(shape, () => 10 ** signed());
    const boundary = { "x-": pick([{ inflow: 1 }, { value: 2 }]), "x+": { inflow: 0 } };
    const spec = { ...lone, shape, k: rough(), capacity: rough(), source: rough(), boundary };
    const { equation, course, shareOfBound } = started(spec, fieldOf(shape, signed));
    const h = 2 ** Math.round(6 * signed() - 5);
    const expansion = course.expand(10 ** signed() / h);
    for (let j = 0; j < length; j++) extend(equation, expansion, () => errorOf(j) * signed());
    for (const frames of [1, 2, 3]) {
      course.leap(h);
      closest = Math.max(closest, shareOfBound(Q.of(frames * h)));
    }
  }
  expect(closest).toBeLessThanOrEqual(1);
  expect(closest).toBeGreaterThan(0.05);
});

test("a second expansion carries the error of the first", () => {
  const { equation, course, shareOfBound } = started({ ...lone, source: 1 }, 0);
  for (const spoil of [0.1, 0]) {
    const expansion = course.expand(1);
    for (let j = 0; j < 3; j++) extend(equation, expansion, () => spoil);
    course.leap(1);
  }
  expect(shareOfBound(Q.of(2))).toBeLessThanOrEqual(1);
});

const cancelling = { grid: { size: [3] }, source: 0.1, boundary: { "x-": { inflow: -0.1 * 3 }, "x+": { inflow: 0 } } };

test.each([
  ["a small change to a large field", { source: 1e-7 }, 300, []],
  ["supplies that cancel as computed", cancelling, 0, []],
  ["steps too short to add to the time", { source: 1 }, 0, Array(2 ** 15).fill(2 ** -53)],
])("rounding is covered in %s", (_, keys, initial, later) => {
  const { equation, course, shareOfBound } = started({ ...lone, ...keys }, initial);
  const expansion = course.expand(1);
  for (let j = 0; j < 3; j++) extend(equation, expansion);
  for (const h of [1, ...later]) course.leap(h);
  const share = shareOfBound(sum([1, ...later].map(Q.of)));
  expect(share).toBeGreaterThan(0);
  expect(share).toBeLessThanOrEqual(1);
});

test("a step in time covers such supplies too", () => {
  const { equation, course, shareOfBound } = started({ ...lone, ...cancelling }, 0);
  equation.memory.clear(course.knots[0].field);
  course.measure();
  course.offerPath(1, 1);
  course.accept();
  expect(shareOfBound(ONE)).toBeLessThanOrEqual(1);
});

test("the rounding of a vector's weight is covered", () => {
  // With no alpha or beta, y_1 is sigma. Only that vector has any size.
  const recurrence = new Recurrence(3, 0, EXPANSION_ERROR);
  for (const size of [0, 1, 0]) recurrence.push(0, 0, size, 0);
  const { truncation, rest } = recurrence.move(1);
  const third = (x) => Q.of(x).div(Q.of(3));
  const weight = sum(
    CONTOUR.map(({ re, im, weightRe, weightIm }) =>
      Q.of(weightRe)
        .mul(ONE.sub(third(re)))
        .add(Q.of(weightIm).mul(third(im))),
    ),
  );
  const error = weight.sub(Q.of(recurrence.weights[1])).abs().toNumber();
  expect(error).toBeGreaterThan(0);
  expect(error).toBeLessThanOrEqual(truncation + rest);
});

test.each([
  ["exact", 120],
  ["implicit-euler", 50],
])("from white noise, %s meets a fine tolerance, and a usual one in under %d cycles", async (scheme, cycles) => {
  const { next } = generator(1);
  const shape = [24, 24];
  const problem = createProblem({ k: fieldOf(shape, () => 1 + 3 * next()), capacity: 1 });
  const time = { scheme, steps: Array(20).fill(5e-4), initial: fieldOf(shape, next) };
  const solved = solveRollout(problem, time, { tolerance: 1e-9 });
  for (const { field, l2 } of solved) expect(l2).toBeLessThan((1.1e-9 * Math.hypot(...field.data)) / 24);
  const frames = solved.map(({ field }) => ({ prediction: fieldOf(shape, (i) => 1.02 * field.data[i]) }));
  const { converged, steps } = await encloseRollout(problem, { ...time, frames }, { eachFrame: true });
  expect(converged).toBe(true);
  expect(steps).toBeLessThan(cycles);
});

test("the solves of a long basis together stay within a frame's budget", async () => {
  for (let seed = 0; seed < 12; seed++) {
    const random = generator(seed);
    const shape = [20, 17];
    const [k, capacity] = [0, 1].map(() => fieldOf(shape, () => 1e4 ** random.next()));
    const problem = createProblem({ shape, k, capacity, source: 1 });
    const time = { scheme: "exact", steps: [0.01], initial: fieldOf(shape, random.signed) };
    const [{ field }] = solveRollout(problem, time);
    const frames = [{ prediction: { shape, data: field.data.map((x) => 1.01 * x) } }];
    const { converged } = await encloseRollout(problem, { ...time, frames }, { measure: "max" });
    expect(converged, `seed ${seed}`).toBe(true);
  }
});

test("a solve's defect counts the rounding of the flows through a cell that stores next to nothing", () => {
  for (let seed = 0; seed < 30; seed++) {
    const { next } = generator(seed);
    const keys = { ...lone, shape: [3], k: fieldOf([3], next), capacity: fieldOf([3], (i) => (i === 1 ? 1e-20 : 1)) };
    const spec = { scheme: "cell-harmonic", ...keys, source: 0 };
    const { equation, course } = started(spec, fieldOf([3], next));
    const expansion = course.expand(1);
    const first = expansion.candidate;
    extend(equation, expansion);
    const { candidate: field, residual } = expansion;
    const refresh = () => expansion.measure(0);
    const proposer = equation.solver(1).propose({ start: field, startResidual: residual, field, residual, refresh });
    while (proposer.steps < 30 && !proposer.exhausted) proposer.step();

    const [v, x] = [first, field].map((vector) => Array.from(equation.memory.view(vector), Q.of));
    const { rows, lumped } = partsOf(spec);
    const left = lumped[1].mul(v[1].sub(x[1])).sub(sum(x.map((entry, j) => rows[1][j].mul(entry))));
    expect(Math.sqrt(left.mul(left).div(lumped[1]).toNumber()), `seed ${seed}`).toBeLessThan(refresh());
  }
});
