// The first guess of an implicit Euler step: the field as it stands, plus the sum of earlier changes D_m that leaves the
// least defect. Each earlier step has made force_m about stored_m / h_m, so h times that defect is about
//
//     (h / h_1) stored_1 + the sum of c_m ((h / h_m - 1) stored_m - (h / h_{m+1}) stored_{m+1}).
//
// That follows a decay exactly, where a polynomial would need short steps. No bound rests on it.

import type { Vector } from "@rb/kernels";
import type { Slot } from "@rb/network";
import type { Course } from "../certificate/course.js";

/** What the earlier solves have left enters with the c_m. It is taken to be this share of the goal. */
const LEFT = 0.1;
/** About the rounding of a product. */
const RIDGE = 1e-14;

const SCALED: Slot<Vector> = {};

export class Forecast {
  /** Row i has the products of stored_{i+1} with itself and with each older one. */
  #products: number[][] = [];
  readonly #scaled: Vector;

  constructor(private readonly course: Course) {
    this.#scaled = course.equation.memory.shared(SCALED);
  }

  /** The weight of each knot, from where w stands. Ask once before each step. */
  weights(h: number, goal: number): number[] {
    const { knots, history } = this.course;
    const count = history - 2;
    if (count < 0) return [1];
    this.#noteLastStep(count + 1);
    const product = (i: number, j: number): number => this.#products[Math.min(i, j)][Math.abs(i - j)];
    const ratio = (m: number): number => h / knots[m + 1].step;
    const along = (m: number, j: number): number => (ratio(m) - 1) * product(m, j) - ratio(m + 1) * product(m + 1, j);
    const rows = Array.from({ length: count }, (_, m) => {
      const row = Array.from(
        { length: count },
        (_, n) => (ratio(n) - 1) * along(m, n) - ratio(n + 1) * along(m, n + 1),
      );
      row[m] += RIDGE * row[m] + (LEFT * goal) ** 2;
      return [...row, -ratio(0) * along(m, 0)];
    });
    const c = solveDefinite(rows);
    return c.every(Number.isFinite) ? [1, ...c].map((before, j) => (j > 0 ? -before : 1) + (c[j] ?? 0)) : [1];
  }

  #noteLastStep(steps: number): void {
    const { knots, norms, equation } = this.course;
    const { workspace, count } = equation.memory;
    workspace.exact.multiply(this.#scaled, norms.inverse, knots[1].stored, count);
    const row = knots.slice(1, steps + 1).map(({ stored }) => workspace.exact.dot(this.#scaled, stored, count).value);
    this.#products = [row, ...this.#products.slice(0, steps - 1)];
  }
}

/** Solves the rows [A | b] by Gauss-Jordan elimination, in place. */
function solveDefinite(rows: number[][]): number[] {
  for (const [i, pivotRow] of rows.entries()) {
    for (const row of rows) {
      const share = row === pivotRow ? 0 : row[i] / pivotRow[i];
      for (let j = i; j < row.length; j++) row[j] -= share * pivotRow[j];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}
