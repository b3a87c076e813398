// Which rows of a text file are data, and which are its title, header and footer.
import { FileError } from "../file-error.js";
import { looksNumeric } from "./numbers.js";
import type { Row, Rows } from "./rows.js";

export interface Table {
  /** The columns' names. */
  header?: string[];
  /** Some line that is no comment stands above the data. */
  titled: boolean;
  body: Row[];
  /** Cells in a row, up to the last that any of the first rows fills. */
  width: number;
}

/** The rows from which the layout is judged. */
const MARGIN = 200;
const SUMMARY = /^(grand total|totals?|sum|mean|average|avg|median|std)\W*$/i;
const EXTREME = /^(min|max)(imum)?\W*$/i;
const CAPTION = /^\p{L}.*:$/u;
const UNIT = /^(|[[(].*[\])]|[-:=]+)$/;
/** A number with a slip in it, which must be reported, never skipped as a title. */
const MISTYPED = /^([-+]?\d*[.,]\d[^.,/-]*|#[A-Z/0]+[!?])$/;

const isNumber = (cell: string): boolean => looksNumeric(cell) || MISTYPED.test(cell);
const isText = (cell: string): boolean => cell !== "" && !isNumber(cell);
const isUnits = (cells: string[]): boolean => cells.every((cell) => UNIT.test(cell));
const filled = (cells: string[]): number => cells.filter((cell) => cell !== "").length;
export const usedWidth = (cells: string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

/** 0, 1, 2, ... or 1, 2, 3, ..., in plain digits. */
function isCounting(cells: string[]): boolean {
  return cells.length > 0 && [0, 1].some((first) => cells.every((cell, i) => cell === String(first + i)));
}

/** pandas heads unnamed columns with their numbers, and leaves the corner blank when it also labels the rows. */
function isNumberedHeader(first: string[], rest: string[][]): boolean {
  const names = first.slice(0, usedWidth(first));
  if (rest.length === 0 || names.length < 2) return false;
  const onlyCornerBlank =
    names[0] === "" && filled(names) === names.length - 1 && rest.every((cells) => cells[0] !== "");
  if (onlyCornerBlank)
    return isCounting(names.slice(1)) || (rest.length > 1 && isCounting(rest.map((cells) => cells[0])));
  return names[0] === "0" && isCounting(names) && rest.every((cells) => cells.some((cell) => /[.,e]/i.test(cell)));
}

/** What the rows of data look like, judged from the later of the first rows. */
interface Pattern {
  width: number;
  /** The most cells that a row fills. */
  filled: number;
  /** The most cells that a row has, blank or not. */
  cells: number;
  holdsNumbers: boolean[];
}

function findPattern(label: string, head: string[][]): Pattern {
  const numeric = head.filter((cells) => cells.some(isNumber));
  if (numeric.length === 0) {
    throw new FileError(`${label} holds no rows of numbers, and is in none of the binary formats that can be read.`);
  }
  const typical = numeric.slice(numeric.length >> 1);
  const most = (measure: (cells: string[]) => number): number => Math.max(...typical.map(measure));
  const width = most(usedWidth);
  const holdsNumbers = Array.from({ length: width }, (_, i) => typical.some((cells) => isNumber(cells[i] ?? "")));
  return { width, filled: most(filled), cells: most((cells) => cells.length), holdsNumbers };
}

/** In doubt a row is data: then its odd cells are reported, where a skipped row would go unnoticed. */
function isData(cells: string[], pattern: Pattern): boolean {
  if (CAPTION.test(cells[0])) return false;
  const inNumberColumns = cells.filter((_, i) => pattern.holdsNumbers[i] ?? true);
  const [numbers, texts] = [inNumberColumns.filter(isNumber).length, inNumberColumns.filter(isText).length];
  return numbers > texts || (numbers > 0 && filled(cells) === pattern.width);
}

function findFirstRow(head: string[][], pattern: Pattern): number {
  const dataFrom = (start: number): number =>
    head.findIndex((cells, i) => i >= start && isData(cells, pattern) && !(i > 0 && isUnits(cells)));
  let first = Math.max(0, dataFrom(0));
  // A line such as "samples, 500" looks like data, unless a wider header follows it.
  const wide = head.findIndex((cells) => filled(cells) >= pattern.width);
  if (wide > first && !head[wide].some(isNumber)) first = Math.max(first, dataFrom(wide));
  const rest = head.slice(first + 1).filter((cells) => isData(cells, pattern));
  return isNumberedHeader(head[first], rest) ? first + 1 : first;
}

function findEnd(rows: Row[], first: number, pattern: Pattern): number {
  const opensWith = (word: RegExp, cells: string[]): boolean => word.test(cells.find(Boolean) ?? "");
  const summarised = rows.slice(-8).some((row) => opensWith(SUMMARY, row.cells()));
  const isFooter = (cells: string[]): boolean => {
    // Away from a total or a mean, "max" may well name a case.
    if (summarised && (opensWith(SUMMARY, cells) || opensWith(EXTREME, cells))) return true;
    // A labelled row whose numbers are all missing is still a row.
    const labelled = pattern.holdsNumbers.includes(false) && cells.length >= pattern.width;
    return !isData(cells, pattern) && (!labelled || /:(\s|$)/.test(cells[0]));
  };
  let end = rows.length;
  while (end > first + 1 && isFooter(rows[end - 1].cells())) end--;
  return end;
}

/** The last line above the data that names every column, or all but that of the row numbers. */
function findHeader(above: string[][], body: string[][], pattern: Pattern): string[] | undefined {
  const lines = above.filter((cells) => !isUnits(cells) && usedWidth(cells) <= pattern.cells);
  const full = lines.findLast((cells) => filled(cells) >= pattern.filled);
  const last = lines.at(-1);
  if (full || !last || filled(last) !== pattern.filled - 1) return full;
  if (last[0] === "") return last;
  // R writes no cell at all above the row numbers.
  return last.length === pattern.width - 1 && isCounting(body.map((cells) => cells[0])) ? ["", ...last] : undefined;
}

export function findTable(label: string, { rows, comments }: Rows): Table {
  const head = rows.slice(0, MARGIN).map((row) => row.cells());
  const pattern = findPattern(label, head);
  const first = findFirstRow(head, pattern);
  const end = findEnd(rows, first, pattern);
  const body = head.slice(first, end);
  const lastComment = comments.slice(-1).map((row) => row.cells());
  const header = findHeader([...lastComment, ...head.slice(0, first)], body, pattern);
  return { header, titled: first > 0, body: rows.slice(first, end), width: pattern.width };
}
