// Each added term keeps its own promises, in exact arithmetic. In a bracket, the allowances of the others would hide a lapse.
import { createProblem } from "@rb/fv-operators";
import { equationOf, ON_SIDE, TERM_ERROR } from "@rb/network";
import { describe, expect, test } from "vitest";
import { surfaceOf, wallTemperature } from "../../fv-operators/src/terms/radiation.js";
import { fieldOf, generator } from "./exact/cases.js";
import { modelOf } from "./exact/model.js";
import { linearRows, power, radiate } from "./exact/oracle.js";
import { ONE, Q, sum } from "./exact/rational.js";
import { linearTermsSpec } from "./exact/wider-cases.js";

const SCALE = Number(process.env.RB_EXACT_SCALE ?? 1);

const isWithin = (exact: Q, centre: number, radius: number) => exact.sub(Q.of(centre)).abs().atMost(Q.of(radius));

/** A problem's first added term, and the vectors that it writes for these inputs. */
function termOf(spec) {
  const equation = equationOf(createProblem({ ...spec, capacity: 1 }));
  const { memory, nodes } = equation;
  const written = (inputs, outputs, call) => {
    const out = Array.from({ length: outputs }, () => memory.zeros());
    call(...inputs.map((value) => nodes.fill("", value, memory.vector())), ...out);
    return out.map((vector) => memory.view(vector).slice());
  };
  return { equation, term: equation.addedTerms[0], written };
}

test.each([
  ["a velocity", ({ velocity }) => velocity && { reaction: 0 }, { velocity: undefined }],
  ["growth", ({ shape }) => ({ velocity: undefined, reaction: fieldOf(shape, (i) => -1 / (3 + i)) }), { reaction: 0 }],
])("what %s takes from each node is within its size", (_, only, without) => {
  let nodes = 0;
  for (let seed = 0; seed < 60 * SCALE; seed++) {
    const random = generator(seed);
    const drawn = linearTermsSpec(random);
    if (!only(drawn)) continue;
    const spec = { ...drawn, ...only(drawn) };
    const { cells, held } = modelOf(spec);
    const free = cells.filter((i) => !held.has(i));
    // On a level field, what is carried in and out cancels.
    const level = random.pick([0, 1e6]);
    const u = fieldOf(spec.shape, () => level + random.signed() * 10 ** (3 * random.signed()));
    const [whole, plain] = [spec, { ...spec, ...without }].map((own) =>
      linearRows(modelOf(own), free).map((row) => row.at(-1).sub(sum(free.map((j, c) => row[c].mul(Q.of(u.data[j])))))),
    );
    const { term, written } = termOf(spec);
    const [s, size] = written([u], 2, (w, s, size) => term?.subtract(w, s, size, true));
    for (const [row, i] of free.entries()) {
      expect(isWithin(whole[row].sub(plain[row]), s[i], TERM_ERROR * size[i]), `seed ${seed}`).toBe(true);
    }
    nodes += free.length;
  }
  expect(nodes).toBeGreaterThan(100);
});

const CELL = { shape: [1], scheme: "cell-harmonic", grid: { size: [0.3] }, source: 0 };
const shut = { inflow: 0 };
const around = (x: Q) => [-1, 0, 1].map((side) => x.add(x.mul(Q.of(side * 2 ** -50))));

function powerSink({ signed, pick }) {
  const sink = { coefficient: 10 ** (3 * signed()), power: pick([2, 3, 4, 5]) };
  const spec = { ...CELL, k: 1, sink, boundary: { "x-": shut, "x+": shut } };
  const c = modelOf(spec).sink(0);
  const draws = (u) => c.mul(u).mul(power(u.abs(), sink.power - 1));
  const pointsNear = (u) => around(u).map((x) => [x, draws(x)]);
  return { spec, level: 10 ** (3 * signed()), draws, pointsNear };
}

