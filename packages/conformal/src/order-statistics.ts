import { allRows } from "./sampling.js";

/**
 * The `rank`-th smallest value, counted from 1, or Infinity past the end. Reorders `values`.
 * Random pivots keep the time linear on any order, and stopping at equal values keeps it linear on ties.
 */
export function selectRank(values: Float64Array, rank: number): number {
  if (rank > values.length) return Infinity;
  const wanted = rank - 1;
  let left = 0;
  let right = values.length - 1;
  while (left < right) {
    const pivot = values[left + Math.floor(Math.random() * (right - left + 1))];
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < wanted) left = i;
    if (wanted < i) right = j;
  }
  return values[wanted];
}

/** The first index in [0, length) at which `reached` holds, or `length`; once it holds it must keep holding. */
export function firstIndex(length: number, reached: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The rows in ascending order of value, in linear time: doubles that are not negative sort as their bits do. */
export function ascendingRows(values: Float64Array): Uint32Array {
  const count = values.length;
  const bits = new DataView(new ArrayBuffer(8));
  const digits = new Uint16Array(count);
  const starts = new Uint32Array(2 ** 16 + 1);
  let rows = allRows(count);
  if (count < starts.length / 32) return rows.sort((a, b) => values[a] - values[b]);
  let sorted: Uint32Array = new Uint32Array(count);
  for (let byte = 6; byte >= 0; byte -= 2) {
    starts.fill(0);
    for (let row = 0; row < count; row++) {
      bits.setFloat64(0, Math.abs(values[row]));
      digits[row] = bits.getUint16(byte);
      starts[digits[row] + 1]++;
    }
    for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
    for (let i = 0; i < count; i++) sorted[starts[digits[rows[i]]]++] = rows[i];
    [rows, sorted] = [sorted, rows];
  }
  return rows;
}
