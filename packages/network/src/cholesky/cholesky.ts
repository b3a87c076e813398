import { type FactorPattern, factorPattern } from "./factor-pattern.js";
import type { Adjacency } from "./nested-dissection.js";
import type { SymmetricSum } from "./sparse-matrix.js";

/** The entries of one factor G, panel by panel. Those above the diagonal mean nothing. */
export type Factor = Float64Array;

function dot(values: Float64Array, a: number, b: number, length: number): number {
  let sum = 0;
  for (let k = 0; k < length; k++) sum += values[a + k] * values[b + k];
  return sum;
}

/** Cholesky factorisations G G' of the matrices that share one pattern, a panel of columns at a time. */
export class Cholesky {
  private readonly pattern: FactorPattern;
  /** For each row of the panel in hand, the index in the factor at which its column 0 would lie. */
  private readonly origin: Int32Array;
  private readonly work: Float64Array;

  constructor(graph: Adjacency) {
    this.pattern = factorPattern(graph);
    this.origin = new Int32Array(graph.size);
    this.work = new Float64Array(graph.size);
  }

  /**
   * Factors the matrix, less `share` of its diagonal, less a bound on all rounding (Rump 2006). A result proves
   * that the exact matrix is positive definite, and at least `share` times its diagonal.
   */
  proveDefinite(matrix: SymmetricSum, share = 0): Factor | undefined {
    return this.factor(matrix, -1, share);
  }

  /** Factors the matrix plus a bound on all rounding. Failure means that it has a negative eigenvalue. */
  mayBeSemidefinite(matrix: SymmetricSum): boolean {
    return this.factor(matrix, 1, 0) !== undefined;
  }

  /** With `proveDefinite(M)`, an upper bound on x' M^-1 x but for the rounding of one sum of squares. */
  inverseForm(values: Factor, x: Float64Array): number {
    const { order, panels, columnStart, rowStart, rows } = this.pattern;
    const { work } = this;
    for (let k = 0; k < work.length; k++) work[k] = x[order[k]];
    let total = 0;
    for (let panel = 0, at = 0; panel < panels; panel++) {
      const first = columnStart[panel];
      const width = columnStart[panel + 1] - first;
      for (let i = rowStart[panel], end = rowStart[panel + 1]; i < end; i++, at += width) {
        const row = rows[i];
        const solved = Math.min(row - first, width);
        let left = work[row];
        for (let j = 0; j < solved; j++) left -= values[at + j] * work[first + j];
        if (solved < width) {
          left /= values[at + solved];
          total += left * left;
        }
        work[row] = left;
      }
    }
    return total;
  }

  /** (G G')^-1 x, with no claim on its rounding. */
  solve(values: Factor, x: Float64Array): Float64Array {
    const { position, panels, columnStart, rowStart, rows } = this.pattern;
    const { work } = this;
    // This leaves G^-1 x in `work`.
    this.inverseForm(values, x);
    for (let panel = panels - 1, at = values.length; panel >= 0; panel--) {
      const first = columnStart[panel];
      const width = columnStart[panel + 1] - first;
      for (let i = rowStart[panel + 1] - 1; i >= rowStart[panel]; i--) {
        const row = rows[i];
        const unsolved = Math.min(row - first, width);
        at -= width;
        if (unsolved < width) work[row] /= values[at + unsolved];
        for (let j = 0; j < unsolved; j++) work[first + j] -= values[at + j] * work[row];
      }
    }
    return x.map((_, unknown) => work[position[unknown]]);
  }

  private factor(matrix: SymmetricSum, direction: 1 | -1, share: number): Factor | undefined {
    const { panels, panelOf, columnStart, rowStart, valueStart, rows } = this.pattern;
    const values = new Float64Array(valueStart[panels]);
    // A finished panel waits in a linked list at the panel of the first row that it has not yet updated.
    const waiting = new Int32Array(panels).fill(-1);
    const behind = new Int32Array(panels);
    const resumeAt = new Int32Array(panels);
    const wait = (panel: number, at: number): void => {
      if (at === rowStart[panel + 1]) return;
      resumeAt[panel] = at;
      behind[panel] = waiting[panelOf[rows[at]]];
      waiting[panelOf[rows[at]]] = panel;
    };
    for (let panel = 0; panel < panels; panel++) {
      this.load(values, panel, matrix, direction, share);
      while (waiting[panel] >= 0) {
        const earlier = waiting[panel];
        waiting[panel] = behind[earlier];
        let to = resumeAt[earlier];
        while (to < rowStart[earlier + 1] && rows[to] < columnStart[panel + 1]) to++;
        this.subtractProducts(values, earlier, resumeAt[earlier], to);
        wait(earlier, to);
      }
      if (!this.finish(values, panel)) return undefined;
      wait(panel, rowStart[panel] + columnStart[panel + 1] - columnStart[panel]);
    }
    return values;
  }

