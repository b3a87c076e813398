// From rows of cells to columns of numbers.
import { excerpt, FileError } from "../file-error.js";
import { LIMITS } from "../limits.js";
import { BOOLEAN, findNotation, type Notation, parseCell } from "./numbers.js";
import type { Delimiter } from "./rows.js";
import { type Table, usedWidth } from "./table.js";

export interface Column {
  numbers: number;
  booleans: number;
  /** The first cell that is no number. */
  text?: { line: number; cell: string };
  firstBlankLine?: number;
}

export interface Columns {
  /** Of each row. */
  lines: number[];
  columns: Column[];
  /** Row by row. Blanks and text are NaN. */
  values: Float64Array;
}

function* cellsOf({ body }: Table): Generator<string> {
  for (const row of body) yield* row.cells();
}

export function notationOf(label: string, table: Table, delimiter: Delimiter): Notation {
  const found = findNotation(cellsOf(table));
  // Semicolons are used because the comma is the decimal mark, and commas because it is not.
  if (!("ambiguous" in found))
    return { ...found, grouped: found.grouped || (delimiter === "," && found.decimalMark === ".") };
  if (delimiter === ";") return { decimalMark: ",", grouped: false };
  throw new FileError(
    `${label}: the comma in "${found.ambiguous}" may mark decimals or thousands. ` +
      "Save the file with decimal points and no thousands separators.",
  );
}

export function parseColumns(label: string, { header, body, width: leastWidth }: Table, notation: Notation): Columns {
  const firstRow = body[0].cells();
  const width = Math.max(leastWidth, firstRow.length);
  if (body.length * width > LIMITS.cells) {
    throw new FileError(
      `${label} has ${body.length} rows of ${width}; the limit is ${LIMITS.cells} values. Save it as .npy.`,
    );
  }
  const columns = Array.from({ length: width }, (): Column => ({ numbers: 0, booleans: 0 }));
  const values = new Float64Array(body.length * width);
  const lines: number[] = [];
  let [plainRows, misses] = [0, 0];
  for (const row of body) {
    // A miss costs as much as parsing a few dozen cells.
    const numbers = notation.decimalMark === "." && misses < 16 + plainRows ? row.numbers?.() : undefined;
    if (numbers?.length === width) {
      for (let i = 0, at = lines.length * width; i < width; i++) values[at + i] = numbers[i];
      lines.push(row.line);
      plainRows++;
      continue;
    }
    misses += 8;
    const cells = row.cells();
    // Files that were joined end to end repeat their header.
    if (header?.every((name, i) => name === cells[i]) && header.some((name) => parseCell(name, notation) === undefined))
      continue;
    if (cells.length < leastWidth || usedWidth(cells) > width) {
      throw new FileError(
        `${label}: line ${row.line} has ${usedWidth(cells)} values, but other lines have ${leastWidth}. ` +
          'Give every row the same length, and start any other line with "# ".',
      );
    }
    for (let i = 0; i < width; i++) {
      const [cell, column] = [cells[i] ?? "", columns[i]];
      const value = parseCell(cell, notation);
      values[lines.length * width + i] = value ?? NaN;
      if (value === undefined) column.text ??= { line: row.line, cell: excerpt(cell) };
      else if (cell === "") column.firstBlankLine ??= row.line;
      else {
        column.numbers++;
        if ((value === 0 || value === 1) && BOOLEAN.test(cell)) column.booleans++;
      }
    }
    lines.push(row.line);
  }
  for (const column of columns) column.numbers += plainRows;
  return { lines, columns, values: values.subarray(0, lines.length * width) };
}
