// What a card says of its problem, its limits and its verdict, against a run with the options that it records.
import { isDeepStrictEqual } from "node:util";
import { type Card, type Check, ruling } from "@rb/trust-check";
import { type Findings, isNear, shown } from "./findings.js";

const under = (key: string, names: string) => names.split(" ").map((name) => `${key}.${name}`);

/** These mean the same in every release. */
const FACTS = [
  ...["measure", "limits", "tolerance", "acceptStatistical", "against", "continuum", "audit.solves"],
  ...under("problem", "shape size scheme time"),
  ...under("coverage", "target needed against labelled calibrationSize delta labelDistance"),
];
const FACTS_SINCE_2 = [
  "title",
  "surrogate",
  "unit",
  "coverage.ownData",
  ...under("problem", "domain nodes edges elements"),
];
/** A later release may word these otherwise. */
const WORDING = ["outputs", ...under("problem", "equation relativeTo defaults offset")];

export const isSameRelease = (stored: Card, fresh: Card): boolean =>
  stored.schemaVersion === fresh.schemaVersion &&
  isDeepStrictEqual(stored.provenance.versions, fresh.provenance.versions);

export function compareSummaries(stored: Card, fresh: Card, findings: Findings): void {
  const places = [
    ...FACTS,
    // Version 1 took a pass rate without a limit, where it means nothing.
    ...(Object.keys(stored.limits).length > 0 ? ["passRate"] : []),
    ...(stored.schemaVersion > 1 ? FACTS_SINCE_2 : []),
    ...(isSameRelease(stored, fresh) ? WORDING : []),
  ];
  // A model is named by its path from wherever the command runs.
  const given = Object.keys({ ...stored.problem?.given, ...fresh.problem?.given }).filter((name) => name !== "model");
  for (const path of [...places.map((place) => place.split(".")), ...given.map((name) => ["problem", "given", name])]) {
    const [claim, computed] = [stored, fresh].map((card) =>
      path.reduce<unknown>((node, key) => Object(node)[key], card),
    );
    if (isNear(claim, computed) || isDeepStrictEqual(claim, computed)) continue;
    findings.fault(
      `${path.join(".")} is ${shown(claim)}, but the recorded options and inputs give ${shown(computed)}.`,
    );
  }
}

/** Judged on the queries' brackets, which are confirmed one by one. A card may have had sharper ones. */
const restsOnBrackets = ({ evidence }: Check) => evidence !== undefined && evidence.bounds === undefined;

/** Whether the card approves, or would with sharper brackets or with the plug-ins that were not run. */
function mayApprove(card: Card, lacksPlugins: boolean): boolean {
  const rule = ruling(card);
  if (rule.decision !== "REVIEW") return rule.decision === "APPROVED";
  return (
    rule.cause === "pass-rate" ||
    (rule.cause === "unproven" && rule.checks.every(restsOnBrackets)) ||
    (lacksPlugins && ["untested", "no-limit", "no-error-limit"].includes(rule.cause))
  );
}

/** Today's card as the release that wrote format 1 would have judged it, if that could state its problem at all. */
function underFirstRules(stored: Card, fresh: Card): Card | undefined {
  const { domain = "grid", time } = fresh.problem ?? {};
  if (stored.schemaVersion > 1 || domain !== "grid" || time || fresh.outputs) return undefined;
  // It made fewer checks of the labels.
  const wasMade = ({ basis, name }: Check) => basis !== "measured" || stored.checks.some((old) => old.name === name);
  return { ...fresh, schemaVersion: 1, checks: fresh.checks.filter(wasMade) };
}

/**
 * True brackets do not make an approval true: evidence against it may have been left out, or a check made up. Anyone
 * can label a card as format 1, so that excuses only what the rules of format 1 approve today.
 */
export function compareVerdicts(stored: Card, fresh: Card, lacksPlugins: boolean, findings: Findings): void {
  if (stored.decision !== "APPROVED" || mayApprove(fresh, lacksPlugins)) return;
  const earlier = underFirstRules(stored, fresh);
  if (earlier && mayApprove(earlier, lacksPlugins)) {
    findings.gap(`It was approved by the rules of an earlier release. Today the same check gives ${fresh.decision}.`);
  } else {
    findings.fault(`The decision is APPROVED, but the recorded options and inputs give ${fresh.decision}.`);
  }
}
