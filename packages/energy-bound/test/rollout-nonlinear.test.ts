// The scheme with no error in time, on equations that are not linear: against closed forms, and against fine steps.
import { createProblem } from "@rb/fv-operators";
import { expect, test } from "vitest";
import { encloseRollout, solveRollout } from "../src/index.js";
import { fieldOf, generator } from "./exact/cases.js";
import { at } from "./exact/model.js";
import { nonlinearSpec } from "./exact/wider-cases.js";
import { partsOf, randomRollout } from "./rollout/cases.js";

const SCALE = Number(process.env.RB_EXACT_SCALE ?? 1);
const SIGMA = 5.670374419e-8;

const lone = { shape: [1], grid: { size: [1] }, k: 1, source: 0, capacity: 1, boundary: { others: { inflow: 0 } } };
const glowing = { "x-": { emissivity: 1, ambient: 0 }, others: { inflow: 0 } };

const CLOSED_FORMS = [
  ["growth", { reaction: -1 }, 1, (t) => Math.exp(t)],
  ["decay", { reaction: 3 }, 1, (t) => Math.exp(-3 * t)],
  [
    "logistic growth",
    { reaction: -2, sink: { coefficient: 2, power: 2 } },
    0.05,
    (t) => 1 / (1 + 19 * Math.exp(-2 * t)),
  ],
  [
    "Allen-Cahn",
    { reaction: -1, sink: { coefficient: 1, power: 3 } },
    -0.1,
    (t) => -1 / Math.sqrt(1 + 99 * Math.exp(-2 * t)),
  ],
  ["a quintic sink", { sink: { coefficient: 1, power: 5 } }, 2, (t) => (1 / 16 + 4 * t) ** -0.25],
  [
    "a quadratic sink as u changes sign",
    { source: 1, sink: { coefficient: 1, power: 2 } },
    -1,
    (t) => (t < Math.PI / 4 ? Math.tan(t - Math.PI / 4) : Math.tanh(t - Math.PI / 4)),
  ],
  [
    "a body that radiates",
    { k: 1e20, capacity: 100, boundary: glowing },
    1000,
    (t) => (1e-9 + (3 * SIGMA * t) / 100) ** (-1 / 3),
  ],
];

test.each(CLOSED_FORMS)("%s follows its closed form, at every tolerance", async (_, keys, initial, solution) => {
  const problem = createProblem({ ...lone, ...keys });
  const time = { scheme: "exact", initial, steps: Array(6).fill(0.5) };
  const truth = time.steps.map((_, n) => solution(0.5 * (n + 1)));
  const frames = truth.map((u) => ({ prediction: fieldOf([1], () => 1.02 * u) }));
  for (const tolerance of [Infinity, 10, 0.1, 1e-3, 1e-5]) {
    for (const maxSteps of [2, 10, undefined]) {
      const found = await encloseRollout(
        problem,
        { ...time, frames },
        { tolerance, maxSteps, eachFrame: true, correction: true },
      );
      for (const [n, { corrected, relativeL2 }] of found.frames.entries()) {
        expect(Math.abs(corrected.field.data[0] - truth[n])).toBeLessThanOrEqual(
          corrected.max + 1e-14 * Math.abs(truth[n]),
        );
        expect(relativeL2.lower).toBeLessThanOrEqual(0.02 + 1e-14);
        expect(relativeL2.upper).toBeGreaterThanOrEqual(0.02 - 1e-14);
      }
      if (!maxSteps) expect(found.converged).toBe(true);
    }
  }
});

/** du/dt in the free cells, in double precision, from the tests' own model of the problem. */
function slopeOf(spec) {
  const { model, free, lumped, rows } = partsOf(spec);
  const numbers = (values) => values.map((x) => x.toNumber());
  const [matrix, capacity, sink] = [rows.map(numbers), numbers(lumped), numbers(free.map(model.sink))];
  const walls = model.surfaces
    .filter(({ i }) => free.includes(i))
    .map(({ i, area, resistance, h, glow, ambient }) => [
      free.indexOf(i),
      ...numbers([area, resistance, h, glow, ambient]),
    ]);
  const power = spec.sink?.power ?? 2;
  return (u) => {
    const net = matrix.map((row, i) =>
      u.reduce((s, x, j) => s - row[j] * x, row[u.length] - sink[i] * u[i] * Math.abs(u[i]) ** (power - 1)),
    );
    for (const [i, area, resistance, h, glow, ambient] of walls) {
      const loss = (t) => h * (t - ambient) + glow * (t * Math.abs(t * t * t) - ambient ** 4);
      let t = u[i];
      for (let change = Infinity; Math.abs(change) > 1e-11 + 1e-14 * Math.abs(t); t -= change) {
        change = (t - u[i] + resistance * loss(t)) / (1 + resistance * (h + 4 * glow * Math.abs(t * t * t)));
      }
      net[i] -= area * loss(t);
    }
    return net.map((x, i) => x / capacity[i]);
  };
}

