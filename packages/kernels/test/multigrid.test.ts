import { describe, expect, it } from "vitest";
import { applied, energy, graph, lattice, seeded, solverOf } from "./networks.js";

const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
const minus = (a, b) => a.map((value, i) => value - b[i]);

/** Solves for a random field. The flow's figures are for the first residual, whose exact cost is that field's energy. */
function trial(network, precision, { coarsening = 1, steps = 12, seed = 1, smooth = false } = {}) {
  const random = seeded(seed);
  const truth = Float64Array.from({ length: network.nodes }, (_, i) =>
    smooth ? Math.sin((6.28 * i) / network.nodes) : random(),
  );
  const supply = applied(network, truth);
  const solver = solverOf(network, precision, coarsening);
  solver.setResidual(supply);
  const { cost, outflow } = solver.balance();
  for (let step = 1; step <= steps; step++) {
    solver.step();
    if (step % 4 === 0) solver.setResidual(minus(supply, applied(network, solver.field())), 1);
  }
  const whole = energy(network, truth) || 1;
  return {
    field: solver.field(),
    error: Math.sqrt(energy(network, minus(solver.field(), truth)) / whole),
    imbalance: largest(minus(outflow, supply)) / (largest(supply) || 1),
    slack: Math.sqrt(cost / whole),
  };
}

const IMBALANCE = { single: 1e-4, double: 1e-12 };

