// What one check found, in plain words.
import type { Card, Check, Evidence, Status } from "@rb/trust-check";
import { formatBound, formatCount, formatExact, partOfQueries } from "./numbers.js";
import { type Quantity, quantityIn } from "./quantities.js";
import { type Badge, limitBadge, sentence } from "./section.js";
import { largestOf, seriesOf } from "./series.js";

/** For a check that has no limit to be within. */
const OUTCOMES: Record<Status, string> = {
  supports: "passed",
  contradicts: "not passed",
  inconclusive: "undecided",
  not_run: "not run",
};

function upperEnds(card: Card, evidence: Pick<Evidence, "quantity" | "bounds">) {
  const { upper, count } = seriesOf(card, evidence);
  const largest = largestOf(upper);
  const unbounded = largest < Infinity ? 0 : upper.filter((end) => end === Infinity).length;
  return { rows: upper.length, count, unbounded, largest };
}

export function checkBadge(card: Card, { status, evidence, error }: Check): Badge {
  if (error !== undefined) return { status, text: "failed to run" };
  if (evidence?.limit !== undefined) return limitBadge(status, evidence.atLeast);
  const ends = evidence && upperEnds(card, evidence);
  return { status, text: ends && ends.unbounded < ends.count ? "no limit set" : OUTCOMES[status] };
}

export function largestValue(card: Card, quantity: Quantity, evidence?: Evidence): string {
  const { name, label } = quantity;
  const { rows, count, unbounded, largest } = upperEnds(card, evidence ?? { quantity: name });
  if (count === 0) return rows === 0 ? "There are no queries." : "Every query failed.";
  if (unbounded > 0) return `The ${label} has no finite upper end for ${partOfQueries(unbounded, rows)}.`;
  const size = largest === 0 && !quantity.precise ? "0" : `at most ${formatBound(largest, quantity)}`;
  return `The ${label} is ${size}${rows === 1 ? "" : count < rows ? " in every query that did not fail" : " in every query"}.`;
}

function againstLimit(card: Card, check: Check, evidence: Evidence, limit: number): string {
  const { supports, contradicts, inconclusive } = evidence.counts;
  const total = supports + contradicts + inconclusive;
  if (total === 0) return "There are no queries, so nothing is proven.";

  const quantity = quantityIn(card, evidence);
  const failed = total - seriesOf(card, evidence).count;
  if (failed === total) return "Every query failed.";
  const limitText = `the ${evidence.atLeast ? "lower " : ""}limit of ${formatExact(limit, quantity)}`;
  const is = check.basis === "guaranteed" ? "is proven" : "is";
  const over = evidence.atLeast ? "under" : "over";
  const open =
    evidence.quantity === "calibrated"
      ? `does not show that ${limitText} is met`
      : `may or may not be within ${limitText}`;
  const parts = [
    { status: "supports", count: supports, state: `${is} within ${limitText}`, short: "within it" },
    { status: "contradicts", count: contradicts - failed, state: `${is} ${over} ${limitText}`, short: `${over} it` },
    { status: "inconclusive", count: inconclusive, state: open, short: "undecided" },
  ];
  // What settles the check comes first.
  parts.sort((a, b) => Number(b.status === check.status) - Number(a.status === check.status));
  const [first, ...rest] = parts.filter(({ count }) => count > 0);
  const others = rest.map(({ count, short }) => `${formatCount(count)} ${count === 1 ? "is" : "are"} ${short}`);
  if (failed > 0) others.push(`${formatCount(failed)} failed`);

  const main = `The ${quantity.label} ${first.state} for ${partOfQueries(first.count, total)}`;
  const rate =
    evidence.passRate < 1 ? ` At least ${formatExact(evidence.passRate, { percent: true })} must be within it.` : "";
  return `${main}${others.length > 0 ? `; ${others.join(" and ")}` : ""}.${rate}`;
}

function fromEvidence(card: Card, check: Check, evidence: Evidence): string {
  if (evidence.quantity === "calibrated" && card.coverage?.status === "BROKEN") {
    return "The calibration is BROKEN, so its bounds are withdrawn.";
  }
  if (evidence.limit !== undefined) return againstLimit(card, check, evidence, evidence.limit);
  return largestValue(card, quantityIn(card, evidence), evidence);
}

export function findingOf(card: Card, check: Check): string[] {
  if (check.error !== undefined) return [sentence(`It failed to run: ${check.error}`)];
  const sentences = [check.evidence && fromEvidence(card, check, check.evidence), check.summary];
  return sentences.flatMap((text) => (text ? [sentence(text)] : []));
}

/** The finding as one sentence that stands by itself. */
export function groundOf(card: Card, check: Check): string {
  if (check.error !== undefined) return sentence(`The check "${check.name}" failed to run: ${check.error}`);
  if (check.evidence) return fromEvidence(card, check, check.evidence);
  const stance = {
    supports: "passed",
    contradicts: "did not pass",
    inconclusive: "is undecided",
    not_run: "was not run",
  };
  return sentence(`The check "${check.name}" ${stance[check.status]}${check.summary ? `: ${check.summary}` : ""}`);
}
