import { type Card, type Check, passesGate } from "@rb/trust-check";
import { checkBadge, findingOf } from "./findings.js";
import { printable } from "./printable.js";
import { forOneReport } from "./series.js";
import { renderTerminal } from "./terminal.js";
import { verdictOf } from "./verdict.js";

type Outcome = "passed" | "failure" | "error" | "skipped";

interface TestCase {
  name: string;
  outcome: Outcome;
  message: string;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const xml = (text: string) => printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character]);

function outcomeOf({ error, status, critical }: Check): Outcome {
  if (error !== undefined) return "error";
  if (status === "supports") return "passed";
  return critical || status === "contradicts" ? "failure" : "skipped";
}

function testCase({ name, outcome, message }: TestCase): string {
  const body =
    outcome === "passed" ? `<system-out>${xml(message)}</system-out>` : `<${outcome} message="${xml(message)}"/>`;
  return `    <testcase classname="trust-card" name="${xml(name)}">\n      ${body}\n    </testcase>`;
}

/** The card as JUnit XML: a test for the decision, which fails when the gate does, and one for each check. */
export function renderJUnit(given: Card): string {
  const card = forOneReport(given);
  const { decision, reason } = verdictOf(card);
  const gate = decision === "APPROVED" ? "passed" : passesGate({ ...card, decision }) ? "skipped" : "failure";
  const cases: TestCase[] = [
    { name: "decision", outcome: gate, message: `${decision}: ${reason}` },
    ...card.checks.map((check) => ({
      name: check.name,
      outcome: outcomeOf(check),
      message: findingOf(card, check).join(" ") || checkBadge(card, check).text,
    })),
  ];
  const count = (wanted: Outcome) => cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;

  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="trust card" ${totals}>
  <testsuite name="${xml(card.title ?? card.problem?.file ?? "trust card")}" ${totals} skipped="${count("skipped")}">
${cases.map(testCase).join("\n")}
    <system-out>${renderTerminal(card, { verbose: true }).split("\n").map(xml).join("\n")}</system-out>
  </testsuite>
</testsuites>
`;
}
