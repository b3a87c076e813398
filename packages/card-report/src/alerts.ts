import {
  type Card,
  countRows,
  type Decision,
  fieldReader,
  leadingQuantity,
  ruling,
  SCHEMA_VERSION,
} from "@rb/trust-check";
import { OTHER_LABELS } from "./audit.js";
import { coverageRange, coverageTarget } from "./calibration.js";
import { formatNumber, formatValue, partOfQueries } from "./numbers.js";
import { askedQuantities } from "./quantities.js";
import { present, sentence } from "./section.js";

/** Growth by less than this factor is not worth a reader's attention. */
const NOTABLE_GROWTH = 2;

function growthAlert({ queries, schemaVersion }: Card): string | undefined {
  const growthAt = fieldReader<number | null>(queries, "growth");
  let most = 1;
  for (let row = 0, rows = schemaVersion > 1 ? queries.length : 0; row < rows; row++) {
    const growth = growthAt(row);
    if (growth !== undefined) most = Math.max(most, growth ?? Infinity);
  }
  if (most < NOTABLE_GROWTH) return undefined;
  const factor = most === Infinity ? "beyond any bound" : `up to ${formatNumber(most, {}, 2)}-fold`;
  return `In this problem a disturbance may grow ${factor} in time. That can widen the brackets of later frames, which remain valid.`;
}

/** Format 1 had weaker rules, and anyone can write that number on a card. */
function firstRulesAlert(card: Card, decision: Decision): string | undefined {
  if (card.schemaVersion > 1 || decision !== "APPROVED") return undefined;
  const today = ruling({ ...card, schemaVersion: SCHEMA_VERSION }).decision;
  if (today === decision) return undefined;
  return `This card was approved by the weaker rules of format 1. By today's rules its checks give ${today}: run check again.`;
}

/** What a reader must know beside the verdict. */
export function alertsOf(card: Card, decision: Decision, reason: string): string[] {
  const { coverage, problem, queries, audit, unit } = card;
  const convergedAt = fieldReader(queries, "converged");
  const loose = countRows(queries, (row) => convergedAt(row) === false);
  return present(
    decision !== card.decision && `This card was altered: it says ${card.decision}, but its checks give ${decision}.`,
    firstRulesAlert(card, decision),
    coverage?.status === "BROKEN" &&
      `The calibration is BROKEN: it covers ${coverageRange(coverage)} of these queries, not ${coverageTarget(coverage)}. ` +
        `Its bounds are withdrawn${leadingQuantity(card) === "calibrated" ? "" : "; the guaranteed brackets remain valid"}.`,
    coverage?.ownData &&
      "The calibration is checked on its own data, which it covers by construction. Only other queries can test it.",
    audit?.solves === false && !reason.includes(OTHER_LABELS) && `${OTHER_LABELS}: see the audit.`,
    problem?.offset &&
      askedQuantities(card).some(({ name }) => name === "relativeL2") &&
      `An offset of ${formatValue(problem.offset, { unit })} can make a relative error look harmless: read the absolute one.`,
    loose > 0 &&
      `The tolerance was not reached for ${partOfQueries(loose, queries.length)}: the brackets there are valid, but wider.`,
    growthAlert(card),
    ...(card.notes ?? []).map(sentence),
    ...(card.hints ?? []).map((hint) => sentence(`Hint: ${hint}`)),
  );
}
