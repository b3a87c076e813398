// The discrete problem, solved in exact arithmetic; or, where it is not linear, by Newton's method to 200 bits.
import { at, modelOf } from "./model.js";
import { largest, ONE, Q, solveExactly, sum, ZERO } from "./rational.js";

const BITS = 300n;
const TINY = new Q(1n, 1n << 200n);

const bitsOf = (x: bigint) => BigInt(x.toString(16).length * 4);

/** To about BITS significant bits, with a power of two below the line. */
export function rounded(x: Q) {
  const shift = BITS - bitsOf(x.n) + bitsOf(x.d);
  return shift > 0n ? new Q((x.n << shift) / x.d, 1n << shift) : new Q(x.n / x.d);
}

export const power = (x: Q, p: number) => Array.from({ length: p }).reduce((product) => product.mul(x), ONE);

/** A radiating wall's temperature, what it takes from its cell, and the slope of that. */
export function radiate({ area, resistance, h, glow, ambient }, u: Q) {
  let t = u;
  for (let steps = 0; steps < 2000; steps++) {
    const cube = power(t.abs(), 3);
    const loss = h.mul(t.sub(ambient)).add(glow.mul(t.mul(cube).sub(power(ambient, 4))));
    const slope = h.add(glow.mul(cube).mul(Q.of(4)));
    const series = ONE.add(resistance.mul(slope));
    const change = t.sub(u).add(resistance.mul(loss)).div(series);
    if (
      change.abs().atMost(
        t
          .abs()
          .mul(TINY)
          .div(Q.of(2 ** 60)),
      )
    ) {
      return { t, drawn: rounded(area.mul(loss)), slope: rounded(area.mul(slope).div(series)) };
    }
    t = rounded(t.sub(change));
  }
  throw new Error("the oracle's wall did not converge");
}

/** The rows [A | b] of the linear terms, over the free cells. */
export function linearRows({ held, faces, fluxes, links, entries, supply, reaction }, free) {
  const rows = free.map(() => new Array(free.length + 1).fill(ZERO));
  const give = (i, x) => {
    const row = rows[free.indexOf(i)];
    if (row) row[free.length] = row[free.length].add(x);
  };
  const enter = (i, j, a) => {
    const row = rows[free.indexOf(i)];
    if (held.has(j)) give(i, ZERO.sub(a.mul(held.get(j).value)));
    else if (row) row[free.indexOf(j)] = row[free.indexOf(j)].add(a);
  };
  const carry = (i, j, f) => {
    enter(i, i, f);
    enter(j, i, ZERO.sub(f));
  };
  for (const i of free) enter(i, i, reaction(i));
  for (const i of free) give(i, supply(i));
  for (const { i, j, a } of entries) enter(i, j, a);
  for (const { i, j, f } of fluxes) carry(i, j, f);
  for (const { i, j, t } of faces) {
    carry(i, j, t);
    carry(j, i, t);
  }
  for (const { i, g, value, inflow } of links) {
    enter(i, i, g);
    give(i, g.mul(value).add(inflow));
  }
  return rows;
}

export function solveRows(rows) {
  const solved = solveExactly(rows);
  return solved?.numerators.map((n) => new Q(n, solved.denominator));
}

/** Takes the net supply off evenly, in place, and solves with the mean in place of the last row. */
function solveWithGauge(rows, volumes) {
  const density = sum(rows.map((row) => row.at(-1))).div(sum(volumes));
  for (const [i, row] of rows.entries()) row[rows.length] = row.at(-1).sub(density.mul(volumes[i]));
  return solveRows([...rows.slice(0, -1), [...volumes, ZERO]]);
}

export function solveByNewton(rows, free, model, p, guess) {
  let u = free.map((i) => Q.of(guess.data[i]));
  for (let steps = 0; steps < 40; steps++) {
    const linearised = rows.map((row, r) => {
      const secant = model.sink(free[r]).mul(power(u[r].abs(), p - 1));
      const walls = model.surfaces.filter(({ i }) => i === free[r]).map((surface) => radiate(surface, u[r]));
      const slope = sum([secant.mul(Q.of(p)), ...walls.map((wall) => wall.slope)]);
      const drawn = sum([secant.mul(u[r]), ...walls.map((wall) => wall.drawn), ...u.map((x, c) => row[c].mul(x))]);
      return [...row.slice(0, -1).with(r, row[r].add(slope)), row.at(-1).sub(drawn)].map(rounded);
    });
    const change = solveRows(linearised);
    if (!change) return undefined;
    const size = largest([ZERO, ...u.map((x) => x.abs())]);
    u = u.map((x, r) => rounded(x.add(change[r])));
    if (change.every((x) => x.abs().atMost(size.mul(TINY)))) return u;
  }
  return undefined;
}

