// No bracket may miss the exact value, by any margin. RB_EXACT_PROBLEMS sets the number of problems.
import { equationOf, NO_FLOW } from "@rb/network";
import { expect, test } from "vitest";
import { encloseError, encloseOn } from "../../energy-bound/src/steady/enclose.js";
import { generator, PREDICTIONS } from "../../energy-bound/test/exact/cases.js";
import { largest, Q, sum, ZERO } from "../../energy-bound/test/exact/rational.js";
import { createMeshProblem, type MeshProblem } from "../src/index.js";
import { boxMesh, fieldOf, jitter, rowsOf, tableOf } from "./meshes.js";
import { assemble, dot, exactProblem, isDefinite, solveSystem } from "./oracle.js";

const PROBLEMS = Number(process.env.RB_EXACT_PROBLEMS ?? 80);
const timeout = 2000 * PROBLEMS;

/** Needles come of squashing the mesh, and slivers and caps of moving a node almost into the facet opposite it. */
function randomMesh(random) {
  const { next, signed, chance, pick } = random;
  const counts = pick([
    [1, 1],
    [2, 1],
    [2, 2],
    [3, 1],
    [1, 1, 1],
    [1, 1, 1],
  ]);
  const mesh = boxMesh(counts, jitter(counts, pick([0, 0.4]), random));
  let points = rowsOf(mesh.points);
  const shake = pick([0, 1e-9, 0.1]);
  points = points.map((point) => point.map((x) => x + shake * signed()));
  const shape = pick(["plain", "needles", "sliver"]);
  if (shape === "sliver") {
    const cell = pick(rowsOf(mesh.cells));
    const moved = pick(cell);
    const [first, ...rest] = cell.filter((node) => node !== moved).map((node) => points[node]);
    const shares = rest.map(next);
    const height = 10 ** (-1 - 9 * next());
    points[moved] = first.map(
      (x, axis) =>
        x +
        height * (points[moved][axis] - x) +
        rest.reduce((step, point, i) => step + shares[i] * (point[axis] - x), 0),
    );
  }
  const widths = counts.map((_, axis) =>
    shape === "needles" && axis > 0 && (axis === 1 || chance(0.5)) ? 10 ** (-7 * next()) : 1,
  );
  const [length, far] = [chance(0.5) ? 1 : 10 ** (10 * signed()), pick([0, 0, 1000])];
  const angles = counts.map(() => (chance(0.5) ? 0 : 3 * signed()));
  points = points.map((point) => {
    const x = point.map((entry, axis) => entry * widths[axis]);
    for (const [i, angle] of angles.entries()) {
      const j = (i + 1) % x.length;
      [x[i], x[j]] = [Math.cos(angle) * x[i] - Math.sin(angle) * x[j], Math.sin(angle) * x[i] + Math.cos(angle) * x[j]];
    }
    return x.map((entry) => (entry + far) * length);
  });
  if (chance(0.2)) points.push(points[0].map(() => 0));
  return { mesh: { ...mesh, points: tableOf(points) }, length, shape };
}

function randomSpec(random) {
  const { signed, chance, pick } = random;
  const { mesh, length, shape } = randomMesh(random);
  const [[nodes], [elements]] = [mesh.points.shape, mesh.cells.shape];
  const scale = () => (chance(0.5) ? 1 : 10 ** (10 * signed()));
  const [k, u, contrast, offset] = [scale(), scale(), pick([0, 1, 4]), pick([0, 300])];
  const varying = (count, entry) => (chance(0.5) ? entry() : fieldOf(count, entry));
  const level = () => u * (offset + signed());
  const side = () =>
    pick([
      () => ({ value: varying(nodes, level) }),
      () => ({ inflow: varying(nodes, () => ((k * u) / length) * signed()) }),
      () => ({ h: (k / length) * 10 ** (3 * signed()), ambient: varying(nodes, level) }),
      () => ({ inflow: 0 }),
    ])();
  const base = { mesh, k: varying(elements, () => k * 10 ** (contrast * signed())) };
  if (chance(0.1)) {
    // The inflow by one side leaves by another, up to rounding.
    const { flows } = assemble({ ...base, source: 0, boundary: { "x-": { inflow: 1 }, others: { inflow: 1 } } });
    const none = Array(nodes).fill(ZERO);
    const back = -flows["x-"](none).div(flows.others(none)).toNumber();
    const boundary = { "x-": { inflow: u }, others: { inflow: u * back } };
    return { shape, spec: { ...base, source: 0, boundary, gauge: "zero-mean" } };
  }
  const named = ["x-", "y+"].filter(() => chance(0.7)).map((name) => [name, side()]);
  const sign = pick([() => 0, () => 0, () => 1, () => pick([0, 1, -0.01]), () => -0.01]);
  const spec = {
    ...base,
    source: varying(pick([nodes, elements]), () => ((k * u) / length ** 2) * signed()),
    reaction: varying(elements, () => (sign() * k * 10 ** (3 * signed())) / length ** 2),
    boundary: { ...Object.fromEntries(named), others: chance(0.5) ? { inflow: 0 } : side() },
    fixed: chance(0.3)
      ? { where: fieldOf(nodes, () => Number(chance(0.25))), value: varying(nodes, level) }
      : undefined,
  };
  return { shape, spec };
}

/** The problems that are accepted. One that is not well posed must be refused, and one with a negative reaction may be. */
function* problems(first, times = 1) {
  for (let seed = first; seed < first + times * PROBLEMS; seed++) {
    const random = generator(seed);
    const { spec, shape } = randomSpec(random);
    const exact = exactProblem(spec);
    if (!exact) {
      expect(() => createMeshProblem(spec), `seed ${seed}`).toThrow(/reaches no ground|too negative/);
      continue;
    }
    let problem: MeshProblem;
    try {
      problem = createMeshProblem(spec);
    } catch (error) {
      const least = Math.min(...(spec.reaction?.data ?? [spec.reaction]));
      expect(least < 0 && error.code, `seed ${seed}: ${error.stack}`).toBe("RB_BAD_INPUT");
      continue;
    }
    yield { seed, random, spec, shape, exact, problem };
  }
}

