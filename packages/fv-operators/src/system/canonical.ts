import { type Rows, transpose } from "@rb/network";

/** Whether no row's columns ever fall, and whether they also never repeat or hold a zero. */
function orderOf({ size, rowStart, columns, values }: Rows): { isSorted: boolean; isCanonical: boolean } {
  let isCanonical = true;
  for (let row = 0; row < size; row++) {
    for (let entry = rowStart[row], end = rowStart[row + 1], last = -1; entry < end; last = columns[entry++]) {
      if (columns[entry] > last && values[entry] !== 0) continue;
      if (columns[entry] < last) return { isSorted: false, isCanonical: false };
      isCanonical = false;
    }
  }
  return { isSorted: true, isCanonical };
}

/** Sorts each row, adds up repeated entries as SciPy does, and drops zeros. It may write over `matrix`. */
export function canonical(matrix: Rows): Rows {
  const { isSorted, isCanonical } = orderOf(matrix);
  if (isCanonical) return matrix;
  const { size, rowStart, columns, values } = isSorted ? matrix : transpose(transpose(matrix));
  let used = 0;
  for (let row = 0, entry = 0; row < size; row++) {
    while (entry < rowStart[row + 1]) {
      const column = columns[entry];
      let sum = 0;
      for (; entry < rowStart[row + 1] && columns[entry] === column; entry++) sum += values[entry];
      if (sum === 0) continue;
      columns[used] = column;
      values[used++] = sum;
    }
    rowStart[row + 1] = used;
  }
  return { size, rowStart, columns: columns.subarray(0, used), values: values.subarray(0, used) };
}
