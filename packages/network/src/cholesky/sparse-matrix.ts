import { InputError } from "../input/input-error.js";
import type { Adjacency } from "./nested-dissection.js";

/** A square matrix in compressed rows, as SciPy's `indptr`, `indices` and `data`. Repeated entries add up. */
export interface SparseMatrix {
  size: number;
  rowStart: ArrayLike<number>;
  columns: ArrayLike<number>;
  values: ArrayLike<number>;
}

export interface Rows extends Adjacency {
  values: Float64Array;
}

export interface CheckedMatrix extends Rows {
  diagonal: Float64Array;
  /** Rows whose mean is the symmetric part: the matrix and its transpose, or one of them if they are the same. */
  mirrors: Rows[];
}

/** The weighted sum of some matrices' symmetric parts, with each entry stored once in each triangle. */
export interface SymmetricSum extends Rows {
  diagonal: Float64Array;
  /** The computed sum differs from the exact one by at most this diagonal matrix, as a quadratic form. */
  uncertainty: Float64Array;
}

/** Inside this range, underflow is far smaller than the rounding that the bound allows for. */
const DIAGONAL_RANGE = [1e-140, 1e140];
/** Assembly in single precision leaves less than this; a missing triangle or a convection term leaves more. */
const ASYMMETRY = 1e-5;

export function identity(size: number): SparseMatrix {
  const rowStart = new Int32Array(size + 1).map((_, i) => i);
  return { size, rowStart, columns: rowStart.subarray(0, size), values: new Float64Array(size).fill(1) };
}

export function checkVector(name: string, vector: ArrayLike<number> | undefined, length: number): ArrayLike<number> {
  if (vector?.length !== length) {
    throw new InputError(`${name} must hold ${length} numbers, but holds ${vector?.length ?? "none"}`, name);
  }
  if (vector instanceof Int32Array) return vector;
  for (let i = 0; i < length; i++) {
    if (Number.isFinite(vector[i])) continue;
    if (typeof vector[i] !== "number") {
      throw new InputError(`${name} must hold numbers, but entry ${i} is a ${typeof vector[i]}; convert it`, name, [i]);
    }
    throw new InputError(`${name} must be finite, but entry ${i} holds ${vector[i]}`, name, [i]);
  }
  return vector;
}

/** Copies a matrix, and refuses one that is malformed. */
export function checkRows(name: string, matrix: SparseMatrix): Rows {
  const refusal = (fault: string) => new InputError(`${name}${fault}`, name);
  const size = matrix?.size;
  if (!Number.isInteger(size) || size < 1) throw refusal(`.size must be a whole number from 1, but is ${size}`);
  const rowStart = new Int32Array(checkVector(`${name}.rowStart`, matrix.rowStart, size + 1));
  for (let i = 0; i <= size; i++) {
    if (rowStart[i] === matrix.rowStart[i] && (i === 0 ? rowStart[i] === 0 : rowStart[i] >= rowStart[i - 1])) continue;
    throw refusal(`.rowStart must count up from 0, but entry ${i} holds ${matrix.rowStart[i]}`);
  }
  const given = checkVector(`${name}.columns`, matrix.columns, rowStart[size]);
  const columns = new Int32Array(given);
  const values = new Float64Array(checkVector(`${name}.values`, matrix.values, rowStart[size]));
  for (let i = 0; i < columns.length; i++) {
    if (columns[i] === given[i] && columns[i] >= 0 && columns[i] < size) continue;
    throw refusal(`.columns must run from 0 to ${size - 1}, but entry ${i} holds ${given[i]}`);
  }
  return { size, rowStart, columns, values };
}

