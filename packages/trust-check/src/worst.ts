import { statusOf } from "./bracket.js";
import { SEVERITY } from "./decision.js";
import { isError, MEASURES, outputOf, quantityOf, type Rule } from "./measures.js";
import { bracketReader, failureReader, hasQuantity } from "./quantity.js";
import { fieldReader } from "./query-table.js";
import type { Card, Evidence, Query, Status } from "./schema.js";

/** The limits that the decision rests on and that judge the card's queries. */
export const decidingLimits = (card: Card): (Evidence & { limit: number })[] =>
  card.checks.flatMap(({ critical, evidence }) =>
    critical && evidence?.limit !== undefined && !evidence.bounds ? [{ ...evidence, limit: evidence.limit }] : [],
  );

/**
 * The quantity that a reader should see first: the absolute error where an offset flatters the relative one,
 * then the first error with a limit, then the measure, then the calibrated bound.
 */
export function leadingQuantity(card: Card): string | undefined {
  const candidates = [
    ...decidingLimits(card)
      .map(({ quantity }) => quantity)
      .filter(
        (quantity) =>
          isError(quantity) && (quantity !== "calibrated" || card.against === "labels" || card.measure === "error"),
      ),
    quantityOf(card.measure ?? "relative-l2"),
    ...MEASURES.map(({ quantity }) => quantity).filter((quantity) => isError(quantity) && quantity !== "labelError"),
    "calibrated",
  ];
  const present = (quantity: string) => hasQuantity(card.queries, quantity);
  const first = candidates.find(present);
  return first === "relativeL2" && card.problem?.offset ? (["max", "l2"].find(present) ?? first) : first;
}

/** How far each query may go in the direction that the rule forbids. */
function reachOf(queries: Query[], { quantity, atLeast }: Rule): Float64Array {
  // A bound that is in doubt is still a guide to the size of the error.
  const path = quantity === "calibrated" ? "bound" : atLeast ? "lower" : "upper";
  const read = outputOf(quantity) ? bracketReader(queries, quantity) : undefined;
  const endAt = read
    ? (row: number) => read(row)?.[atLeast ? "lower" : "upper"]
    : fieldReader<number | null>(queries, quantity, path);
  const reach = new Float64Array(queries.length);
  for (let row = 0; row < reach.length; row++) {
    const end = endAt(row) ?? undefined;
    reach[row] = end === undefined ? Number.MAX_VALUE : atLeast ? -end : end;
  }
  return reach;
}

/** The `count` rows of the largest size, in that order, among those that are picked. It keeps few at a time. */
function largestRows(sizes: Float64Array, count: number, picks: (row: number) => unknown): number[] {
  const kept: number[] = [];
  const trim = () => kept.sort((a, b) => sizes[b] - sizes[a]).splice(count);
  let least = -Infinity;
  for (let row = 0; row < sizes.length; row++) {
    if (sizes[row] <= least || !picks(row) || kept.push(row) < 2 * count + 16) continue;
    trim();
    least = sizes[kept[count - 1]];
  }
  trim();
  return kept;
}

/** The positions in `card.queries` of the `worstQueries`. */
export function worstRows(card: Card, count = 5): number[] {
  const { queries } = card;
  const [statusAt, hasFailed] = [fieldReader<Status>(queries, "status"), failureReader(queries)];
  const leading = { quantity: leadingQuantity(card) ?? "" };
  const leadingReach = reachOf(queries, leading);
  const worst = new Set<number>();
  const rank = (rule: Rule, picks: (row: number) => unknown) =>
    largestRows(
      rule.quantity === leading.quantity && !rule.atLeast ? leadingReach : reachOf(queries, rule),
      count,
      picks,
    );
  const takeInTurn = (rankings: number[][]) => {
    for (let place = 0; rankings.some((ranking) => place < ranking.length); place++) {
      for (const ranking of rankings) if (place < ranking.length && worst.size < count) worst.add(ranking[place]);
    }
  };

  for (const status of (Object.keys(SEVERITY) as Status[]).sort((a, b) => SEVERITY[b] - SEVERITY[a])) {
    // A card's counts spare a pass for each status that no query has.
    if (worst.size >= count || (status !== "not_run" && card.counts?.[status] === 0)) continue;
    if (status === "contradicts" || status === "inconclusive") {
      // The limits that the most queries break come first.
      const broken = decidingLimits(card)
        .filter(({ counts }) => counts[status] > 0)
        .sort((a, b) => b.counts[status] - a.counts[status]);
      const byLimit = broken.map((rule) => {
        const read = bracketReader(queries, rule.quantity);
        const breaks = (row: number) => !hasFailed(row) && statusOf(read(row), rule.limit, rule.atLeast) === status;
        return rank(rule, (row) => statusAt(row) === status && breaks(row));
      });
      takeInTurn([rank(leading, hasFailed), ...byLimit]);
    }
    if (worst.size < count) takeInTurn([rank(leading, (row) => statusAt(row) === status)]);
  }
  return [...worst];
}

/**
 * The queries that most need a look: by status, and then in turn the failed ones and the furthest over each limit that
 * is broken. Those that break none follow the leading quantity.
 */
export const worstQueries = (card: Card, count = 5): Query[] => worstRows(card, count).map((row) => card.queries[row]);
