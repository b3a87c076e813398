import type { Status } from "@rb/trust-check";

/** A check with no limit is `not_run` on the card, but to a reader it has measured something. */
export type ShownStatus = Status | "measured";

export type Cell = string | { status: ShownStatus };

export interface Table {
  header: string[];
  rows: Cell[][];
}

/** A part of the report in plain, unescaped text, which each format lays out in its own way. */
export interface Section {
  title: string;
  table?: Table;
  paragraphs: string[];
}

export const statusWord = (status: ShownStatus): string => status.replace("_", " ");

export const cellText = (cell: Cell): string => (typeof cell === "string" ? cell : statusWord(cell.status));

/** The entries that apply. */
export const present = <T>(...entries: (T | false | 0 | "" | null | undefined)[]): T[] =>
  entries.filter(Boolean) as T[];