function radiatingWall({ signed, next, pick }) {
  const wall = {
    emissivity: pick([next(), next(), 1e-21]),
    ambient: pick([0, 3, 300]),
    h: pick([0, 10 ** (4 * signed())]),
  };
  const spec = { ...CELL, k: 10 ** (8 * signed()), boundary: { "x-": wall, "x+": shut } };
  const [surface] = modelOf(spec).surfaces;
  const film = surface.area.mul(surface.h).div(ONE.add(surface.h.mul(surface.resistance)));
  const whole = (u) => radiate(surface, u).drawn;
  const draws = (u) => whole(u).sub(film.mul(u.sub(surface.ambient)));
  // The cell's value for which the wall is at t.
  const behind = (t) => {
    const { resistance, h, glow, ambient } = surface;
    const glowing = t.mul(power(t.abs(), 3)).sub(power(ambient, 4));
    return t.add(resistance.mul(h.mul(t.sub(ambient)).add(glow.mul(glowing))));
  };
  const level = pick([1, 1, 0]) * 300 * 10 ** (3 * signed()) || behind(Q.of(1e-3)).toNumber();
  // Solving for the wall rounds, which would drown a slight bend. Points that start from the wall are exact.
  const pointsNear = (u) =>
    around(radiate(surface, u).t).map((t) => {
      const x = behind(t);
      const conducted = surface.area.mul(x.sub(t)).div(surface.resistance);
      return [x, conducted.sub(film.mul(x.sub(surface.ambient)))];
    });
  return { spec, level, draws, whole, behind, pointsNear };
}

function* samples(make) {
  for (let seed = 0; seed < 60 * SCALE; seed++) {
    const random = generator(seed);
    const sink = make(random);
    const u = random.pick([sink.level, sink.level, -sink.level, 300 + 1e-9 * random.signed()]);
    yield { ...sink, ...termOf(sink.spec), random, u, label: `seed ${seed}` };
  }
}

const rise = ([x0, y0]: Q[], [x1, y1]: Q[]) => y1.sub(y0).div(x1.sub(x0));
const chord = (f, from: Q, to: Q) => rise([from, f(from)], [to, f(to)]);

describe.each([powerSink, radiatingWall])("%o", (make) => {
  test("draws what it says, to within its size", () => {
    for (const { term, written, draws, u, label } of samples(make)) {
      const [[s], [size]] = written([u], 2, (w, s, size) => term.subtract(w, s, size, true));
      expect(isWithin(draws(Q.of(u)), -s, TERM_ERROR * size), label).toBe(true);
    }
  });

  test("has no chord under its least slope", () => {
    for (const { term, written, draws, u, label } of samples(make)) {
      const [[least]] = written([u], 1, term.addLeastSlope);
      // The flattest chords end at about -0.4 to -0.6 of u.
      for (const share of [-0.5, 0, 2]) {
        expect(Q.of(least).atMost(chord(draws, Q.of(u), Q.of(share * u))), label).toBe(true);
      }
    }
  });

  test("encloses its derivatives over a range, however short", () => {
    for (const { term, written, pointsNear, random, u, label } of samples(make)) {
      const ends = [u, u * random.pick([1, 1, 1.001, 3, -0.7])].sort((a, b) => a - b);
      const [[slope], [slopeRadius], [bend], [bendRadius]] = written(ends, 4, (low, high, ...out) =>
        term.addDerivatives(low, high, { centre: out[0], radius: out[1] }, { centre: out[2], radius: out[3] }),
      );
      for (const end of ends.map(Q.of)) {
        const [a, b, c] = pointsNear(end);
        const second = rise(b, c).sub(rise(a, b)).mul(Q.of(2)).div(c[0].sub(a[0]));
        expect(isWithin(rise(a, c), slope, slopeRadius), label).toBe(true);
        expect(isWithin(second, bend, bendRadius), label).toBe(true);
      }
    }
  });
});

