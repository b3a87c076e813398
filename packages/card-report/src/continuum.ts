import { type Bracket, type Card, fieldReader, findRow } from "@rb/trust-check";
import { formatBracket, partOfQueries } from "./numbers.js";
import { present, type Section, sentence } from "./section.js";
import { seriesFrom, spreadOf } from "./series.js";

export interface ErrorPart {
  label: string;
  median: Bracket;
  largest: Bracket;
}

function partOf({ queries }: Card, label: string, key: string): ErrorPart | undefined {
  const spread = spreadOf(seriesFrom(queries.length, fieldReader<Bracket>(queries, "continuum", key)));
  return spread && { label, ...spread };
}

/** The energy error against the equation's own solution, and its two sources. */
export const continuumParts = (card: Card) => ({
  model: partOf(card, "the model's part", "model"),
  grid: partOf(card, "the grid's part", "grid"),
  whole: partOf(card, "against the PDE", "energy"),
});

function advice(model: Bracket, grid: Bracket): string {
  const exceeds = (a: Bracket, b: Bracket) => (a.lower ?? 0) > (b.upper ?? Infinity);
  if (exceeds(model, grid)) return "The model's part is the larger: a better model would help more than a finer grid.";
  if (exceeds(grid, model)) return "The grid's part is the larger: a finer grid would help more than a better model.";
  return "The brackets of the two parts overlap, so neither is proven the larger. More refinement narrows the grid's.";
}

function obstacles({ queries }: Card): string[] {
  const counts = new Map<string, number>();
  const reasonAt = fieldReader<string>(queries, "continuum", "unavailable");
  for (let row = 0; row < queries.length; row++) {
    const reason = reasonAt(row);
    if (reason !== undefined) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  // A reason may name its cell, and so differ from query to query.
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  if (total === 0) return [];
  const reasons = [...counts.keys()].slice(0, 3).map(sentence);
  return [`An assumption fails for ${partOfQueries(total, queries.length)}. ${reasons.join(" ")}`];
}

export function continuumSection(card: Card): Section | undefined {
  if (findRow(card.queries, fieldReader(card.queries, "continuum")) < 0) return undefined;
  const { model, grid, whole } = continuumParts(card);
  const l2 = partOf(card, "L2 error", "l2");
  const mean = partOf(card, "mean of the PDE's solution", "mean");

  const several = card.queries.length > 1;
  const rows = present(model, grid, whole, l2, mean).map((part) => {
    const style = part === mean ? { precise: true, unit: card.unit } : {};
    const label = part === l2 || part === mean ? part.label : `energy error, ${part.label}`;
    return present(label, several && formatBracket(part.median, style), formatBracket(part.largest, style));
  });
  const header = present("quantity", several && "median", several ? "largest" : "bracket");
  return {
    title: `Against the PDE's own solution${card.continuum ? ` (refinement ${card.continuum.refinement})` : ""}`,
    table: rows.length > 0 ? { header, rows } : undefined,
    paragraphs: present(
      model && grid && advice(model.median, grid.median),
      model && "The error against the PDE lies between the difference and the sum of its two parts.",
      ...obstacles(card),
    ),
  };
}