  /** Takes a panel in hand, and fills it from the matrix, whose diagonal is moved by the allowances. */
  private load(values: Factor, panel: number, matrix: SymmetricSum, direction: 1 | -1, share: number): void {
    const { order, position, columnStart, rowStart, valueStart, rows, rounding } = this.pattern;
    const { origin } = this;
    const first = columnStart[panel];
    const width = columnStart[panel + 1] - first;
    for (let i = rowStart[panel], at = valueStart[panel] - first; i < rowStart[panel + 1]; i++, at += width) {
      origin[rows[i]] = at;
    }
    for (let k = first; k < first + width; k++) {
      const unknown = order[k];
      for (let entry = matrix.rowStart[unknown]; entry < matrix.rowStart[unknown + 1]; entry++) {
        const row = position[matrix.columns[entry]];
        if (row > k) values[origin[row] + k] = matrix.values[entry];
      }
      const diagonal = matrix.diagonal[unknown];
      const shift = (rounding[k] + share) * Math.abs(diagonal) + matrix.uncertainty[unknown];
      values[origin[k] + k] = diagonal + direction * shift;
    }
  }

  /** Takes from the panel in hand the products of an earlier one's rows: all from `from` on, with those up to `to`. */
  private subtractProducts(values: Factor, earlier: number, from: number, to: number): void {
    const { columnStart, rowStart, valueStart, rows } = this.pattern;
    const { origin } = this;
    const width = columnStart[earlier + 1] - columnStart[earlier];
    const start = valueStart[earlier] + (from - rowStart[earlier]) * width;
    const end = rowStart[earlier + 1];
    const blockedEnd = end - ((end - from) % 4);
    const blockedTo = to - ((to - from) % 2);
    for (let i = from, a = start; i < blockedEnd; i += 4, a += 4 * width) {
      for (let j = from, b = start; j < blockedTo; j += 2, b += 2 * width)
        this.subtractBlock(values, i, j, a, b, width);
    }
    for (let i = from, a = start; i < end; i++, a += width) {
      for (let j = i < blockedEnd ? blockedTo : from; j < to; j++) {
        values[origin[rows[i]] + rows[j]] -= dot(values, a, start + (j - from) * width, width);
      }
    }
  }

  /** Four rows from i, stored at a, times two from j, stored at b: each number that is loaded serves several sums. */
  private subtractBlock(values: Factor, i: number, j: number, a: number, b: number, width: number): void {
    let s00 = 0;
    let s01 = 0;
    let s10 = 0;
    let s11 = 0;
    let s20 = 0;
    let s21 = 0;
    let s30 = 0;
    let s31 = 0;
    for (let k = 0; k < width; k++) {
      const b0 = values[b + k];
      const b1 = values[b + k + width];
      const a0 = values[a + k];
      const a1 = values[a + k + width];
      const a2 = values[a + k + 2 * width];
      const a3 = values[a + k + 3 * width];
      s00 += a0 * b0;
      s01 += a0 * b1;
      s10 += a1 * b0;
      s11 += a1 * b1;
      s20 += a2 * b0;
      s21 += a2 * b1;
      s30 += a3 * b0;
      s31 += a3 * b1;
    }
    const { rows } = this.pattern;
    const { origin } = this;
    values[origin[rows[i]] + rows[j]] -= s00;
    values[origin[rows[i]] + rows[j + 1]] -= s01;
    values[origin[rows[i + 1]] + rows[j]] -= s10;
    values[origin[rows[i + 1]] + rows[j + 1]] -= s11;
    values[origin[rows[i + 2]] + rows[j]] -= s20;
    values[origin[rows[i + 2]] + rows[j + 1]] -= s21;
    values[origin[rows[i + 3]] + rows[j]] -= s30;
    values[origin[rows[i + 3]] + rows[j + 1]] -= s31;
  }

  /** Factors a panel that all earlier ones have updated. False at a pivot that is not positive. */
  private finish(values: Factor, panel: number): boolean {
    const { columnStart, valueStart } = this.pattern;
    const width = columnStart[panel + 1] - columnStart[panel];
    const end = valueStart[panel + 1];
    for (let j = 0, top = valueStart[panel]; j < width; j++, top += width) {
      const square = values[top + j] - dot(values, top, top, j);
      if (!(square > 0)) return false;
      const pivot = Math.sqrt(square);
      values[top + j] = pivot;
      for (let at = top + width; at < end; at += width)
        values[at + j] = (values[at + j] - dot(values, at, top, j)) / pivot;
    }
    return true;
  }
}
