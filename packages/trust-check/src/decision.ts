import { countStatuses, statusOfCounts, statusReader } from "./limit-check.js";
import { isError, ruleOf } from "./measures.js";
import { bracketReader, failureReader } from "./quantity.js";
import { findRow, withField } from "./query-table.js";
import type { Card, Check, Counts, Status } from "./schema.js";

type Grounds = Pick<Card, "checks" | "limits" | "passRate" | "acceptStatistical" | "queries" | "outputs"> &
  Partial<Pick<Card, "schemaVersion">>;

/** A decision, the first rule that forced it, and the checks, limits or queries that the rule is about. */
export type Ruling =
  | { decision: "REJECT"; cause: "contradicted"; checks: Check[] }
  | { decision: "REJECT" | "REVIEW"; cause: "pass-rate"; counts: Counts }
  | { decision: "REVIEW"; cause: "failed" | "doubted" | "unproven" | "statistical"; checks: Check[] }
  | { decision: "REVIEW"; cause: "no-error-limit" | "held-cells"; checks: Check[] }
  | { decision: "REVIEW"; cause: "untested"; limits: string[] }
  | { decision: "REVIEW"; cause: "no-limit" }
  | { decision: "APPROVED"; cause: "supported"; checks: Check[] };

/** The limits that a calibrated bound can speak to. */
export const CALIBRATED_LIMITS = ["relative-l2", "error"];

export const SEVERITY: Record<Status, number> = { not_run: 0, supports: 1, inconclusive: 2, contradicts: 3 };

/** A stored card keeps the rules that it was decided by. Version 1 took each limit alone, and let any approve. */
export const hasFirstRules = (card: Pick<Grounds, "schemaVersion">): boolean => card.schemaVersion === 1;

function isTested(name: string, { checks, limits, passRate, outputs = {} }: Grounds): boolean {
  const rule = ruleOf(name, limits[name], Object.keys(outputs));
  const quantities = [rule.quantity, name, ...(CALIBRATED_LIMITS.includes(name) ? ["calibrated"] : [])];
  return checks.some(
    ({ critical, evidence }) =>
      critical &&
      evidence?.limit === limits[name] &&
      !evidence.atLeast === !rule.atLeast &&
      evidence.passRate === passRate &&
      quantities.includes(evidence.quantity),
  );
}

const limitsOnError = ({ checks }: Grounds): Check[] =>
  checks.filter(
    ({ critical, boundsError, evidence }) => critical && (boundsError || (evidence && isError(evidence.quantity))),
  );

/** The energy norm does not see held cells. Reads whether a query's are wrong while nothing else limits its error. */
function unseenErrorReader(card: Grounds): (row: number) => boolean {
  const quantities = limitsOnError(card).map(({ evidence }) => evidence?.quantity);
  const energyAlone = quantities.length > 0 && quantities.every((quantity) => quantity === "energy");
  if (!energyAlone || hasFirstRules(card)) return () => false;
  const heldError = bracketReader(card.queries, "heldError");
  return (row) => heldError(row) !== undefined && heldError(row)?.upper !== 0;
}

/** Reads a query's worst status under the critical checks that judge queries. */
function queryStatusReader(card: Grounds): (row: number) => Status {
  const readers = card.checks.flatMap(({ critical, evidence }) =>
    critical && evidence && !evidence.bounds ? [statusReader(card.queries, evidence)] : [],
  );
  const [hasFailed, hasUnseenError] = [failureReader(card.queries), unseenErrorReader(card)];
  return (row) => {
    if (hasFailed(row)) return "contradicts";
    let worst: Status = hasUnseenError(row) ? "inconclusive" : "not_run";
    for (let i = 0; i < readers.length; i++) {
      const status = readers[i](row);
      if (worst === "not_run" || SEVERITY[status] > SEVERITY[worst]) worst = status;
    }
    return worst;
  };
}

const countQueries = (card: Grounds): Counts => countStatuses(card.queries.length, queryStatusReader(card));

/** The decision rule. */
export function ruling(card: Grounds, counts: Counts = countQueries(card)): Ruling {
  const critical = card.checks.filter((check) => check.critical);
  const contradicted = critical.filter((check) => check.status === "contradicts");
  if (contradicted.length > 0) return { decision: "REJECT", cause: "contradicted", checks: contradicted };

  // The pass rate is of the queries that meet every limit at once.
  const judged = !hasFirstRules(card) && counts.supports + counts.contradicts + counts.inconclusive > 0;
  const together = judged ? statusOfCounts(counts, card.queries.length, card.passRate) : "supports";
  if (together === "contradicts") return { decision: "REJECT", cause: "pass-rate", counts };

  const isStatistical = (check: Check) => check.basis === "statistical" || check.evidence?.quantity === "calibrated";
  const obstacles = [
    ["failed", card.checks.filter((check) => check.error !== undefined)],
    ["doubted", card.checks.filter((check) => check.status === "contradicts")],
    ["unproven", critical.filter((check) => check.status !== "supports")],
    ["statistical", card.acceptStatistical ? [] : critical.filter(isStatistical)],
  ] as const;
  for (const [cause, checks] of obstacles) {
    if (checks.length > 0) return { decision: "REVIEW", cause, checks: [...checks] };
  }

  const untested = Object.keys(card.limits).filter((name) => !isTested(name, card));
  if (untested.length > 0) return { decision: "REVIEW", cause: "untested", limits: untested };
  if (critical.length === 0) return { decision: "REVIEW", cause: "no-limit" };
  if (!hasFirstRules(card) && limitsOnError(card).length === 0) {
    return { decision: "REVIEW", cause: "no-error-limit", checks: critical };
  }
  if (together === "supports") return { decision: "APPROVED", cause: "supported", checks: critical };
  return findRow(card.queries, unseenErrorReader(card)) >= 0
    ? { decision: "REVIEW", cause: "held-cells", checks: critical }
    : { decision: "REVIEW", cause: "pass-rate", counts };
}

/** Whether a pipeline may go on: the card is APPROVED, or no limit was set and nothing has gone wrong. */
export function passesGate(card: Card): boolean {
  const { decision, limits, checks, coverage } = card;
  if (decision === "APPROVED") return true;
  const limited = Object.keys(limits).length > 0 || checks.some((c) => c.critical && c.evidence?.limit !== undefined);
  if (limited || checks.some((check) => check.status === "contradicts")) return false;
  if (hasFirstRules(card)) return true;
  const isOpen = (check: Check) => check.error !== undefined || (check.critical && check.status !== "supports");
  return !(
    checks.some(isOpen) ||
    coverage?.status === "BROKEN" ||
    findRow(card.queries, failureReader(card.queries)) >= 0
  );
}

/** The card with its queries' statuses, their counts and its decision brought in line with its checks. */
export function decide(card: Card): Card {
  const statusAt = queryStatusReader(card);
  const counts = countStatuses(card.queries.length, statusAt);
  const queries = withField(card.queries, ["status"], statusAt);
  return { ...card, decision: ruling(card, counts).decision, ...(!hasFirstRules(card) && { counts }), queries };
}
