import { renderJUnit, renderMarkdown, renderTerminal } from "@rb/card-report";
import { renderHtml } from "@rb/card-report/html";
import { type Card, validateCard, verifyCard } from "@rb/trust-check";
import { validate } from "@rb/validate";
import { makeQueries, stack } from "../queries.js";
import type { Suite } from "../suite.js";
import { duration, figure, type Row, whole } from "../table.js";
import { best } from "../timing.js";

const RENDERERS: Record<string, (card: Card) => string> = {
  JSON: (card) => JSON.stringify(card),
  Terminal: renderTerminal,
  Markdown: renderMarkdown,
  JUnit: renderJUnit,
  HTML: renderHtml,
};

export const reports: Suite = async ({ counts = [1, 1000, 10_000], seed }) => {
  const queries = makeQueries("contrast 4", [32, 32], seed);
  const [ks, predictions] = [queries.map(({ spec }) => spec.k), queries.map(({ u }) => u)];
  const rows: Row[] = [];
  for (const count of counts) {
    const problem = { k: stack(ks, count), prediction: stack(predictions, count) };
    const card = await validate(problem, { limit: "5%", exhibits: true, threads: 1 });
    const row: Row = { Queries: whole(count) };
    for (const [name, render] of Object.entries(RENDERERS)) {
      const { seconds, result } = await best(() => render(card));
      row[name] = `${duration(seconds)}, ${figure(Buffer.byteLength(result) / 1000)} kB`;
    }
    row.Verifying = duration((await best(() => verifyCard(validateCard(card)))).seconds);
    rows.push(row);
  }
  return [{ title: "Reports", note: "From a card with a limit and pictures of its worst queries.", rows }];
};
