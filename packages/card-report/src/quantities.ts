import { type Bracket, bracketOf, type Card, type Evidence, leadingQuantity, quantityOf } from "@rb/trust-check";
import type { NumberStyle } from "./numbers.js";

/** A named bracket of the queries, and how to print it. */
export interface Quantity extends NumberStyle {
  name: string;
  label: string;
}

const KNOWN = new Map<string, Omit<Quantity, "name">>([
  ["relativeL2", { label: "relative L2 error", percent: true }],
  ["l2", { label: "L2 error" }],
  ["energy", { label: "energy error" }],
  ["max", { label: "largest pointwise error" }],
  ["mean", { label: "solution's mean", precise: true }],
  ["peak", { label: "solution's peak", precise: true }],
  ["calibrated", { label: "calibrated bound" }],
  ["flowBalance", { label: "flow imbalance" }],
  ["maximumPrinciple", { label: "overshoot of the maximum principle" }],
  ["labelError", { label: "error against labels" }],
]);

export function quantityIn({ quantity: name, limit, percent }: Omit<Evidence, "counts" | "passRate">): Quantity {
  const label = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return { name, label, percent, limit, ...KNOWN.get(name) };
}

export function quantityNamed(card: Card, name: string): Quantity {
  const evidence = card.checks.find((check) => check.evidence?.quantity === name)?.evidence;
  return quantityIn(evidence ?? { quantity: name });
}

/** The queries' brackets that the user asked about, the leading one first. Others are valid, but may be loose. */
export function askedQuantities(card: Card): Quantity[] {
  const names = new Set([
    leadingQuantity(card),
    ...card.checks.filter((check) => check.critical).map((check) => check.evidence?.quantity),
    card.measure && quantityOf(card.measure),
    card.measure === "max" ? "peak" : undefined,
  ]);
  return [...names]
    .filter((name) => name !== undefined)
    .filter((name) => name !== "calibrated" && card.queries.some((query) => bracketOf(query, name)))
    .map((name) => quantityNamed(card, name));
}

/** Brackets for the order statistics of the true values, which those of the ends bound. */
export function spreadOf(brackets: Bracket[]): Record<"smallest" | "median" | "largest", Bracket> {
  const lowers = new Float64Array(brackets.map(({ lower }) => lower ?? -Infinity)).sort();
  const uppers = new Float64Array(brackets.map(({ upper }) => upper ?? Infinity)).sort();
  const finite = (end: number) => (Number.isFinite(end) ? end : null);
  const at = (ends: Float64Array, rank: number) => finite(ends[Math.floor(rank)] / 2 + ends[Math.ceil(rank)] / 2);
  const ranked = (rank: number) => ({ lower: at(lowers, rank), upper: at(uppers, rank) });
  const last = brackets.length - 1;
  return { smallest: ranked(0), median: ranked(last / 2), largest: ranked(last) };
}

export const calibratedBounds = (card: Card): Bracket[] =>
  card.queries.map(({ calibrated }) => ({ lower: null, upper: calibrated?.bound ?? null }));