/** The classical Runge-Kutta method, with this many steps to a frame. */
function integrate({ specs, time }, count) {
  let u = partsOf(specs[0]).free.map((i) => at(time.initial, i).toNumber());
  return specs.map((spec, n) => {
    const [slope, h] = [slopeOf(spec), time.steps[n] / count];
    const ahead = (k, share) => slope(u.map((x, i) => x + share * h * k[i]));
    for (let step = 0; step < count; step++) {
      const a = slope(u);
      const b = ahead(a, 0.5);
      const c = ahead(b, 0.5);
      const d = ahead(c, 1);
      u = u.map((x, i) => x + (h * (a[i] + 2 * b[i] + 2 * c[i] + d[i])) / 6);
    }
    return u;
  });
}

test("the radius holds the solution, with sinks, radiation, velocities and jumps in the loads", {
  timeout: 3e5 * SCALE,
}, () => {
  const misses = [];
  const tally = { cases: 0, tight: 0, closest: 0 };
  for (let seed = 0; seed < 30 * SCALE; seed++) {
    const random = generator(seed);
    const rollout = randomRollout(random, nonlinearSpec(random), "exact", 0.5);
    const [coarse, fine] = [integrate(rollout, 400), integrate(rollout, 800)];
    const doubt = 1e-10 + Math.max(0, ...fine.flatMap((u, n) => u.map((x, i) => Math.abs(x - coarse[n][i]))));
    if (!(doubt < 1e-5)) continue;
    const { spec, time, loads } = rollout;
    const { free } = partsOf(spec);
    for (const tolerance of [1, 1e-2, 1e-4, 1e-6]) {
      const solved = solveRollout(createProblem(spec), { ...time, loads }, { tolerance });
      for (const [n, { field, max }] of solved.entries()) {
        const error = Math.max(0, ...free.map((cell, i) => Math.abs(field.data[cell] - fine[n][i])));
        if (!(error <= max + doubt)) misses.push(`${seed} at ${tolerance}, frame ${n}`);
        tally.closest = Math.max(tally.closest, (error - doubt) / max || 0);
      }
      tally.cases++;
      tally.tight += Number(solved.at(-1).max <= 100 * tolerance * Math.max(1, ...fine.flat().map(Math.abs)));
    }
  }
  if (process.env.RB_EXACT_SCALE) console.log(tally);
  expect(misses).toEqual([]);
  expect(tally.cases).toBeGreaterThan(80 * SCALE);
  expect(tally.tight / tally.cases).toBeGreaterThan(0.9);
  // The radius is nearly reached somewhere, so that one which is too small would show.
  expect(tally.closest).toBeGreaterThan(0.8);
});

test("fronts are followed long after the plain rate of growth would have lost them", { timeout: 3e5 * SCALE }, () => {
  const tally = { cases: 0, tight: 0 };
  for (let seed = 0; seed < 8 * SCALE; seed++) {
    const { signed, next, pick } = generator(seed);
    const shape = [pick([3, 10])];
    const about1 = () => fieldOf(shape, () => 1 + 0.3 * signed());
    const spec = {
      shape,
      scheme: "cell-harmonic",
      grid: { size: shape },
      k: 10 ** -next(),
      source: 0,
      capacity: about1(),
      reaction: -1,
      sink: { coefficient: about1(), power: pick([2, 3, 5]) },
      boundary: { "x-": pick([{ value: 0 }, { inflow: 0 }]), "x+": { inflow: 0 } },
    };
    const time = { scheme: "exact", steps: Array(12).fill(2), initial: fieldOf(shape, signed) };
    const truth = integrate({ specs: time.steps.map(() => spec), time }, 500);
    for (const tolerance of [1e4, 1e-2]) {
      const solved = solveRollout(createProblem(spec), time, { tolerance });
      for (const [n, { field, max }] of solved.entries()) {
        const error = Math.max(...field.data.map((w, i) => Math.abs(w - truth[n][i])));
        expect(error, `seed ${seed}, frame ${n}`).toBeLessThanOrEqual(max + 1e-8);
      }
      if (tolerance < 1) tally.tight += Number(solved.at(-1).max < 0.05);
    }
    tally.cases++;
  }
  if (process.env.RB_EXACT_SCALE) console.log(tally);
  expect(tally.tight / tally.cases).toBeGreaterThan(0.8);
});
