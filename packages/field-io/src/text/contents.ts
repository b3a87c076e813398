// Delimited text. The whole table is one array, with rows along axis 0, and each column is another.
import type { InputFile } from "../bytes/input-file.js";
import { excerpt, FileError } from "../file-error.js";
import type { Contents, Opener } from "../formats/stored-array.js";
import { LIMITS } from "../limits.js";
import { columnArray, fieldArray } from "./arrays.js";
import { notationOf, parseColumns } from "./columns.js";
import { looksNumeric } from "./numbers.js";
import { findCoordinates } from "./points.js";
import { type Rows, readRows } from "./rows.js";
import { findTable, type Table } from "./table.js";

/** Whether lines such as 3,25 are one column with decimal commas, and not two columns. */
function isOneColumn({ delimiter }: Rows, { header, titled, body }: Table): boolean | "maybe" {
  if (delimiter !== "," || header) return false;
  const isDecimal = ([whole, fraction = "", ...more]: string[]): boolean =>
    more.length === 0 && /^[-+]?\d+(e[-+]?\d+)?$/i.test(whole) && /^(\d+(e[-+]?\d+)?%?)?$/i.test(fraction);
  if (!body.every((row) => isDecimal(row.cells()))) return false;
  // A second column would have a name, stand in every row, and hold no leading zeros.
  return titled || body.some((row) => /^(0\d|$)|e-/i.test(row.cells()[1] ?? "")) || "maybe";
}

async function readTable(label: string, text: string): Promise<{ rows: Rows; table: Table; unlessGrid?: string }> {
  const rows = await readRows(label, text);
  const table = findTable(label, rows);
  const oneColumn = isOneColumn(rows, table);
  if (oneColumn === true) {
    const column = await readRows(label, text, ";");
    return { rows: column, table: findTable(label, column) };
  }
  const [first] = table.body;
  const doubt =
    `${label}: line ${first.line}, "${excerpt(first.cells().join())}", may be two numbers or one with a decimal comma. ` +
    "Write decimal points, or add a header line that names each column.";
  return { rows, table, unlessGrid: oneColumn ? doubt : undefined };
}

const folded = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "");

export async function textContents(file: InputFile): Promise<Contents> {
  if (file.length > LIMITS.textBytes) {
    throw new FileError(
      `${file.label} has ${file.length} bytes; the limit for text is ${LIMITS.textBytes}. Save it as .npy.`,
    );
  }
  const text = file
    .buffer(0, file.length)
    .toString()
    .replace(/^\ufeff/, "");
  const { rows, table, unlessGrid } = await readTable(file.label, text);
  const commasInCells = rows.delimiter === "," ? text.includes('"') : text.includes(",");
  const notation = commasInCells
    ? notationOf(file.label, table, rows.delimiter)
    : ({ decimalMark: ".", grouped: false } as const);
  const parsed = parseColumns(file.label, table, notation);

  const names = table.header?.slice(0, parsed.columns.length) ?? [];
  // Under a header of numbers lies a grid, whatever its corner says.
  const sheet = { table, parsed, coordinates: names.some(looksNumeric) ? [] : findCoordinates(names) };
  const arrays: Contents["arrays"] = new Map([["", async (label) => fieldArray(label, sheet)]]);
  const column =
    (i: number): Opener =>
    async (label) =>
      columnArray(label, sheet, i);
  const several: Opener = async () => ({
    typeName: "text",
    shape: [parsed.lines.length],
    unreadable: "names several columns. Rename all but one.",
  });
  for (const [i, name] of names.entries()) if (name !== "") arrays.set(name, arrays.has(name) ? several : column(i));

  const lookUp = (key: string): Opener | undefined => {
    if (arrays.has(key)) return arrays.get(key);
    const alike = names.filter((name) => folded(name) === folded(key));
    if (alike.length > 0) return alike.length === 1 ? arrays.get(alike[0]) : several;
    return /^\d+$/.test(key) && Number(key) < table.width ? column(Number(key)) : undefined;
  };
  return { format: "delimited text", arrays, lookUp, unlessGrid };
}
