import { InputError } from "@rb/fv-operators";
import { type Graph, nestedDissection } from "./nested-dissection.js";
import type { SymmetricSum } from "./sparse-matrix.js";

/** The most entries that a factor may have, at 20 bytes each while it is prepared. */
export const MAX_FACTOR_ENTRIES = 100_000_000;

/** The entries of one factor G: below the diagonal, and on it. */
export interface Factor {
  values: Float64Array;
  pivots: Float64Array;
}

/** Cholesky factorisations G G' of the matrices that share one pattern, by rows (Davis 2006, chapter 4). */
export class Cholesky {
  /** The unknown at each position, and the position of each unknown. */
  private readonly order: Int32Array;
  private readonly position: Int32Array;
  /** The elimination tree. */
  private readonly parent: Int32Array;
  private readonly visitedBy: Int32Array;
  private readonly reached: Int32Array;
  /** G below its diagonal, by columns. */
  private readonly columnStart: Int32Array;
  private readonly rows: Int32Array;
  private readonly work: Float64Array;
  /** At each position, the share of the diagonal that covers the rounding of a factorisation and a substitution. */
  private readonly rounding: Float64Array;

  constructor(private readonly graph: Graph) {
    const { size } = graph;
    this.order = nestedDissection(graph);
    this.position = new Int32Array(size);
    for (let k = 0; k < size; k++) this.position[this.order[k]] = k;
    this.parent = new Int32Array(size).fill(-1);
    this.visitedBy = new Int32Array(size);
    this.reached = new Int32Array(size);
    this.columnStart = new Int32Array(size + 1);
    this.rounding = new Float64Array(size);

    const rowError = new Float64Array(size);
    let entries = 0;
    for (let k = 0; k < size; k++) {
      const first = this.reach(k);
      rowError[k] = (size - first + 3) * Number.EPSILON;
      this.rounding[k] = 2 * rowError[k];
      for (let at = first; at < size; at++) {
        const column = this.reached[at];
        this.columnStart[column + 1]++;
        this.rounding[k] += rowError[k] + rowError[column];
        this.rounding[column] += rowError[k] + rowError[column];
      }
      entries += size - first;
      if (entries > MAX_FACTOR_ENTRIES) {
        throw new InputError(`the system is too large: its Cholesky factor passes ${MAX_FACTOR_ENTRIES} entries`);
      }
    }
    for (let k = 0; k < size; k++) this.columnStart[k + 1] += this.columnStart[k];
    this.rows = new Int32Array(entries);
    this.work = new Float64Array(size);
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
  inverseForm({ values, pivots }: Factor, x: Float64Array): number {
    const { order, columnStart, rows, work } = this;
    for (let k = 0; k < work.length; k++) work[k] = x[order[k]];
    let total = 0;
    for (let k = 0; k < work.length; k++) {
      const y = work[k] / pivots[k];
      for (let at = columnStart[k], end = columnStart[k + 1]; at < end; at++) work[rows[at]] -= values[at] * y;
      total += y * y;
    }
    return total;
  }

  /** Lists row k's columns at the end of `reached`, children before parents, and returns where they start. */
  private reach(k: number): number {
    const { parent, position, visitedBy, reached } = this;
    const { size, rowStart, columns } = this.graph;
    let first = size;
    visitedBy[k] = k;
    for (let entry = rowStart[this.order[k]]; entry < rowStart[this.order[k] + 1]; entry++) {
      let length = 0;
      for (let j = position[columns[entry]]; j < k && visitedBy[j] !== k; j = parent[j]) {
        if (parent[j] < 0) parent[j] = k;
        visitedBy[j] = k;
        reached[length++] = j;
      }
      while (length > 0) reached[--first] = reached[--length];
    }
    return first;
  }

  private factor(matrix: SymmetricSum, direction: 1 | -1, share: number): Factor | undefined {
    const { order, position, columnStart, reached, rows, work } = this;
    const values = new Float64Array(rows.length);
    const pivots = new Float64Array(matrix.size);
    const columnEnd = columnStart.slice();
    work.fill(0);
    for (let k = 0; k < matrix.size; k++) {
      const unknown = order[k];
      for (let entry = matrix.rowStart[unknown]; entry < matrix.rowStart[unknown + 1]; entry++) {
        const column = position[matrix.columns[entry]];
        if (column < k) work[column] = matrix.values[entry];
      }
      const diagonal = matrix.diagonal[unknown];
      const shift = (this.rounding[k] + share) * Math.abs(diagonal) + matrix.uncertainty[unknown];
      let square = diagonal + direction * shift;
      for (let next = this.reach(k); next < matrix.size; next++) {
        const column = reached[next];
        const value = work[column] / pivots[column];
        const end = columnEnd[column]++;
        work[column] = 0;
        for (let at = columnStart[column]; at < end; at++) work[rows[at]] -= values[at] * value;
        rows[end] = k;
        values[end] = value;
        square -= value * value;
      }
      if (!(square > 0)) return undefined;
      pivots[k] = Math.sqrt(square);
    }
    return { values, pivots };
  }
}
