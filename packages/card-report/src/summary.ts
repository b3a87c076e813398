import { bracketsOf, type Card, type Check, type Decision, leadingQuantity, worstQueries } from "@rb/trust-check";
import { bracketsSection, flowsSection, worstSection } from "./bracket-tables.js";
import { calibrationSection, coverageRange, coverageTarget } from "./calibration.js";
import { continuumSection } from "./continuum.js";
import { formatNumber, formatShare, partOfQueries } from "./numbers.js";
import { type Claim, scopeOf } from "./scope.js";
import { present, type Section, type ShownStatus } from "./section.js";
import { findingOf, sentence, verdictOf, whatWasRead } from "./verdict.js";

export interface CheckLine {
  name: string;
  status: ShownStatus;
  /** Such as "guaranteed, critical". */
  kind: string;
  finding: string;
  /** The part of the finding that the verdict has not already given. */
  news: string;
}

/** Everything that a report says, as plain text of a size that does not grow with the queries. */
export interface Summary {
  read: string;
  defaults?: string;
  decision: Decision;
  reason: string;
  /** What a reader must know beside the verdict. */
  alerts: string[];
  brackets?: Section;
  checks: CheckLine[];
  calibration?: Section;
  worst?: Section;
  flows?: Section;
  continuum?: Section;
  audit?: Section;
  scope: Claim[];
}

const OTHER_LABELS = "The labels do not solve the declared problem";

function opening(card: Card): string {
  const { scheme, size } = card.problem ?? {};
  const box = size && `size ${size.map((length) => formatNumber(length, {}, 6)).join(" x ")}`;
  return present(whatWasRead(card), box, scheme && `${scheme} scheme`).join(", ");
}

function alertsOf(card: Card, decision: Decision, reason: string): string[] {
  const { coverage, problem, queries, audit } = card;
  const loose = queries.filter((query) => query.converged === false).length;
  const flattered = card.measure === "relative-l2" || "relative-l2" in card.limits;
  return present(
    decision !== card.decision && `This card was altered: it says ${card.decision}, but its checks give ${decision}.`,
    coverage?.status === "BROKEN" &&
      `The calibration is BROKEN: it covers ${coverageRange(coverage)} of these queries, not ${coverageTarget(coverage)}. ` +
        `Its bounds are withdrawn${leadingQuantity(card) === "calibrated" ? "" : "; the guaranteed brackets still hold"}.`,
    audit?.solves === false && !reason.includes(OTHER_LABELS) && `${OTHER_LABELS}: see the audit.`,
    problem?.offset &&
      flattered &&
      `An offset of ${formatNumber(problem.offset, {}, 5)} can make a relative error look harmless: read the absolute one.`,
    loose > 0 &&
      `The tolerance was not reached for ${partOfQueries(loose, queries.length)}: the brackets there hold, but are wider.`,
    ...(card.hints ?? []).map((hint) => sentence(`Hint: ${hint}`)),
  );
}

function checkLine(card: Card, check: Check, reason: string): CheckLine {
  const { evidence } = check;
  const unlimited = evidence && evidence.limit === undefined;
  const role = check.critical ? "critical" : unlimited ? "no limit" : "informative";
  const kind = check.error === undefined ? `${check.basis}, ${role}` : "failed";
  const sentences = findingOf(card, check);
  const news = sentences.filter((text) => !reason.includes(text)).join(" ");
  const measured = unlimited && bracketsOf(evidence, card.queries).some(({ upper }) => upper !== null);
  return { name: check.name, status: measured ? "measured" : check.status, kind, finding: sentences.join(" "), news };
}

function auditSection({ audit }: Card): Section | undefined {
  if (!audit) return undefined;
  const { bestScheme, solves, distance, schemes = [], findings = [] } = audit;
  const rows = schemes.map(({ scheme, distance }) => [scheme, distance === null ? "unknown" : formatShare(distance)]);
  const overview = present(
    solves !== undefined && (solves ? "The labels solve the declared problem." : `${OTHER_LABELS}.`),
    typeof distance === "number" && `They lie ${formatShare(distance)} from its solution.`,
    `The scheme that fits the labels best is ${bestScheme}.`,
  );
  return {
    title: "Audit of the labels",
    table: rows.length > 0 && !solves ? { header: ["scheme", "distance from its solution"], rows } : undefined,
    paragraphs: [
      overview.join(" "),
      ...findings.map(({ message, fix }) => sentence(message) + (fix ? ` Fix: ${fix}` : "")),
    ],
  };
}

export function summarise(card: Card): Summary {
  const { decision, reason } = verdictOf(card);
  const defaults = Object.entries(card.problem?.defaults ?? {}).map(([key, value]) => `${key} = ${value}`);
  const worst = worstQueries(card);
  return {
    read: opening(card),
    defaults: defaults.length > 0 ? `Defaults taken: ${defaults.join("; ")}` : undefined,
    decision,
    reason,
    alerts: alertsOf(card, decision, reason),
    brackets: bracketsSection(card),
    checks: card.checks.map((check) => checkLine(card, check, reason)),
    calibration: calibrationSection(card),
    worst: worstSection(card, worst),
    flows: flowsSection(card, worst[0]),
    continuum: continuumSection(card),
    audit: auditSection(card),
    scope: scopeOf(card),
  };
}

/** The sections that follow the checks, in order. */
export const detailsOf = ({ calibration, worst, flows, continuum, audit }: Summary): Section[] =>
  present(calibration, worst, flows, continuum, audit);
