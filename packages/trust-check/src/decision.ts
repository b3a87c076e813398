import { bracketOf, quantityOf, statusOf } from "./bracket.js";
import type { Card, Check, Decision, Query, Status } from "./schema.js";

type Grounds = Pick<Card, "checks" | "limits" | "passRate" | "acceptStatistical" | "queries">;

/** A decision, the first rule that forced it, and the checks or limits that the rule is about. */
export type Ruling =
  | { decision: "REJECT"; cause: "contradicted"; checks: Check[] }
  | { decision: "REVIEW"; cause: "failed" | "doubted" | "unproven" | "statistical"; checks: Check[] }
  | { decision: "REVIEW"; cause: "untested"; limits: string[] }
  | { decision: "REVIEW"; cause: "no-limit" }
  | { decision: "APPROVED"; cause: "supported"; checks: Check[] };

/** The limits that a calibrated bound can speak to. */
export const CALIBRATED_LIMITS = ["relative-l2", "error"];

function isTested(name: string, { checks, limits, passRate }: Grounds): boolean {
  const quantities = [quantityOf(name), name, ...(CALIBRATED_LIMITS.includes(name) ? ["calibrated"] : [])];
  return checks.some(
    ({ critical, evidence }) =>
      critical &&
      evidence?.limit === limits[name] &&
      evidence.passRate === passRate &&
      quantities.includes(evidence.quantity),
  );
}

/** The decision rule. */
export function ruling(card: Grounds): Ruling {
  const critical = card.checks.filter((check) => check.critical);
  const contradicted = critical.filter((check) => check.status === "contradicts");
  if (contradicted.length > 0) return { decision: "REJECT", cause: "contradicted", checks: contradicted };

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
  return { decision: "APPROVED", cause: "supported", checks: critical };
}

/** Whether a pipeline may go on: the card is APPROVED, or no limit was set and no check contradicts. */
export function passesGate({ decision, limits, checks }: Card): boolean {
  const limited = Object.keys(limits).length > 0 || checks.some((c) => c.critical && c.evidence?.limit !== undefined);
  return decision === "APPROVED" || !(limited || checks.some((check) => check.status === "contradicts"));
}

export const SEVERITY: Record<Status, number> = { not_run: 0, supports: 1, inconclusive: 2, contradicts: 3 };

/** The query's worst status under the critical checks that judge queries. */
function queryStatus(query: Query, checks: Check[]): Status {
  let worst: Status = "not_run";
  for (const { critical, evidence } of checks) {
    if (!critical || !evidence || evidence.bounds) continue;
    const status = statusOf(bracketOf(query, evidence.quantity), evidence.limit);
    if (SEVERITY[status] > SEVERITY[worst]) worst = status;
  }
  return worst;
}

/** The card with its queries' statuses and its decision brought in line with its checks. */
export function decide(card: Card): Card {
  const decision: Decision = ruling(card).decision;
  const queries = card.queries.map((query) => {
    const status = queryStatus(query, card.checks);
    return status === query.status ? query : { ...query, status };
  });
  return { ...card, decision, queries };
}
