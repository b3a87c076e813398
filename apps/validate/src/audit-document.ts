import { describeMisfit } from "@rb/card-report";
import type { auditProblems } from "@rb/fv-operators";
import type { ProblemSummary } from "@rb/trust-check";
import { describeOpening } from "./engine/queries/description.js";
import { percent, table } from "./wording.js";

export type Audit = ReturnType<typeof auditProblems>;

/** What `audit --out` writes. */
export interface AuditDocument {
  schemaVersion: 1;
  problem: ProblemSummary;
  /** How many queries were audited. */
  queries: number;
  audit: Audit;
}

/** The lines that the command prints. */
export function describeAudit({ problem, queries, audit: found }: AuditDocument): string[] {
  return [...describeOpening(problem, queries), "", ...describe(found)];
}

function describe({ summary, ranking, findings, distance, samples }: Audit): string[] {
  const rows = ranking.map(({ scheme, endpoint, distance }) => [
    endpoint === false ? `${scheme}, no endpoint` : scheme,
    percent(distance),
  ]);
  const isMended = findings.some(({ kind, mend }) => kind !== "scheme" && kind !== "endpoint" && mend.length > 0);
  const schemes =
    rows.length > 1 ? ["", ...table([["scheme", isMended ? "misfit after the mends" : "misfit"], ...rows])] : [];
  const causes = findings.flatMap(({ message, mend, alternative }) => [
    "",
    `${alternative ? "Or else: " : ""}${message}`,
    ...mend.map((line) => `    ${line}`),
  ]);
  const misfit = distance === null ? [] : [describeMisfit({ value: distance, labels: samples })];
  return [...misfit, summary, ...schemes, ...causes];
}
