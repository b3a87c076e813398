import { type Card, type Check, type Decision, MEASURES, worstQueries } from "@rb/trust-check";
import { alertsOf } from "./alerts.js";
import { auditSection } from "./audit.js";
import { bracketsSection, flowsSection, worstSection } from "./bracket-tables.js";
import { calibrationSection } from "./calibration.js";
import { continuumSection } from "./continuum.js";
import { checkBadge, findingOf, groundOf } from "./findings.js";
import { type LimitLine, limitLines } from "./margins.js";
import { refinedQuantities, unlimitedQuantities } from "./quantities.js";
import { type Claim, scopeOf, termsOf } from "./scope.js";
import { type Badge, present, type Section } from "./section.js";
import { forOneReport } from "./series.js";
import { type Subject, subjectOf } from "./subject.js";
import { verdictOf } from "./verdict.js";

export interface CheckLine {
  name: string;
  badge: Badge;
  /** Such as "guaranteed, critical". */
  kind: string;
  finding: string;
  /** The part of the finding that the verdict has not already given. */
  news: string;
  /** The finding as one sentence that needs no name before it. */
  ground: string;
}

/** Everything that a report says, as plain text of a size that does not grow with the queries. */
export interface Summary {
  subject: Subject;
  decision: Decision;
  reason: string;
  limits: LimitLine[];
  /** What a reader must know beside the verdict. */
  alerts: string[];
  terms: string;
  brackets?: Section;
  checks: CheckLine[];
  calibration?: Section;
  worst?: Section;
  flows?: Section;
  continuum?: Section;
  audit?: Section;
  scope: Claim[];
}

function checkLine(card: Card, check: Check, reason: string): CheckLine {
  const kind =
    check.error === undefined ? `${check.basis}, ${check.critical ? "critical" : "informative"}` : "critical";
  const sentences = findingOf(card, check);
  const news = sentences.filter((text) => !reason.includes(text.replace(/^It /, ""))).join(" ");
  return {
    name: check.name,
    badge: checkBadge(card, check),
    kind,
    finding: sentences.join(" "),
    news,
    ground: groundOf(card, check),
  };
}

/** Whether a check tells what the lines of the limits do not, and either was asked for or has found a fault. */
function isNews({ critical, status, evidence }: Check): boolean {
  if (!evidence) return critical || status === "contradicts";
  if (evidence.limit !== undefined) return !critical && evidence.quantity !== "calibrated";
  const isRoutine =
    evidence.quantity === "calibrated" || MEASURES.some(({ quantity }) => quantity === evidence.quantity);
  return !isRoutine || evidence.quantity === "labelError";
}

/** A `brief` summary leaves out what nobody asked for, and what it would say twice. */
export function summarise(given: Card, brief = false): Summary {
  const card = forOneReport(given);
  const { decision, reason } = verdictOf(card);
  const worst = worstQueries(card, brief ? 3 : 5);
  const quantities = brief ? unlimitedQuantities(card) : refinedQuantities(card);
  const checks = card.checks.filter((check) => !brief || isNews(check)).map((check) => checkLine(card, check, reason));
  return {
    subject: subjectOf(card),
    decision,
    reason,
    limits: limitLines(card),
    alerts: alertsOf(card, decision, reason),
    terms: termsOf(card),
    brackets: bracketsSection(card, quantities, brief),
    checks: checks.filter(({ ground }) => !(brief && reason.includes(ground))),
    calibration: calibrationSection(card, brief),
    worst: worstSection(card, worst),
    flows: brief
      ? undefined
      : flowsSection(
          card,
          worst.find(({ flows }) => flows),
        ),
    continuum: continuumSection(card),
    audit: brief && card.audit?.solves ? undefined : auditSection(card),
    scope: scopeOf(card),
  };
}

/** The sections that follow the checks, in order. */
export const detailsOf = ({ calibration, worst, flows, continuum, audit }: Summary): Section[] =>
  present(calibration, worst, flows, continuum, audit);
