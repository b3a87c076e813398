import { corrupt, FileError } from "../file-error.js";
import { LIMITS } from "../limits.js";

/** A square matrix in compressed rows. Each row's columns ascend, and no value is zero. */
export interface SparseMatrix {
  size: number;
  rowStart: Int32Array;
  columns: Int32Array;
  values: Float64Array;
}

/** Whether each entry from `start` to `end` is at least `step` above the one before. */
function rises(entries: Int32Array, start: number, end: number, step: number): boolean {
  for (let i = start + 1; i < end; i++) if (entries[i] - entries[i - 1] < step) return false;
  return true;
}

/** Sorts each row, adds up its repeated entries in their order, and leaves out the sums that are 0. It works in place. */
function mergeRows({ size, rowStart, columns, values }: SparseMatrix): SparseMatrix {
  const [sums, lastRow] = [new Float64Array(size), new Int32Array(size).fill(-1)];
  let kept = 0;
  for (let row = 0, start = 0; row < size; row++) {
    const end = rowStart[row + 1];
    if (rises(columns, start, end, 1)) {
      for (let at = start; kept < start && at < end; at++) {
        columns[kept + at - start] = columns[at];
        values[kept + at - start] = values[at];
      }
      kept += end - start;
    } else {
      let distinct = start;
      for (let at = start; at < end; at++) {
        const column = columns[at];
        if (lastRow[column] !== row) {
          lastRow[column] = row;
          sums[column] = 0;
          columns[distinct++] = column;
        }
        sums[column] += values[at];
      }
      columns.subarray(start, distinct).sort();
      for (let at = start; at < distinct; at++) {
        columns[kept] = columns[at];
        values[kept] = sums[columns[at]];
        if (values[kept] !== 0) kept++;
      }
    }
    rowStart[row + 1] = kept;
    start = end;
  }
  if (kept === columns.length) return { size, rowStart, columns, values };
  return { size, rowStart, columns: columns.slice(0, kept), values: values.slice(0, kept) };
}

/** A square matrix's entries, gathered in any order. Repeated entries add up. */
export class Entries {
  readonly size: number;
  readonly #rows: Int32Array;
  readonly #columns: Int32Array;
  readonly #values: Float64Array;
  #count = 0;

  /** `origin` is the number that the file gives its first row, for messages. */
  constructor(
    private readonly label: string,
    shape: readonly number[],
    capacity: number,
    private readonly origin = 0,
  ) {
    if (shape.length !== 2 || shape[0] !== shape[1]) {
      throw new FileError(`${label} holds an array of ${shape.join(" x ")}, but a square matrix is needed.`);
    }
    this.size = shape[0];
    if (!(Number.isInteger(this.size) && this.size >= 0)) throw corrupt(label, `it claims ${this.size} rows`);
    if (this.size > LIMITS.cells) throw new FileError(`${label} has ${this.size} rows; the limit is ${LIMITS.cells}.`);
    this.#rows = new Int32Array(capacity);
    this.#columns = new Int32Array(capacity);
    this.#values = new Float64Array(capacity);
  }

  /** Counted from 0. */
  add(row: number, column: number, value: number): void {
    const { size, origin } = this;
    if (!(row >>> 0 === row && row < size && column >>> 0 === column && column < size)) {
      const place = `row ${row + origin}, column ${column + origin}`;
      throw corrupt(this.label, `it has an entry at ${place}, but they count from ${origin} to ${size - 1 + origin}`);
    }
    if (value === 0) return;
    this.#rows[this.#count] = row;
    this.#columns[this.#count] = column;
    this.#values[this.#count++] = value;
  }

  /** Ends the gathering. */
  compress(): SparseMatrix {
    const [size, count, rows, givenColumns, givenValues] = [
      this.size,
      this.#count,
      this.#rows,
      this.#columns,
      this.#values,
    ];
    const rowStart = new Int32Array(size + 1);
    for (let i = 0; i < count; i++) rowStart[rows[i] + 1]++;
    for (let row = 0; row < size; row++) rowStart[row + 1] += rowStart[row];
    if (rises(rows, 0, count, 0)) return mergeRows({ size, rowStart, columns: givenColumns, values: givenValues });
    const [next, columns, values] = [rowStart.slice(), new Int32Array(count), new Float64Array(count)];
    for (let i = 0; i < count; i++) {
      const at = next[rows[i]]++;
      columns[at] = givenColumns[i];
      values[at] = givenValues[i];
    }
    return mergeRows({ size, rowStart, columns, values });
  }
}
