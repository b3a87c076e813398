import { type Comparison, compare } from "../comparison.js";
import { sumOf } from "../reductions.js";
import type { Symptom } from "./symptom.js";

/** A line through each cell's values needs a few more samples than its two numbers. */
const SAMPLES = { least: 4, enough: 8 };

/** Each cell's mean over the samples, and the sum of its squares about that. */
function moments(fields: ArrayLike<number>[], cell: number): [number, number] {
  const mean = sumOf(fields, (field) => field[cell]) / fields.length;
  return [mean, sumOf(fields, (field) => (field[cell] - mean) ** 2)];
}

/** The share of the labels' variance between samples that a line in each cell leaves, and that one slope for all leaves. */
function unexplainedShares(comparisons: Comparison[], cells: number[]): [number, number] {
  const [labels, solutions] = [comparisons.map((one) => one.labels), comparisons.map((one) => one.solution)];
  let [total, byCell, products, squares] = [0, 0, 0, 0];
  for (const cell of cells) {
    const [[label, variation], [solved, square]] = [moments(labels, cell), moments(solutions, cell)];
    const product = sumOf(comparisons, (one) => (one.labels[cell] - label) * (one.solution[cell] - solved));
    total += variation;
    byCell += square > 0 ? product ** 2 / square : 0;
    products += product;
    squares += square;
  }
  const freedom = (comparisons.length - 1) / (comparisons.length - 2);
  return [freedom * (1 - byCell / total), 1 - products ** 2 / squares / total];
}

/** The power of the solution's deviation that the labels' follows from cell to cell: 1 unless they are standardised. */
function deviationPower(comparisons: Comparison[], cells: number[]): number {
  const [labels, solutions] = [comparisons.map((one) => one.labels), comparisons.map((one) => one.solution)];
  const points = cells
    .map((cell) => [solutions, labels].map((fields) => Math.log(moments(fields, cell)[1])))
    .filter((point) => point.every(Number.isFinite));
  const centre = sumOf(points, ([x]) => x) / points.length;
  return sumOf(points, ([x, y]) => (x - centre) * y) / sumOf(points, ([x]) => (x - centre) ** 2);
}

/** Labels less each cell's mean over a data set, and over its deviation. That set may be another than these samples. */
export const standardised: Symptom = ({ comparisons, all }) => {
  if (all.length < SAMPLES.least) return undefined;
  const fields = all.map(({ truth }) => truth.data);
  const cells: number[] = [];
  let [means, variances] = [0, 0];
  for (const [cell, weight] of comparisons[0].weights.entries()) {
    const [mean, square] = moments(fields, cell);
    if (!(weight > 0 && square > 0)) continue;
    cells.push(cell);
    means += mean ** 2;
    variances += square / (fields.length - 1);
  }
  const [mean, deviation] = [Math.sqrt(means / cells.length), Math.sqrt(variances / cells.length)];
  if (!(mean <= (0.2 + 3 / Math.sqrt(all.length)) * deviation && deviation >= 0.4 && deviation <= 2.5))
    return undefined;

  // Over their own data set the means vanish. Otherwise, the labels must follow the solutions cell by cell.
  if (mean > 1e-4) {
    const more = all.slice(comparisons.length, SAMPLES.enough).map(({ problem, truth }) => compare(problem(), truth));
    const compared = [...comparisons, ...more];
    const [byCell, alike] = unexplainedShares(compared, cells);
    if (!(byCell <= 0.5 && (byCell <= alike / 2 || deviationPower(compared, cells) < 0.6))) return undefined;
  }
  const message =
    "The labels are standardised by cell: over the samples, each cell has a mean near 0 and a deviation near 1. " +
    "Save the means and deviations that were used, and name those arrays as the offset and the scale of the truth " +
    "and of the prediction. Then run the audit again.";
  return { kind: "standardised", message, mend: [], values: { mean, deviation }, refutes: "all" };
};
