// Which rows of a text file are data, and which are its title, header and footer.
import { FileError } from "../file-error.js";
import { looksNumeric } from "./numbers.js";
import type { Row, Rows } from "./rows.js";

export interface Table {
  /** The columns' names. */
  header?: string[];
  body: Row[];
  /** Cells in a row, up to the last that any of the first rows fills. */
  width: number;
}

/** How far from either end titles and footers are looked for. */
const MARGIN = 200;
const SUMMARY = /^(grand total|totals?|sum|mean|average|avg|median|std|min|max)\W*$/i;
/** A number with a slip in it, which must be reported, never skipped as a title. */
const MISTYPED = /^[-+]?\d*[.,]\d+[^.,/-]*$/;

const isNumber = (cell: string): boolean => looksNumeric(cell) || MISTYPED.test(cell);
const isText = (cell: string): boolean => cell !== "" && !isNumber(cell);
const filled = (cells: string[]): number => cells.filter((cell) => cell !== "").length;
export const usedWidth = (cells: string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

/** 0, 1, 2, ... or 1, 2, 3, ..., in plain digits. */
export function isCounting(cells: string[]): boolean {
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

export function findTable(label: string, { rows, comments }: Rows): Table {
  const head = rows.slice(0, MARGIN).map((row) => row.cells());
  const numeric = head.filter((cells) => cells.some(isNumber));
  if (numeric.length === 0) {
    throw new FileError(`${label} holds no rows of numbers, and is in none of the binary formats that can be read.`);
  }
  // The later rows are the likelier to be data.
  const typical = numeric.slice(numeric.length >> 1);
  const width = Math.max(...typical.map(usedWidth));
  const ofNumbers = Array.from({ length: width }, (_, column) =>
    typical.some((cells) => isNumber(cells[column] ?? "")),
  );
  const isData = (cells: string[]): boolean => {
    const inNumberColumns = cells.filter((_, column) => ofNumbers[column] ?? true);
    const [numbers, texts] = [inNumberColumns.filter(isNumber).length, inNumberColumns.filter(isText).length];
    return numbers > texts || (numbers > 0 && numbers === texts && filled(cells) === width);
  };

  let first = Math.max(0, head.findIndex(isData));
  // A line such as "samples, 500" looks like data, unless a wider header follows it.
  const wider = head.findIndex((cells, i) => i > first && !cells.some(isNumber) && filled(cells) >= width);
  if (wider > 0 && head.slice(wider).some(isData) && head.slice(0, wider).every((cells) => filled(cells) < width)) {
    first = head.findIndex((cells, i) => i > wider && isData(cells));
  }
  if (isNumberedHeader(head[first], head.slice(first + 1).filter(isData))) first++;

  const isFooter = (cells: string[]): boolean => !isData(cells) || SUMMARY.test(cells.find(Boolean) ?? "");
  const hasLabel = (cells: string[]): boolean =>
    ofNumbers.includes(false) && cells.length >= width && filled(cells) > 1;
  let end = rows.length;
  for (; end > first + 1; end--) {
    const cells = rows[end - 1].cells();
    // A labelled row whose numbers are all missing is still a row.
    if (!isFooter(cells) || (hasLabel(cells) && !isData(cells))) break;
  }

  // Of the lines that could name the columns, the first: a line of units may follow it.
  const above = first > 0 ? head.slice(0, first) : comments.slice(-1).map((row) => row.cells());
  const needed = Math.max(...typical.map(filled));
  const namesAll = (cells: string[]): boolean => filled(cells) >= needed && usedWidth(cells) <= width;
  const namesAllButIndex = (cells: string[]): boolean => width > 1 && filled(cells) === needed - 1;
  const isUnits = (cells: string[]): boolean => cells.every((cell) => /^(|[[(].*[\])]|[-:=]+)$/.test(cell));
  const named = above.filter((cells) => !isUnits(cells));
  let header = named.findLast(namesAll) ?? named.slice(-1).find(namesAllButIndex);
  if (header && !namesAll(header) && header[0] !== "") {
    // R names every column but that of the row numbers.
    const numbered = header.length === width - 1 && isCounting(head.slice(first, end).map((cells) => cells[0]));
    header = numbered ? ["", ...header] : undefined;
  }
  return { header, body: rows.slice(first, end), width };
}