/** The same, and refuses one that is not symmetric, or has a diagonal that is not positive. */
export function checkMatrix(name: string, matrix: SparseMatrix): CheckedMatrix {
  const refusal = (fault: string) => new InputError(`${name}${fault}`, name);
  const rows = checkRows(name, matrix);
  const { size, rowStart, columns, values } = rows;
  const diagonal = new Float64Array(size);
  for (let row = 0; row < size; row++) {
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) {
      if (columns[entry] === row) diagonal[row] += values[entry];
    }
    if (diagonal[row] >= DIAGONAL_RANGE[0] && diagonal[row] <= DIAGONAL_RANGE[1]) continue;
    const demand = diagonal[row] > 0 ? `have a diagonal within ${DIAGONAL_RANGE.join(" to ")}` : "be positive definite";
    throw refusal(` must ${demand}, but entry (${row}, ${row}) is ${diagonal[row]}`);
  }

  const transposed = transpose(rows);
  if (areSame(rows, transposed)) return { ...rows, diagonal, mirrors: [rows] };
  const gaps = addRows([rows, transposed], [1, -1], diagonal);
  for (let row = 0; row < size; row++) {
    for (let entry = gaps.rowStart[row]; entry < gaps.rowStart[row + 1]; entry++) {
      const column = gaps.columns[entry];
      const gap = Math.abs(gaps.values[entry]);
      if (gap <= ASYMMETRY * Math.sqrt(diagonal[row] * diagonal[column])) continue;
      throw refusal(
        ` must be symmetric, but entries (${row}, ${column}) and (${column}, ${row}) differ by ${gap}. ` +
          "Store both triangles, and remove fixed unknowns from the columns as well as the rows",
      );
    }
  }
  return { ...rows, diagonal, mirrors: [rows, transposed] };
}

function areSame(a: Rows, b: Rows): boolean {
  for (let row = 0; row < a.size; row++) if (a.rowStart[row] !== b.rowStart[row]) return false;
  for (let i = 0; i < a.values.length; i++)
    if (a.columns[i] !== b.columns[i] || a.values[i] !== b.values[i]) return false;
  return true;
}

/** `parts[0]` sets the scale in which the uncertainty is shared between a row and a column. */
export function symmetricSum(parts: CheckedMatrix[], weights: number[]): SymmetricSum {
  return addRows(
    parts.flatMap(({ mirrors }) => mirrors),
    parts.flatMap(({ mirrors }, i) => mirrors.map(() => weights[i] / mirrors.length)),
    parts[0].diagonal,
  );
}

export function transpose(matrix: Rows): Rows {
  const rowStart = new Int32Array(matrix.size + 1);
  for (let i = 0; i < matrix.columns.length; i++) rowStart[matrix.columns[i] + 1]++;
  for (let row = 0; row < matrix.size; row++) rowStart[row + 1] += rowStart[row];
  const next = rowStart.slice();
  const columns = new Int32Array(matrix.columns.length);
  const values = new Float64Array(columns.length);
  for (let row = 0; row < matrix.size; row++) {
    for (let entry = matrix.rowStart[row]; entry < matrix.rowStart[row + 1]; entry++) {
      const at = next[matrix.columns[entry]]++;
      columns[at] = row;
      values[at] = matrix.values[entry];
    }
  }
  return { size: matrix.size, rowStart, columns, values };
}

function addRows(parts: Rows[], weights: number[], scale: Float64Array): SymmetricSum {
  const { size } = parts[0];
  const most = parts.reduce((count, part) => count + part.columns.length, 0);
  const rowStart = new Int32Array(size + 1);
  const columns = new Int32Array(most);
  const values = new Float64Array(most);
  // By place in the current row.
  const terms = new Int32Array(size);
  const magnitudes = new Float64Array(size);
  const diagonal = new Float64Array(size);
  const uncertainty = new Float64Array(size);
  const slot = new Int32Array(size).fill(-1);
  let count = 0;
  for (let row = 0; row < size; row++) {
    for (let p = 0; p < parts.length; p++) {
      const part = parts[p];
      for (let entry = part.rowStart[row]; entry < part.rowStart[row + 1]; entry++) {
        const column = part.columns[entry];
        if (slot[column] < rowStart[row]) slot[column] = count++;
        const at = slot[column];
        const term = weights[p] * part.values[entry];
        columns[at] = column;
        values[at] += term;
        magnitudes[at - rowStart[row]] += Math.abs(term);
        terms[at - rowStart[row]]++;
      }
    }
    rowStart[row + 1] = count;
    diagonal[row] = values[slot[row]];
    for (let at = rowStart[row], i = 0; at < count; at++, i++) {
      uncertainty[row] += terms[i] * Number.EPSILON * magnitudes[i] * Math.sqrt(scale[row] / scale[columns[at]]);
      terms[i] = 0;
      magnitudes[i] = 0;
    }
  }
  return {
    size,
    rowStart,
    columns: columns.subarray(0, count),
    values: values.subarray(0, count),
    diagonal,
    uncertainty,
  };
}
