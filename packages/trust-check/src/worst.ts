import { bracketOf, quantityOf } from "./bracket.js";
import { SEVERITY } from "./decision.js";
import type { Card, Query } from "./schema.js";

/**
 * The quantity that a reader should see first: the absolute error where an offset flatters the relative one,
 * then the first one with a limit, then the measure, then the calibrated bound.
 */
export function leadingQuantity(card: Card): string | undefined {
  const limited = card.checks.filter((check) => check.critical).map((check) => check.evidence?.quantity);
  const errors = ["relativeL2", "max", "l2", "energy", "error"];
  const candidates = [
    ...limited.filter((quantity) => errors.includes(quantity as string)),
    quantityOf(card.measure ?? "relative-l2"),
    ...errors,
    "calibrated",
  ] as string[];
  const present = (quantity: string) => card.queries.some((query) => bracketOf(query, quantity));
  const first = candidates.find(present);
  return first === "relativeL2" && card.problem?.offset ? (["max", "l2"].find(present) ?? first) : first;
}

/** The queries that most need a look: by status, then by the upper end of the leading quantity. */
export function worstQueries(card: Card, count = 5): Query[] {
  const quantity = leadingQuantity(card) ?? "";
  const size = (query: Query) =>
    (quantity === "calibrated" ? query.calibrated?.bound : bracketOf(query, quantity)?.upper) ?? Number.MAX_VALUE;
  const worseFirst = (a: Query, b: Query) => SEVERITY[b.status] - SEVERITY[a.status] || size(b) - size(a);

  const worst: Query[] = [];
  for (const query of card.queries) {
    if (worst.length === count && (count === 0 || worseFirst(query, worst[count - 1]) >= 0)) continue;
    worst.push(query);
    worst.sort(worseFirst).splice(count);
  }
  return worst;
}
