import { bracketOf, bracketsOf, type Card, type Query } from "@rb/trust-check";
import { formatBound, formatBracket, formatExact } from "./numbers.js";
import { askedQuantities, quantityNamed, spreadOf } from "./quantities.js";
import { type Cell, present, type Section } from "./section.js";

export function bracketsSection(card: Card): Section | undefined {
  const quantities = askedQuantities(card);
  if (quantities.length === 0) return undefined;
  if (card.measure?.endsWith("l2") && card.queries[0].mean) quantities.push(quantityNamed(card, "mean"));

  const several = card.queries.length > 1;
  const limited = quantities.some(({ limit }) => limit !== undefined);
  const rows = quantities.map((quantity) => {
    const { smallest, median, largest } = spreadOf(bracketsOf({ quantity: quantity.name }, card.queries));
    const limit = quantity.limit === undefined ? "none" : formatExact(quantity.limit, quantity);
    return present(
      quantity.label,
      several && formatBracket(smallest, quantity),
      several && formatBracket(median, quantity),
      formatBracket(largest, quantity),
      limited && limit,
    );
  });
  const header = present(
    "quantity",
    ...(several ? ["smallest", "median", "largest"] : ["bracket"]),
    limited && "limit",
  );
  return { title: "Guaranteed brackets", table: { header, rows }, paragraphs: [] };
}

function remarksOn({ converged, calibrated }: Query): string {
  return present(
    converged === false && "not converged",
    calibrated?.refuted && "refuted",
    calibrated?.outOfRange && "out of range",
    calibrated?.withdrawn && "withdrawn",
  ).join(", ");
}

export function worstSection(card: Card, worst: Query[]): Section | undefined {
  if (card.queries.length < 2) return undefined;
  const calibrated = quantityNamed(card, "calibrated");
  const columns = present<[string, (query: Query) => Cell]>(
    ["query", (query) => String(query.index)],
    worst.some((query) => query.status !== "not_run") && ["status", ({ status }) => ({ status })],
    ...askedQuantities(card).map((quantity): [string, (query: Query) => Cell] => [
      quantity.label,
      (query) => formatBracket(bracketOf(query, quantity.name) ?? { lower: null, upper: null }, quantity),
    ]),
    worst.some((query) => query.calibrated) && [
      calibrated.label,
      (query) => formatBound(query.calibrated?.bound ?? null, calibrated),
    ],
    worst.some(remarksOn) && ["note", remarksOn],
  );
  const rows = worst.map((query) => columns.map(([, cell]) => cell(query)));
  return { title: "Worst queries", table: { header: columns.map(([label]) => label), rows }, paragraphs: [] };
}

export function flowsSection(card: Card, query: Query | undefined): Section | undefined {
  if (!query?.flows) return undefined;
  const sides = Object.entries(query.flows);
  const closed = sides.filter(([, { lower, upper }]) => lower === 0 && upper === 0).map(([side]) => side);
  const rows = sides
    .filter(([side]) => !closed.includes(side))
    .map(([side, flow]) => [side, formatBracket(flow, { precise: true })]);
  return {
    title: `Flow through each side${card.queries.length > 1 ? `, query ${query.index}` : ""}`,
    table: rows.length > 0 ? { header: ["side", "outward flow of the solution"], rows } : undefined,
    paragraphs: present(closed.length > 0 && `No flow through ${closed.join(", ")}.`),
  };
}