const holds = ({ lower, upper }, value, power = (x) => x) =>
  (lower === -Infinity || power(Q.of(lower)).atMost(value)) && (upper === Infinity || value.atMost(power(Q.of(upper))));
const holdsRoot = (bracket, squared) => holds(bracket, squared, (x) => x.mul(x));

/** As the lattice's proposer is, which meshes as small as these never get. */
function withNoFlow(equation) {
  const proposer = equation.refine("prediction");
  proposer.balance = () => NO_FLOW;
  return proposer;
}

test("every bracket holds the exact value, wherever the refinement stops", { timeout }, () => {
  const misses = [];
  const noisy = {};
  for (const { seed, random, shape, exact, problem } of problems(0)) {
    const { solution, squaredNorm, flows } = exact;
    const outputs = Object.fromEntries(Object.keys(flows).map((flow) => [flow, { flow }]));
    const { hasEnergy } = equationOf(problem);
    for (const [kind, predict] of Object.entries(PREDICTIONS)) {
      const u = fieldOf(solution.length, (i) =>
        exact.used.includes(i) ? predict(solution[i].toNumber(), random) : NaN,
      );
      const options = {
        measure: random.pick(["relative-l2", "max", hasEnergy ? "energy" : "l2"]),
        tolerance: random.pick([0.1, 1e-6, 0, Infinity]),
        maxSteps: random.pick([0, 1, 2, 200, 200, 200]),
        outputs,
      };
      const equation = equationOf(problem);
      const found = encloseOn(equation, u, options, random.chance(0.25) ? () => withNoFlow(equation) : undefined);
      const { squaredEnergy, squaredL2, max } = exact.errors(u);
      const verdicts = {
        energy: !hasEnergy || holdsRoot(found.energy, squaredEnergy),
        l2: holdsRoot(found.l2, squaredL2),
        relativeL2: squaredNorm.n === 0n || holdsRoot(found.relativeL2, squaredL2.div(squaredNorm)),
        max: holds(found.max, max),
        mean: holds(found.mean, exact.mean),
        peak: holds(found.peak, exact.peak),
      };
      for (const name in flows) verdicts[`flow ${name}`] = holds(found.outputs[name], flows[name](solution));
      for (const name in verdicts) if (!verdicts[name]) misses.push(`${seed} ${kind}: ${name}`);
      if (kind !== "noisy") continue;
      noisy[shape] ??= [];
      noisy[shape].push(encloseError(problem, u).converged);
      if (process.env.RB_EXACT_PROBLEMS && !noisy[shape].at(-1)) console.log("loose", seed, shape);
    }
  }
  expect(misses).toEqual([]);
  // Infinite brackets would hold too.
  for (const [shape, all] of Object.entries(noisy))
    expect(all.filter(Boolean).length / all.length, shape).toBeGreaterThan(shape === "plain" ? 0.97 : 0.75);
});

test("the network lies under the operator, and a residual is within its rounding", { timeout }, () => {
  let withSource = 0;
  for (const { seed, random, spec, exact, problem } of problems(1e6, 4)) {
    const { free, inner, solution } = exact;
    if (spec.gauge || free.length === 0) continue;
    const equation = equationOf(problem);
    const { network, memory } = equation;
    const ground = network.ground();
    const N = free.map((i) => free.map((j) => (i === j ? Q.of(memory.view(ground)[i]) : ZERO)));
    network.edges.forEach((from, to, conductance) => {
      const [i, j] = [free.indexOf(from), free.indexOf(to)];
      for (const [p, q] of [
        [i, i],
        [j, j],
        [i, j],
        [j, i],
      ])
        N[p][q] = N[p][q].add(Q.of(p === q ? conductance : -conductance));
    });
    const coercivity = Q.of(equation.coercivity);
    expect(isDefinite(inner.map((row, i) => row.map((x, j) => x.sub(coercivity.mul(N[i][j]))))), `seed ${seed}`).toBe(
      true,
    );

    const source = equation.leastSource();
    if (source) {
      const height = largest(free.map((i) => solution[i].sub(Q.of(source.base))));
      const scaled = N.map((row) => row.map((x) => x.mul(height)));
      for (const [i, node] of free.entries())
        scaled[i][i] = scaled[i][i].sub(sum(exact.M[node]).mul(Q.of(source.rate)));
      expect(isDefinite(scaled), `seed ${seed}`).toBe(true);
      withSource++;
    }

    const u = fieldOf(solution.length, (i) => solution[i].toNumber() * (1 + random.pick([0, 0.1]) * random.signed()));
    const { rounding } = equation.startFrom(u, network.paths().nodes);
    const byNode = memory.vector();
    equation.residualByNode(equation.start, equation.startResidual, byNode);
    const errors = exact
      .residual(exact.pinned((i) => Q.of(u.data[i])))
      .map((x, i) => x.sub(Q.of(memory.view(equation.startResidual)[free[i]])));
    expect(
      errors.every((x, i) => x.abs().atMost(Q.of(memory.view(byNode)[free[i]]))),
      `seed ${seed}`,
    ).toBe(true);
    expect(holdsRoot({ lower: 0, upper: rounding }, dot(errors, solveSystem(N, errors))), `seed ${seed}`).toBe(true);
  }
  expect(withSource).toBeGreaterThan(0);
});
