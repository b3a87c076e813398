// No bracket may miss the exact value, by any margin. RB_EXACT_PROBLEMS sets the number of problems.
import { createProblem } from "@rb/fv-operators";
import { expect, test } from "vitest";
import { encloseError, MEASURES } from "../src/index.js";
import { fieldOf, generator, PREDICTIONS, randomSpec } from "./exact/cases.js";
import { exactProblem } from "./exact/oracle.js";
import { Q } from "./exact/rational.js";

const PROBLEMS = Number(process.env.RB_EXACT_PROBLEMS ?? 400);

const holds = ({ lower, upper }, value, power = (x) => x) =>
  (lower === -Infinity || power(Q.of(lower)).atMost(value)) && (upper === Infinity || value.atMost(power(Q.of(upper))));
const holdsRoot = (bracket, squared) => bracket.lower >= 0 && holds(bracket, squared, (x) => x.mul(x));

function* verdicts(exact, u, options, found) {
  const { squaredEnergy, squaredL2, max } = exact.errors(u);
  yield ["energy", holdsRoot(found.energy, squaredEnergy)];
  yield ["l2", holdsRoot(found.l2, squaredL2)];
  yield ["max", holds(found.max, max)];
  yield ["mean", holds(found.mean, exact.mean)];
  yield ["peak", holds(found.peak, exact.peak)];
  const isRelative = exact.squaredNorm.n > 0n;
  yield [
    "relativeL2",
    isRelative
      ? holdsRoot(found.relativeL2, squaredL2.div(exact.squaredNorm))
      : !found.converged || options.measure !== "relative-l2" || options.tolerance === Infinity,
  ];
  if (!options.correction) return;
  yield ["output", holds(found.outputs.probe, exact.output(options.outputs.probe))];
  for (const [side, flow] of Object.entries(found.flows)) yield [`flow ${side}`, holds(flow, exact.flow(side))];
  const left = exact.errors(found.corrected.field);
  yield ["corrected energy", holdsRoot({ lower: 0, upper: found.corrected.energy }, left.squaredEnergy)];
  yield ["corrected l2", holdsRoot({ lower: 0, upper: found.corrected.l2 }, left.squaredL2)];
  yield ["corrected max", holds({ lower: 0, upper: found.corrected.max }, left.max)];
  for (const i of exact.cells) {
    const miss = exact.solution(i).sub(Q.of(u.data[i])).sub(Q.of(found.errorMap.estimate.data[i]));
    yield ["error map", holds({ lower: 0, upper: found.errorMap.radius }, miss.abs())];
  }
}

test("every bracket holds the exact value, wherever the refinement stops", { timeout: 300 * PROBLEMS }, () => {
  const misses = [];
  const noisy = { tried: 0, tight: 0 };
  let cases = 0;
  for (let seed = 0; seed < PROBLEMS; seed++) {
    const random = generator(seed);
    const spec = randomSpec(random);
    const exact = exactProblem(spec);
    if (!exact) {
      expect(() => createProblem(spec), `seed ${seed}`).toThrow(/reaches no ground/);
      continue;
    }
    const problem = createProblem(spec);
    const truth = fieldOf(spec.shape, (i) => (exact.cells.includes(i) ? exact.solution(i).toNumber() : Number.NaN));
    for (const [kind, predict] of Object.entries(PREDICTIONS)) {
      const u = fieldOf(spec.shape, (i) => predict(truth.data[i], random));
      const extras = { correction: true, flows: true, outputs: { probe: fieldOf(spec.shape, random.signed) } };
      const options = {
        measure: random.pick(MEASURES),
        tolerance: random.pick([0.1, 0.1, 1e-6, 0, Infinity]),
        maxSteps: random.pick([0, 1, 2, 200, 200, 200]),
        ...(random.chance(0.25) ? extras : {}),
      };
      const found = encloseError(problem, u, options);
      for (const [name, held] of verdicts(exact, u, options, found)) if (!held) misses.push(`${seed} ${kind}: ${name}`);
      cases++;
      if (kind !== "noisy" || exact.squaredNorm.n === 0n) continue;
      noisy.tried++;
      noisy.tight += Number(encloseError(problem, u).converged);
    }
  }
  if (process.env.RB_EXACT_PROBLEMS) console.log({ cases, misses: misses.length, noisy });
  expect(misses).toEqual([]);
  // Infinite brackets would hold too.
  expect(noisy.tight / noisy.tried).toBeGreaterThan(0.97);
});
