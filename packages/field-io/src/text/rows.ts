// From text to rows of cells.
import { excerpt, FileError } from "../file-error.js";
import { looksNumeric } from "./numbers.js";

/** " " stands for any run of blanks, and "" for a single column. Ties go to the earlier. */
const DELIMITERS = ["\t", ";", "|", " ", ",", ""] as const;
export type Delimiter = (typeof DELIMITERS)[number];

export interface Row {
  /** Counted from 1. */
  line: number;
  /** Trimmed. Split on demand, so that a large file is never held as cells. */
  cells(): string[];
  /** Its values, several times faster, if every cell is a number as JSON spells one. */
  numbers?(): number[] | undefined;
}

export interface Rows {
  delimiter: Delimiter;
  rows: Row[];
  /** The lines of bare separators, and those of a bare "", which is how one column's missing value is written. */
  blanks: { line: number; lone: boolean }[];
  /** The comment lines before the first row, without their marks. numpy.savetxt writes its header so. */
  comments: Row[];
}

const COMMENT = /^\s*(#(?!N\/A|[A-Z/0]+[!?])|%|\/\/)/;
/** As in #2 and #hot, a label that starts with the mark of a comment. */
const HASHED = /^\s*#[^\s#]/;
const QUOTED = /"[^"]*"/g;
const SAMPLE_LINES = 200;
const SAMPLE_WIDTH = 2000;

const hasContent = (text: string): boolean => /[^\s,;|"]/.test(text);

function split(line: string, delimiter: Delimiter): string[] {
  if (delimiter === "") return [line.trim()];
  if (delimiter === " ") return line.trim().split(/[ \t]+/);
  const cells = line.split(delimiter);
  for (let i = 0; i < cells.length; i++) cells[i] = cells[i].trim();
  return cells;
}

class PlainRow implements Row {
  constructor(
    readonly line: number,
    private readonly text: string,
    private readonly delimiter: Delimiter,
  ) {}

  cells(): string[] {
    return split(this.text, this.delimiter);
  }

  numbers(): number[] | undefined {
    const { text, delimiter } = this;
    if (delimiter !== "," && text.includes(",")) return undefined;
    const list =
      delimiter === " "
        ? text.trim().replace(/[ \t]+/g, ",")
        : delimiter === "," || delimiter === ""
          ? text
          : text.replaceAll(delimiter, ",");
    try {
      const values: unknown[] = JSON.parse(`[${list}]`);
      return values.every((value) => typeof value === "number") ? values : undefined;
    } catch {
      return undefined;
    }
  }
}

/** The one that puts the most digits into cells that are numbers. */
function findDelimiter(lines: string[]): Delimiter {
  const step = Math.ceil(lines.length / SAMPLE_LINES);
  const sample = lines
    .filter((_, i) => i % step === 0)
    // A quoted cell cannot hold a delimiter; a quoted number still counts as one.
    .map((line) =>
      line.slice(0, SAMPLE_WIDTH).replace(QUOTED, (cell) => (looksNumeric(cell.slice(1, -1).trim()) ? "0" : "x")),
    );
  const score = (delimiter: Delimiter): number => {
    const rows = sample.map((line) => split(line, delimiter));
    const numbers = rows.map((cells) => cells.filter(looksNumeric));
    // One that stands in no line of numbers is not this file's.
    if (delimiter !== "" && !rows.some((cells, i) => cells.length > 1 && numbers[i].length > 0)) return -1;
    return numbers.flat().reduce((total, cell) => total + cell.replace(/[^\da-z]/gi, "").length, 0);
  };
  const scores = DELIMITERS.map(score);
  return DELIMITERS[scores.indexOf(Math.max(...scores))];
}

async function quotedRows(label: string, lines: string[], delimiter: Delimiter): Promise<Row[]> {
  const { parse } = await import("csv-parse/sync");
  const rows: Row[] = [];
  try {
    parse(lines.join("\n"), {
      delimiter: delimiter === " " ? [" ", "\t"] : delimiter || "\0",
      record_delimiter: "\n",
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter === "," || delimiter === ";",
      on_record(record: string[], { lines: line }) {
        const cells = record.map((cell) => cell.trim()).filter((cell) => cell !== "" || delimiter !== " ");
        rows.push({ line, cells: () => cells });
        return null;
      },
    });
  } catch (error) {
    throw new FileError(`${label} is not valid CSV: ${excerpt((error as Error).message)}`);
  }
  return rows;
}

/** Whether a line that starts with # has the form of the table's rows, as the nearest line that does not shows it. */
function isRow(line: string, delimiter: Delimiter, above: string | undefined, below: string | undefined): boolean {
  const [cells, model] = [line, above ?? below ?? line].map((text) => split(text.replace(QUOTED, "x"), delimiter));
  // Above a header, it is a comment whatever its form.
  if (cells.length !== model.length || (above === undefined && !model.some(looksNumeric))) return false;
  const [label, ...values] = cells;
  if (!HASHED.test(label)) return /^#\s+\d+$/.test(label) && !looksNumeric(model[0]);
  return looksNumeric(label.slice(1)) || values.some(looksNumeric);
}

/** Leaves out comments and rows with nothing in them. `delimiter` overrides the one that would be found. */
export async function readRows(label: string, text: string, delimiter?: Delimiter): Promise<Rows> {
  const all = text.split(text.includes("\r") ? /\r{0,2}\n|\r/ : "\n");
  // Excel's "sep=;" line says nothing that the rows do not.
  const lines = all.map((line) => (COMMENT.test(line) || /^"?sep=.{1,2}$/i.test(line) ? "" : line));
  const used = delimiter ?? findDelimiter(all.filter((line, index) => hasContent(lines[index]) || HASHED.test(line)));
  const below = lines.find(hasContent);
  let above: string | undefined;
  for (const [index, line] of all.entries()) {
    if (hasContent(lines[index])) above = line;
    else if (/^\s*#/.test(line) && isRow(line, used, above, below)) lines[index] = line;
  }
  const rowOf = (line: string, index: number): Row => new PlainRow(index + 1, line, used);

  const rows: Row[] = [];
  const blanks: Rows["blanks"] = [];
  const addBlank = (row: Row): void => {
    const { line } = row;
    const lone = lines[line - 1]?.trim() === '""';
    if (lone || row.cells().length > 1) blanks.push({ line, lone });
  };
  // Splitting is several times faster than a CSV parser, and often only the header has quotes.
  const quoted = lines.findLastIndex((line) => line.includes('"')) + 1;
  for (const row of quoted > 0 ? await quotedRows(label, lines.slice(0, quoted), used) : []) {
    if (row.cells().some(hasContent)) rows.push(row);
    else addBlank(row);
  }
  for (let index = quoted; index < lines.length; index++) {
    if (hasContent(lines[index])) rows.push(rowOf(lines[index], index));
    else addBlank(rowOf(lines[index], index));
  }
  const comments = all
    .slice(0, (rows[0]?.line ?? 1) - 1)
    .flatMap((line, index) => (COMMENT.test(line) ? rowOf(line.replace(COMMENT, ""), index) : []));
  return { delimiter: used, rows, blanks, comments };
}
