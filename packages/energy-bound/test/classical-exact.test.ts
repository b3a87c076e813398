import { createProblem, SIDE_NAMES } from "@rb/fv-operators";
import { expect, test } from "vitest";
import { energyErrorBound, hasClassicalBound, residualScore } from "../src/index.js";
import { fieldOf, generator, PREDICTIONS, randomSpec } from "./exact/cases.js";
import { exactProblem } from "./exact/oracle.js";
import { Q } from "./exact/rational.js";

const PROBLEMS = Number(process.env.RB_EXACT_PROBLEMS ?? 150);

function solidSpec(random) {
  const spec = randomSpec(random);
  return spec.active ? solidSpec(random) : spec;
}

/** A uniform k makes the bound sharp, so that nothing but the allowance for rounding keeps it above the error. */
function boxSpec(random) {
  const { shape, k, source } = solidSpec(random);
  const size = shape.map(() => 2 + random.signed());
  const uniform = random.pick([1e-20, 0.3, 7, 1e20]);
  const value = random.pick([0, 0, 300]);
  const boundary = Object.fromEntries(SIDE_NAMES.slice(0, 2 * shape.length).map((name) => [name, { value }]));
  return {
    shape,
    scheme: "cell-harmonic",
    grid: { size },
    k: random.chance(0.7) ? uniform : k,
    source,
    reaction: 0,
    boundary,
  };
}

test("the classical bound is never under the exact error", { timeout: 300 * PROBLEMS }, () => {
  const misses = [];
  let bySines = 0;
  for (let seed = 0; seed < PROBLEMS; seed++) {
    const random = generator(seed);
    const spec = seed % 3 === 0 ? randomSpec(random) : boxSpec(random);
    const exact = exactProblem(spec);
    if (!exact) continue;
    const problem = createProblem(spec);
    bySines += Number(hasClassicalBound(problem));
    const truthAt = (i) => (exact.cells.includes(i) ? exact.solution(i).toNumber() : Number.NaN);
    for (const [kind, predict] of Object.entries(PREDICTIONS)) {
      const u = fieldOf(spec.shape, (i) => predict(truthAt(i), random));
      const { bound } = energyErrorBound(problem, u);
      const holds =
        bound === Infinity ? kind !== "noisy" : exact.errors(u).squaredEnergy.atMost(Q.of(bound).mul(Q.of(bound)));
      if (!(holds && residualScore(problem, u).value >= 0)) misses.push(`${seed} ${kind}`);
    }
  }
  expect(misses).toEqual([]);
  expect(bySines).toBeGreaterThan(PROBLEMS / 2);
});
