import { dot } from "../reductions.js";

const MAX_ITERATIONS = 40;
const DIFFERENCE_STEP = 1e-5;
/** The parameters are logarithms: one step changes none by more than a factor of e^2. */
const MAX_STEP = 2;
/** The least damping keeps a parameter that the data say nothing about where it started. */
const DAMPING = { first: 1e-2, least: 1e-9, most: 10 };

/** Undefined where the parameters make no valid problem. */
export type Misfit = (parameters: number[]) => Float64Array | undefined;

/** The few parameters that minimise ||misfit||, by damped Gauss-Newton steps (Levenberg-Marquardt). */
export function leastSquares(misfit: Misfit, start: number[]): number[] {
  let point = start;
  let value = start.length > 0 ? misfit(start) : undefined;
  let damping = DAMPING.first;
  for (let iteration = 0; value && iteration < MAX_ITERATIONS; iteration++) {
    const equations = normalEquations(misfit, point, value);
    const square = dot(value, value);
    const full = dampedStep(equations, DAMPING.least);
    // Stop at the precision of the solves, or when even a full step promises to remove little of what is left.
    const promised = full.reduce((sum, entry, i) => sum + entry * equations[i][point.length], 0);
    if (!(promised > 1e-4 * square) || Math.max(...full.map(Math.abs)) < 1e-10) break;
    const from = point;
    for (value = undefined; !value && damping <= DAMPING.most; ) {
      const step = dampedStep(equations, damping);
      const share = Math.min(1, MAX_STEP / Math.max(...step.map(Math.abs)));
      const next = from.map((parameter, i) => parameter + share * step[i]);
      const trial = misfit(next);
      if (trial && dot(trial, trial) < square) [point, value] = [next, trial];
      damping = value ? Math.max(damping / 30, DAMPING.least) : damping * 100;
    }
    // Past the first steps, a crawl means that this is not the slip.
    if (value && iteration >= 5 && dot(value, value) > 0.99 * square) break;
  }
  return point;
}

/** The rows of [J'J | -J' misfit], with J by forward differences. */
function normalEquations(misfit: Misfit, point: number[], value: Float64Array): number[][] {
  const columns = point.map((_, i) => {
    const moved = misfit(point.with(i, point[i] + DIFFERENCE_STEP)) ?? value;
    const column = new Float64Array(value.length);
    for (let row = 0; row < column.length; row++) column[row] = (moved[row] - value[row]) / DIFFERENCE_STEP;
    return column;
  });
  return columns.map((column) => [...columns.map((other) => dot(column, other)), -dot(column, value)]);
}

function dampedStep(equations: number[][], damping: number): number[] {
  const trace = equations.reduce((sum, row, i) => sum + row[i], 0);
  const rows = equations.map((row, i) => row.with(i, row[i] + damping * trace));
  // Gauss-Jordan elimination; the matrix is positive definite, so it needs no pivoting.
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivot)) {
      const factor = row[i] / pivot[i];
      for (let j = i; j < row.length; j++) row[j] -= factor * pivot[j];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}