/**
 * Undefined where a leading minor is not positive, so that A is neither an M-matrix nor positive definite; or where
 * Newton's method, which starts from `guess`, does not converge.
 */
export function exactProblem(spec, guess?) {
  const model = modelOf(spec);
  const { cells, held, volume } = model;
  const free = cells.filter((i) => !held.has(i));
  const rows = linearRows(model, free);
  const p = spec.sink?.power ?? 2;
  const values = guess
    ? solveByNewton(rows, free, model, p, guess)
    : spec.gauge
      ? solveWithGauge(rows, free.map(volume))
      : solveRows(rows);
  return values && exactField(model, rows, p, values, !guess);
}

/** The measures of the field with these free values. `isScaled` says that they share one denominator. */
export function exactField(model, rows, p, values, isScaled = false) {
  const { cells, held, volume, faces, fluxes, links, walls, surfaces } = model;
  const free = cells.filter((i) => !held.has(i));
  const solution = (i) => (held.has(i) ? held.get(i).value : values[free.indexOf(i)]);
  // Values are kept multiplied by their common denominator, so that sums stay small.
  const scale = !isScaled || values.length === 0 ? ONE : new Q(values[0].d);
  const scaled = (i) => (held.has(i) || !isScaled ? solution(i).mul(scale) : new Q(solution(i).n));
  const squaredNorm = (field) => sum(cells.map((i) => volume(i).mul(field(i)).mul(field(i)))).div(scale.mul(scale));
  const goesTo = (name, i, j) => !held.has(i) && held.get(j)?.name === name;
  const outflow = (name) => [
    ...links
      .filter((link) => link.name === name && !held.has(link.i))
      .map(({ i, g, value, inflow }) => g.mul(scaled(i).sub(value.mul(scale))).sub(inflow.mul(scale))),
    ...surfaces
      .filter((wall) => wall.name === name && !held.has(wall.i))
      .map((wall) => radiate(wall, solution(wall.i)).drawn),
    ...faces.flatMap(({ i, j, t }) => [
      goesTo(name, i, j) ? t.mul(scaled(i).sub(scaled(j))) : ZERO,
      goesTo(name, j, i) ? t.mul(scaled(j).sub(scaled(i))) : ZERO,
    ]),
    ...fluxes.map(({ i, j, f }) => f.mul(scaled(i)).mul(Q.of(Number(goesTo(name, i, j)) - Number(goesTo(name, j, i))))),
    ...cells
      .filter((i) => name !== "fixed" && held.get(i)?.name === name)
      .map((i) => {
        const drawn = model.reaction(i).add(model.sink(i).mul(power(solution(i).abs(), p - 1)));
        return model
          .supply(i)
          .mul(scale)
          .sub(drawn.mul(scaled(i)));
      }),
  ];
  const onWalls = [
    ...walls.map(({ i, slope, shift }) => slope.mul(scaled(i)).add(shift.mul(scale))),
    ...surfaces.map((wall) => radiate(wall, solution(wall.i)).t),
  ];
  const weighted = (weight) => sum(cells.map((i) => weight(i).mul(scaled(i)))).div(scale);
  const meanOver = (isIn) => weighted((i) => (isIn(i) ? volume(i) : ZERO)).div(sum(cells.filter(isIn).map(volume)));
  return {
    cells,
    free,
    solution,
    squaredNorm: squaredNorm(scaled),
    mean: meanOver(() => true),
    meanOver,
    peak: largest([...cells.map(scaled), ...onWalls]).div(scale),
    flow: (name) => sum(outflow(name)).div(scale),
    output: (weights) => weighted((i) => at(weights, i)),
    /** b - A u in each free cell. */
    residual: (u) => rows.map((row) => row.at(-1).sub(sum(free.map((j, column) => row[column].mul(at(u, j)))))),
    /** x' A^-1 x, for an x on the free cells. */
    dualSquare: (x) => sum(solveRows(rows.map((row, i) => row.with(-1, x[i]))).map((y, i) => y.mul(x[i]))),
    errors(u) {
      const error = (i) => scaled(i).sub(at(u, i).mul(scale));
      const residual = this.residual(u);
      return {
        squaredEnergy: sum(free.map((i, row) => error(i).mul(residual[row]))).div(scale),
        squaredL2: squaredNorm(error),
        max: largest(cells.map((i) => error(i).abs())).div(scale),
      };
    },
  };
}