describe.each(["single", "double"])("in %s precision", (precision) => {
  it("solves and balances lattices of any shape, with seams, masks and high contrast", () => {
    for (let seed = 1; seed <= 300; seed++) {
      const random = seeded(seed);
      const pick = (values) => values[Math.floor(random() * values.length)];
      const shape = [pick([1, 1, 1, 2, 3, 6]), pick([1, 2, 3, 8, 13, 20]), pick([1, 2, 5, 8, 17, 24])];
      const periodic = [0, 1, 2].filter((axis) => shape[axis] > 1 && random() < 0.4);
      const [rare, share] = [pick([0, 1e-4, 1e4, 4]), pick([0.02, 0.1, 0.5])];
      const reaction = pick([0, 0, 1e-2, 10]);
      const network = lattice(shape, () => (random() < share ? rare : 1), { periodic, reaction });
      const { error, imbalance, slack } = trial(network, precision, { seed, coarsening: pick([1, 1, 2]) });
      expect(error, `seed ${seed}`).toBeLessThan(1e-4);
      expect(imbalance, `seed ${seed}`).toBeLessThan(IMBALANCE[precision]);
      expect(slack, `seed ${seed}`).toBeLessThan(5);
    }
  });

  it("solves and balances graphs with repeated, reversed and idle edges", () => {
    for (let seed = 1; seed <= 100; seed++) {
      const random = seeded(seed);
      const nodes = 2 + Math.floor(400 * random() ** 2);
      const node = () => Math.floor(random() * (nodes - 1));
      const conductance = () => (random() < 0.1 ? 0 : 1e3 ** random());
      const list = Array.from({ length: Math.floor(3 * nodes * random()) }, () => [node(), node(), conductance()]);
      const ground = Float64Array.from({ length: nodes }, (_, i) =>
        i < nodes - 1 && random() < 0.1 ? conductance() : 0,
      );
      // All nodes but the last reach ground.
      ground[0] = 1;
      for (let i = 1; i < nodes - 1; i++) list.push([i, Math.floor(random() * i), 1]);
      const { error, imbalance, field } = trial(graph(nodes, [...list, ...list.slice(0, 5)], ground), precision, {
        seed,
        steps: 16,
      });
      expect(error, `seed ${seed}`).toBeLessThan(1e-4);
      expect(imbalance, `seed ${seed}`).toBeLessThan(IMBALANCE[precision]);
      expect(field[nodes - 1]).toBe(0);
    }
  });

  it("solves and balances a large graph in pieces, whose nodes and edges are in any order", () => {
    const random = seeded(1);
    const shuffled = (values) =>
      values
        .map((value) => [random(), value])
        .sort(([a], [b]) => a - b)
        .map(([, value]) => value);
    // A line of inactive cells cuts the lattice in two, and leaves nodes with no edge.
    const { nodes, edges, ground } = lattice([1, 250, 250], (cell) => Number(cell % 250 !== 100));
    const names = shuffled([...ground.keys()]);
    const list = edges.flatMap(({ from, to, conductance }) =>
      conductance ? [[names[from], names[to], conductance]] : [],
    );
    const moved = new Float64Array(nodes);
    for (const [cell, node] of names.entries()) moved[node] = ground[cell];
    const { error, imbalance, field } = trial(graph(nodes, shuffled([...list, [7, 7, 1]]), moved), precision);
    expect(error).toBeLessThan(1e-4);
    expect(imbalance).toBeLessThan(IMBALANCE[precision]);
    expect(field[names[100]]).toBe(0);
  });

  it("solves and balances a graph with a hub, whose links overfill the table that sums them", () => {
    const nodes = 3001;
    const ring = Array.from({ length: nodes - 1 }, (_, i) => [i + 1, ((i + 1) % (nodes - 1)) + 1, 1]);
    const spokes = ring.map(([node]) => [0, node, 1e-3]);
    const ground = Float64Array.from({ length: nodes }, (_, i) => Number(i === 9));
    const { error, imbalance } = trial(graph(nodes, [...ring, ...spokes], ground), precision);
    expect(error).toBeLessThan(1e-4);
    expect(imbalance).toBeLessThan(IMBALANCE[precision]);
  });

  it("keeps the pairs side by side on a lattice that is listed as a graph", () => {
    // Each row of the disc starts at another place. Staggered pairs would leave 0.007.
    const k = (cell) => (Math.hypot((cell % 96) - 48, Math.floor(cell / 96) - 48) < 30 ? 4 : 1);
    const { nodes, edges, ground } = lattice([1, 96, 96], k);
    const list = edges.map(({ from, to, conductance }) => [from, to, conductance]);
    expect(trial(graph(nodes, list, ground), precision, { steps: 4, smooth: true }).error).toBeLessThan(0.003);
  });

  it.runIf(precision === "double")("coarsens a graph whose conductances span more than single precision can", () => {
    const list = Array.from({ length: 999 }, (_, i) => [i, i + 1, 1e-50]);
    const ground = Float64Array.from({ length: 1001 }, (_, i) => (i === 0 ? 1e-50 : 0));
    // The loop carries nothing, but sets the unit of conductance.
    const network = graph(1001, [...list, [1000, 1000, 1]], ground);
    expect(trial(network, precision, { smooth: true }).error).toBeLessThan(1e-4);
  });

  it("corrects a stiffness matrix that has negative conductances", () => {
    const n = 40;
    const list = [];
    for (let i = 0; i < n * (n - 1); i++) {
      if (i % n === n - 1) continue;
      // A flat triangle, whose long side has a negative conductance, and its mirror image.
      list.push([i, i + 1, 1], [i, i + n, 1], [i + 1, i + n, -0.6], [i + 1, i + n + 1, 1], [i + n, i + n + 1, 1]);
    }
    const ground = Float64Array.from({ length: n * n }, (_, i) => (i < n ? 2 : -1e-9));
    expect(trial(graph(n * n, list, ground), precision, { steps: 16 }).error).toBeLessThan(1e-4);
  });

  it("solves a short time step at once, and builds no coarse levels for it", () => {
    const step = lattice([1, 64, 64], () => 1, { reaction: 20 });
    expect(trial(step, precision, { steps: 2 }).error).toBeLessThan(1e-4);
    const bytes = (network) => solverOf(network, precision).workspace.top;
    expect(bytes(step)).toBeLessThan(0.8 * bytes(lattice([1, 64, 64], () => 1)));
  });

  it.each([[[1, 96, 128]], [[1, 85, 85]], [[20, 21, 24]]])("needs no more steps on %j if it is periodic", (shape) => {
    const k = (cell) => 2.5 + 1.5 * Math.sin(cell / 700);
    const options = { coarsening: 0, steps: 4, smooth: true };
    const walled = trial(lattice(shape, k), precision, options);
    const periodic = trial(lattice(shape, k, { periodic: [0, 1, 2] }), precision, options);
    // One step gains about fifteen times.
    expect(periodic.error).toBeLessThan(5 * walled.error);
    expect(periodic.slack).toBeLessThan(2.5);
  });
});
