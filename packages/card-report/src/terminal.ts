import type { Card, Decision } from "@rb/trust-check";
import { printable } from "./printable.js";
import { cellText, present, type Section, type ShownStatus, statusWord, type Table } from "./section.js";
import { type CheckLine, detailsOf, summarise } from "./summary.js";

export interface TerminalOptions {
  /** Default: false. */
  color?: boolean;
  /** The terminal's columns. Default, and the most that is used: 100. */
  width?: number;
}

interface Layout {
  width: number;
  paint(code: string, text: string): string;
}

const MOST_COLUMNS = 100;
const [BOLD, DIM, RED, GREEN, YELLOW] = ["1", "2", "31", "32", "33"];
const COLORS: Record<ShownStatus | Decision, string> = {
  supports: GREEN,
  contradicts: RED,
  inconclusive: YELLOW,
  not_run: DIM,
  measured: DIM,
  APPROVED: GREEN,
  REJECT: RED,
  REVIEW: YELLOW,
};

/** Breaks text between words, after a `lead` that takes up `indent` columns. */
function wrap(text: string, width: number, indent = 0, lead = " ".repeat(indent)): string {
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && indent + last.length + word.length < width) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lead + lines.join(`\n${" ".repeat(indent)}`);
}

function table({ header, rows }: Table, { width, paint }: Layout): string[] {
  const [labels, ...texts] = [header, ...rows].map((row) => row.map((cell) => printable(cellText(cell))));
  const widths = labels.map((label, i) => Math.max(label.length, ...texts.map((row) => row[i].length)));
  if (widths.reduce((sum, columns) => sum + columns + 2, 0) > width) {
    // Too wide for columns: each row becomes a sentence.
    const labelled = (row: string[]) => row.flatMap((text, i) => (text ? [`${labels[i]}: ${text}`] : []));
    return texts.map((row) => wrap(labelled(row).join("; "), width, 4, "  - "));
  }
  const pad = (text: string, i: number) => (i + 1 < widths.length ? text.padEnd(widths[i]) : text);
  const body = rows.map((row, r) =>
    row.map((cell, i) =>
      typeof cell === "string" ? pad(texts[r][i], i) : paint(COLORS[cell.status], pad(texts[r][i], i)),
    ),
  );
  return [paint(DIM, labels.map(pad).join("  ")), ...body.map((row) => row.join("  "))].map((line) =>
    `  ${line}`.trimEnd(),
  );
}

function section({ title, table: grid, paragraphs }: Section, layout: Layout): string[] {
  return [
    layout.paint(BOLD, printable(title)),
    ...(grid ? table(grid, layout) : []),
    ...paragraphs.map((paragraph) => wrap(paragraph, layout.width, 2)),
  ];
}

function checks(lines: CheckLine[], { width, paint }: Layout): string[] {
  const columns = Math.max(...lines.map(({ status }) => status.length));
  const indent = columns + 4;
  const entry = ({ name, status, kind, news }: CheckLine) =>
    present(
      wrap(`${name} (${kind})`, width, indent, `  ${paint(COLORS[status], statusWord(status).padEnd(columns))}  `),
      news && paint(DIM, wrap(news, width, indent)),
    );
  return [paint(BOLD, "Checks"), ...lines.flatMap(entry)];
}

/** The card as text for a terminal: what was read, the verdict and its reason, then the evidence. */
export function renderTerminal(card: Card, { color = false, width }: TerminalOptions = {}): string {
  const layout: Layout = {
    width: Math.min(width || MOST_COLUMNS, MOST_COLUMNS),
    paint: (code, text) => (color ? `\u001b[${code}m${text}\u001b[0m` : text),
  };
  const { paint, width: columns } = layout;
  const summary = summarise(card);
  const { decision, reason } = summary;
  const indent = decision.length + 2;

  const blocks = present(
    present(summary.read, summary.defaults).map((text) => wrap(text, columns, 2, "")),
    [
      wrap(reason, columns, indent, `${paint(`${BOLD};${COLORS[decision]}`, decision)}  `),
      ...summary.alerts.map((alert) => wrap(alert, columns, indent, paint(YELLOW, "! ".padStart(indent)))),
    ],
    summary.brackets && section(summary.brackets, layout),
    summary.checks.length > 0 && checks(summary.checks, layout),
    ...detailsOf(summary).map((part) => section(part, layout)),
    summary.scope.flatMap(({ title, text }) =>
      text ? [paint(DIM, wrap(text, columns, 13, `${title}:`.padEnd(13)))] : [],
    ),
  );
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
