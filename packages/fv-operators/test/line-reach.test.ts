import { equationOf } from "@rb/network";
import { expect, test } from "vitest";
import { createProblem, SCHEMES, solve, volumes } from "../src/index.js";

/** The span that the lines claim, over the true one, which inverse iteration approaches from below. */
function looseness(spec) {
  const { span } = equationOf(createProblem({ ...spec, source: 0 })).network.reach();
  const weights = volumes(createProblem({ ...spec, source: 0 })).data;
  const dot = (a, b) => weights.reduce((sum, weight, i) => sum + weight * a[i] * b[i], 0);
  const ones = weights.map(() => 1);
  let x = weights.map((_, i) => 2 + Math.sin((3 * (i + 1)) / weights.length + 0.3 * i * i));
  let rayleigh = 0;
  for (let round = 0; round < 30; round++) {
    const mean = spec.gauge ? dot(x, ones) / dot(ones, ones) : 0;
    x = x.map((entry) => entry - mean);
    const y = solve(createProblem({ ...spec, source: { shape: spec.shape, data: x } })).data;
    rayleigh = dot(x, y) / dot(x, x);
    x = y.map((entry) => entry / rayleigh);
  }
  return span / Math.sqrt(rayleigh);
}

const ENDS = {
  held: { boundary: { others: { value: 0 } } },
  "held and insulated": { boundary: { "x-": { value: 0 }, others: { inflow: 0 } } },
  films: { boundary: { "x-": { h: 3, ambient: 0 }, others: { h: 40, ambient: 0 } } },
  insulated: { boundary: { others: { inflow: 0 } }, gauge: "zero-mean" },
  periodic: { boundary: { others: "periodic" }, gauge: "zero-mean" },
};

test.each(Object.entries(ENDS))("the span holds on a line that is %s, and is close on a long one", (name, ends) => {
  for (const scheme of SCHEMES) {
    const grid = { size: [2.5], ...(name === "periodic" && scheme.startsWith("node") && { endpoint: false }) };
    for (const n of [3, 4, 5, 8, 48]) {
      const found = looseness({ shape: [n], scheme, grid, k: 0.7, ...ends });
      expect(found, `${scheme} ${n}`).toBeGreaterThanOrEqual(1);
      if (n === 48) expect(found, scheme).toBeLessThan(1.15);
    }
  }
});

test.each(Object.entries(ENDS))("the span holds on a line that is %s, with uneven cells or a contact", (_, ends) => {
  const narrow = Array.from({ length: 12 }, () => 0.05);
  for (const widths of [
    [...narrow, 1, ...narrow],
    [1, ...narrow, ...narrow, 1],
    [0.3, ...narrow, ...narrow],
  ]) {
    expect(looseness({ shape: [widths.length], grid: { widths: [widths] }, k: 2, ...ends })).toBeGreaterThanOrEqual(1);
  }
  const faces = ends === ENDS.periodic ? 24 : 23;
  for (const at of [[0], [11], [0, 22], [5, 17]]) {
    const x = { shape: [faces], data: Float64Array.from({ length: faces }, (_, i) => (at.includes(i) ? 50 : 0)) };
    expect(looseness({ shape: [24], k: 1, contact: { x }, ...ends })).toBeGreaterThanOrEqual(1);
  }
});
