// Which rows of a text file are data, and which are its title, header and footer.
import { FileError } from "../file-error.js";
import { looksNumeric } from "./numbers.js";
import type { Row, Rows } from "./rows.js";

export interface Table {
  /** The columns' names. */
  header?: string[];
  /** The first column is known by its numbers to label the rows, whatever its name. */
  indexed: boolean;
  /** The first row of the body, or its first column, counts from 0. It may number the others, as pandas does. */
  mayHaveHeader: boolean;
  mayHaveIndex: boolean;
  /** The lines of the rows that hold no values: those between the body's rows, and those with the ones next to it. */
  gaps: { inner: number[]; all: number[] };
  /** Some line that is no comment stands above the data. */
  titled: boolean;
  body: Row[];
  /** Cells in a row, up to the last that any of the first rows fills. */
  width: number;
}

/** The rows from which the layout is judged, and the lead of numbers over text that settles a wide row. */
const MARGIN = 200;
/** Wide rows are slow to split, so once there are this many cells, this many rows are enough. */
const HEAD = { cells: 2 ** 17, rows: 16 };
const SUMMARY = /^(grand total|totals?|sum|mean|average|avg|median|std)\W*$/i;
const EXTREME = /^(min|max)(imum)?\W*$/i;
const CAPTION = /^\p{L}.*:$/u;
const UNIT = /^(|[[(].*[\])]|[-:=]+)$/;
/** A number with a slip in it, which must be reported, never skipped as a title. */
const MISTYPED = /^([-+]?\d*[.,]\d[^.,/-]*|#[A-Z/0]+[!?])$/;

const isNumber = (cell: string): boolean => looksNumeric(cell) || MISTYPED.test(cell);
const isUnits = (cells: string[]): boolean => cells.every((cell) => UNIT.test(cell));
const filled = (cells: string[]): number => cells.filter((cell) => cell !== "").length;
export const usedWidth = (cells: string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

/** 0, 1, 2, ... or 1, 2, 3, ..., in plain digits. */
function isCounting(cells: string[]): boolean {
  return cells.length > 0 && [0, 1].some((first) => cells.every((cell, i) => cell === String(first + i)));
}

/** Three or more numbers at equal steps, as rounded coordinates are. */
function isEvenlySpaced(cells: string[]): boolean {
  const values = cells.map((cell) => (cell === "" ? NaN : Number(cell.replace(",", "."))));
  const step = (values[values.length - 1] - values[0]) / (values.length - 1);
  return values.length > 2 && values.every((value, i) => Math.abs(value - values[0] - i * step) < Math.abs(step) / 100);
}

/** Fewer whole numbers than this may count from 0 by chance. */
const SURELY_COUNTING = 4;

const countsFromZero = (cells: string[]): boolean => cells[0] === "0" && isCounting(cells);
const hasFraction = (cells: string[]): boolean => cells.some((cell) => /[.,e]/i.test(cell));

/** Whether the first row and column hold the numbers or coordinates of the others, with a blank or a name between. */
function isLabelledGrid([corner, ...names]: string[], labels: string[]): boolean {
  if (isNumber(corner) || names.includes("") || labels.includes("")) return false;
  if (corner === "" && (isCounting(names) || (labels.length > 1 && isCounting(labels)))) return true;
  return [names, labels].every((cells) => (cells.length > 1 && isCounting(cells)) || isEvenlySpaced(cells));
}

/** A writer that spells a whole value as 3.0 has written no value as 3. */
const spellsOutZero = (rows: string[][]): boolean =>
  rows.some((cells) => cells.some((cell) => /^-?\d+[.,]0$/.test(cell)));

/** pandas heads unnamed columns with their numbers. */
function hasNumberedHeader([first, ...rest]: string[][]): boolean {
  const names = first.slice(0, usedWidth(first));
  if (rest.length === 0 || !countsFromZero(names)) return false;
  return rest.every(hasFraction) || (names.length >= SURELY_COUNTING && !isEvenlySpaced(rest[0]));
}

/** Told to write no header, pandas still numbers the rows. */
function hasBareIndex(body: string[][]): boolean {
  const labels = body.map((cells) => cells[0]);
  return body.length >= SURELY_COUNTING && countsFromZero(labels) && body.every(hasFraction);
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
  let [numbers, texts] = [0, 0];
  for (let i = 0; i < cells.length && numbers - texts < MARGIN; i++) {
    if (cells[i] === "" || pattern.holdsNumbers[i] === false) continue;
    if (isNumber(cells[i])) numbers++;
    else texts++;
  }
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
  const [names, labels] = [head[first].slice(0, usedWidth(head[first])), rest.map((cells) => cells[0])];
  if (rest.length === 0) return first;
  const isHeader = hasNumberedHeader([names, ...rest])
    ? spellsOutZero(rest)
    : names.length > 1 && isLabelledGrid(names, labels);
  return isHeader ? first + 1 : first;
}

function findEnd(rows: Row[], first: number, pattern: Pattern): number {
  const opensWith = (word: RegExp, cells: string[]): boolean => word.test(cells.find(Boolean) ?? "");
  const isSummarised = () => rows.slice(-8).some((row) => opensWith(SUMMARY, row.cells()));
  const isFooter = (cells: string[]): boolean => {
    // Away from a total or a mean, "max" may well name a case.
    if ((opensWith(SUMMARY, cells) || opensWith(EXTREME, cells)) && isSummarised()) return true;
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

/** Spreadsheets pad a table with empty rows, so one above or below the data is in doubt. A bare "" never is. */
function findGaps({ rows, blanks }: Rows, first: number, end: number): Table["gaps"] {
  const [above, below] = [rows[first - 1]?.line ?? 0, rows[end]?.line ?? Infinity];
  const all = blanks.filter(({ line }) => line > above && line < below);
  const inner = all.filter(({ line, lone }) => lone || (line > rows[first].line && line < rows[end - 1].line));
  return { inner: inner.map(({ line }) => line), all: all.map(({ line }) => line) };
}

function firstRowsOf(rows: Row[]): string[][] {
  const head: string[][] = [];
  for (
    let cells = 0;
    head.length < Math.min(rows.length, MARGIN) && (cells < HEAD.cells || head.length < HEAD.rows);
  ) {
    head.push(rows[head.length].cells());
    cells += head[head.length - 1].length;
  }
  return head;
}

export function findTable(label: string, found: Rows): Table {
  const { rows, comments } = found;
  const head = firstRowsOf(rows);
  const pattern = findPattern(label, head);
  const first = findFirstRow(head, pattern);
  const end = findEnd(rows, first, pattern);
  const body = head.slice(first, end);
  const lastComment = comments.slice(-1).map((row) => row.cells());
  const header = findHeader([...lastComment, ...head.slice(0, first)], body, pattern);
  const labels = body.map((cells) => cells[0]);
  const mayHaveHeader = !header && hasNumberedHeader(body);
  const isBare = !header && hasBareIndex(body);
  const indexed = header
    ? isLabelledGrid(header.slice(0, pattern.width), labels) && header.slice(1).some(isNumber)
    : isBare && spellsOutZero(body);
  return {
    header,
    indexed,
    mayHaveHeader,
    mayHaveIndex: isBare && !indexed,
    gaps: findGaps(found, first, end),
    titled: first > 0,
    body: rows.slice(first, end),
    width: pattern.width,
  };
}
