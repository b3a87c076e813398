import type { Card } from "@rb/trust-check";
import { printable } from "./printable.js";
import { recordOf } from "./record.js";
import { cellText, present, type Section, type Table } from "./section.js";
import { detailsOf, summarise } from "./summary.js";

/** Disarms inline markup, HTML, table bars, bare links, mathematics, and whatever would open a block. */
function text(raw: string): string {
  return printable(raw)
    .trim()
    .replace(/[\\`*_[\]|~#$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= |$)/gi, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function table({ header, rows }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(row.map((cell) => text(cellText(cell)))));
  return [line(header.map(text)), line(header.map(() => "---")), ...body].join("\n");
}

const section = ({ title, table: grid, paragraphs }: Section): string[] =>
  present(`### ${text(title)}`, grid && table(grid), ...paragraphs.map(text));

/** The card as GitHub-flavoured Markdown, for a pull request or a model card. */
export function renderMarkdown(card: Card): string {
  const summary = summarise(card);
  const checks: Section = {
    title: "Checks",
    table: {
      header: ["check", "status", "kind", "finding"],
      rows: summary.checks.map(({ name, status, kind, finding }) => [name, { status }, kind, finding]),
    },
    paragraphs: [],
  };
  const record = recordOf(card).flatMap(({ title, entries }) => [
    `**${title}**`,
    entries.map(([key, value]) => `- ${text(key)}: ${text(value)}`).join("\n"),
  ]);

  const blocks = [
    `## Trust card: ${summary.decision}`,
    `${present(summary.read, summary.defaults).map(text).join(". ")}.`,
    `**${text(summary.reason)}**`,
    ...summary.alerts.map((alert) => `> ${text(alert)}`),
    ...present(summary.brackets, summary.checks.length > 0 && checks, ...detailsOf(summary)).flatMap(section),
    "### What this card claims",
    summary.scope.map((claim) => `- **${claim.title}:** ${text(claim.text ?? "Nothing.")}`).join("\n"),
    "<details><summary>Problem and provenance</summary>",
    ...record,
    "</details>",
  ];
  return `${blocks.join("\n\n")}\n`;
}
