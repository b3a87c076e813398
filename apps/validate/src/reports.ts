import { renderJUnit, renderMarkdown } from "@rb/card-report";
import type { Card } from "@rb/trust-check";
import type { Outputs } from "./outputs.js";

const QUERIES_PER_PIECE = 1000;

export async function writeReports(card: Card, outputs: Outputs): Promise<void> {
  await outputs.text("out", () => cardJson(card));
  await outputs.text("markdown", () => renderMarkdown(card));
  await outputs.text("junit", () => renderJUnit(card));
  await outputs.text("html", async () => (await import("@rb/card-report/html")).renderHtml(card));
}

/** The summary is indented for people. The long lists come last, an entry a line, and in pieces. */
function* cardJson({ queries, exhibits, ...summary }: Card): Iterable<string> {
  yield JSON.stringify(summary, null, 2).slice(0, -"\n}".length);
  for (const [key, entries] of Object.entries({ queries, exhibits })) {
    if (!entries) continue;
    yield `,\n  "${key}": [`;
    for (let start = 0; start < entries.length; start += QUERIES_PER_PIECE) {
      const lines = entries.slice(start, start + QUERIES_PER_PIECE).map((entry) => `\n    ${JSON.stringify(entry)}`);
      yield (start > 0 ? "," : "") + lines.join(",");
    }
    yield "\n  ]";
  }
  yield "\n}\n";
}