test("a radiating wall's temperature is within its error", () => {
  for (const { spec, behind, u, label } of samples(radiatingWall)) {
    const surface = surfaceOf(spec.boundary["x-"], 0, 0.15 / spec.k);
    // The fourth power of the second underflows.
    for (const inside of [u, 1e-90]) {
      const { value, error } = wallTemperature(surface, inside);
      const [low, high] = [-error, error].map((shift) => behind(Q.of(value).add(Q.of(shift))));
      expect(low.atMost(Q.of(inside)) && Q.of(inside).atMost(high), label).toBe(true);
    }
  }
});

test("a radiating wall's flow moves by no more than its output says", () => {
  for (const { equation, whole, random, u, label } of samples(radiatingWall)) {
    const { memory, nodes, sumError } = equation;
    const radius = Math.abs(u) * random.pick([1e-9, 0.3]);
    const output = equation.addedTerms[0].flow(ON_SIDE);
    const change = output.change(nodes.fill("", u, memory.vector()), radius) * (1 + sumError);
    for (const move of [-radius, radius]) {
      expect(isWithin(whole(Q.of(u).add(Q.of(move))).sub(whole(Q.of(u))), 0, change), label).toBe(true);
    }
  }
});

test("the intervals of a sink's bend hold their exact values", () => {
  const { equation, written } = termOf({ ...CELL, k: 1, reaction: -1 });
  const { workspace } = equation.memory;
  const table = workspace.reserve(80);
  for (let seed = 0; seed < 50; seed++) {
    const { signed, pick } = generator(seed);
    const values = Array.from({ length: 6 }, signed);
    const weights = values.map(signed);
    const [[low], [high]] = written(values, 2, (...vectors) => {
      workspace.u32.set(vectors.slice(0, 6), table / 4);
      workspace.f64.set(weights, table / 8 + 4);
      workspace.exact.hull(table, 1, 1, TERM_ERROR, 0, 1, ...vectors.slice(6));
    });
    const total = sum(values.map((x, j) => Q.of(x).mul(Q.of(weights[j]))));
    expect(Q.of(low).atMost(total) && total.atMost(Q.of(high))).toBe(true);

    // The square of the second pair's x underflows.
    const [factor, x] = pick([values, [1e300, 1e-170]]);
    const [[centre], [radius]] = written([factor, 0, x, x], 2, (factor, radius, low, high, ...out) =>
      workspace.exact.subtractProduct(1, factor, radius, low, high, 1, ...out),
    );
    expect(isWithin(Q.of(-factor).mul(power(Q.of(x), 2)), centre, radius)).toBe(true);

    const [[size]] = written([values[0], x, x], 1, (...vectors) => workspace.exact.addLargestSize(1, ...vectors));
    expect(isWithin(Q.of(values[0]).add(Q.of(x)), 0, size)).toBe(true);
  }
});

test("a barrier's lift and a residual's share count all the rounding that they are told of", () => {
  const { equation, written } = termOf({ ...CELL, k: 1, reaction: -1 });
  const { memory, nodes } = equation;
  const { exact } = memory.workspace;
  const liftOf = (y, slope, rounding, minusAy) =>
    written([y, slope, rounding, minusAy], 1, (y, slope, rounding, lift, out) => {
      exact.liftOf(1, y, slope, rounding, nodes.volume, lift);
      memory.copy(lift, out);
    })[0][0];
  expect(liftOf(1, 0, 0.25, -1)).toBeLessThanOrEqual(0.75);
  // As computed, 3 times 0.1 is too large.
  expect(Q.of(liftOf(3, 0.1, 0, 0.3)).atMost(Q.of(3).mul(Q.of(0.1)).sub(Q.of(0.3)))).toBe(true);
  written([-1, 0.5, 2], 0, (s, rounding, lift) => {
    expect(exact.barrierShare(1, s, rounding, lift, nodes.volume).theta).toBe(0.75);
  });
});
