// How far from its limit each quantity is: "solution's peak at most 318.1 K, 39.9 K under 358 K, at x = 0.006".
import {
  type Bracket,
  bracketOf,
  type Card,
  type Check,
  type Evidence,
  outputOf,
  outputQuantity,
  type Place,
  type Query,
  type Status,
  statusOf,
} from "@rb/trust-check";
import {
  countQueries,
  formatBracket,
  formatExact,
  formatMargin,
  formatNumber,
  formatShare,
  formatValue,
  rounded,
} from "./numbers.js";
import { type Quantity, quantityIn } from "./quantities.js";
import { type Badge, limitBadge, present } from "./section.js";
import { ranking, seriesOf } from "./series.js";

export interface LimitLine {
  badge: Badge;
  label: string;
  /** It follows the label. */
  margin: string;
  /** The prediction's own value, and the solution's where the limit is on their difference. */
  values?: string;
}

export function formatPlace({ node, time, ...point }: Place): string {
  const coordinates = Object.entries(point).map(([axis, value]) => `${axis} = ${formatNumber(value, {}, 4)}`);
  return present(
    ...coordinates,
    node !== undefined && `node ${node}`,
    time !== undefined && `time ${formatValue(time)}`,
  ).join(", ");
}

function distanceFrom(limit: number, bracket: Bracket, quantity: Quantity): string {
  const status = statusOf(bracket, limit, quantity.atLeast);
  const limitText = formatExact(limit, quantity);
  const under = (status === "supports") !== Boolean(quantity.atLeast);
  const end = rounded(bracket, quantity)[under ? "upper" : "lower"];
  if (status === "inconclusive" || end === null)
    return `${formatBracket(bracket, quantity)}, against a limit of ${limitText}`;
  const side = quantity.atLeast ? `${under ? "below" : "above"} its floor of` : under ? "under" : "over";
  const margin = end === limit ? "at the limit of" : `${formatMargin(end, limit, quantity)} ${side}`;
  return `${under ? "at most" : "at least"} ${formatExact(end, quantity)}, ${margin} ${limitText}`;
}

function valuesBehind(card: Card, query: Query, bracket: Bracket, quantity: Quantity): string | undefined {
  if (bracket.predicted !== undefined) return `predicted ${formatValue(bracket.predicted, quantity)}`;
  const output = outputOf(quantity.name)?.output;
  // A rollout's largest error need not be in the frame whose values the card has.
  if (output === undefined || card.problem?.time) return undefined;
  const style = quantityIn(card, { quantity: outputQuantity(output, "value") });
  const value = bracketOf(query, style.name);
  if (value?.predicted === undefined) return undefined;
  return `predicted ${formatValue(value.predicted, style)}, solution ${formatBracket(value, style)}`;
}

/** The query on which the check turns: the worst, or under a pass rate the last that has to pass. */
function decidingQuery(card: Card, evidence: Evidence, limit: number, status: Status) {
  // Bounds that are in doubt play no part in a margin that is claimed.
  const series = seriesOf(card, evidence, status === "supports");
  const { lower, upper, count } = series;
  const rows = upper.length;
  if (count === 0) return undefined;
  let needed = Math.floor(evidence.passRate * rows);
  while (needed / rows < evidence.passRate) needed++;

  const by = (ends: Float64Array) =>
    ranking(evidence.atLeast ? ends.map((end) => -end) : ends, count)(Math.min(needed, count) - 1);
  const [nearEnds, farEnds] = evidence.atLeast ? [upper, lower] : [lower, upper];
  const over = evidence.counts.contradicts > 0 ? by(nearEnds) : undefined;
  const row =
    over !== undefined && statusOf(series.at(over), limit, evidence.atLeast) === "contradicts" ? over : by(farEnds);
  return {
    row,
    bracket: series.at(row),
    index: series.indexAt(row),
    rows,
    failed: rows - count,
    isWorst: needed >= count,
  };
}

function limitLine(card: Card, { status }: Check, evidence: Evidence, limit: number): LimitLine {
  const quantity = quantityIn(card, evidence);
  const line = { badge: limitBadge(status, evidence.atLeast), label: quantity.label };
  const deciding = decidingQuery(card, evidence, limit, status);
  if (!deciding) return { ...line, margin: `unknown, against a limit of ${formatExact(limit, quantity)}` };

  const { row, bracket, index, failed, rows, isWorst } = deciding;
  const query = evidence.bounds || !isWorst ? undefined : card.queries[row];
  const isOver = statusOf(bracket, limit, evidence.atLeast) === "contradicts";
  const share = isOver
    ? `more than ${formatShare(1 - evidence.passRate)}`
    : formatExact(evidence.passRate, { percent: true });
  const margin = present(
    distanceFrom(limit, bracket, quantity),
    quantity.name === "peak" && query?.peakAt && `at ${formatPlace(query.peakAt)}`,
    rows > 1 && (isWorst ? `in query ${index}` : `in ${share} of the queries`),
  ).join(", ");
  const inDoubt = quantity.name === "calibrated" && status !== "supports" && statusOf(bracket, limit) === "supports";
  return {
    label: line.label,
    badge: status === "contradicts" && !isOver ? { status, text: "not met" } : line.badge,
    margin: present(
      margin,
      failed > 0 && `${isOver ? "and" : "but"} ${countQueries(failed)} failed`,
      inDoubt && "but too few bounds can be relied on",
    ).join("; "),
    values: query && valuesBehind(card, query, bracket, quantity),
  };
}

/** A line for each limit that the decision rests on. */
export const limitLines = (card: Card): LimitLine[] =>
  card.checks.flatMap((check) =>
    check.critical && check.evidence?.limit !== undefined
      ? [limitLine(card, check, check.evidence, check.evidence.limit)]
      : [],
  );

export const limitText = ({ label, margin, values }: LimitLine): string =>
  `${label} ${margin}${values ? `; ${values}` : ""}`;
