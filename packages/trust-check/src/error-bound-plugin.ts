import { bracketOf, quantityOf } from "./bracket.js";
import { CALIBRATED_LIMITS } from "./decision.js";
import { ERROR_BOUND, limitCheck, MARGINAL } from "./limit-check.js";
import type { Plugin } from "./plugin.js";
import type { Card, Check } from "./schema.js";

const ERROR_LIMITS = ["relative-l2", "l2", "energy", "max", "error"];

/** One check for each limit on the error, the measure's first. With no such limit, one that is not run. */
function guaranteedChecks(card: Card, measure: string): Check[] {
  const limited = [...new Set([measure, ...ERROR_LIMITS])].filter((name) => name in card.limits);
  return (limited.length > 0 ? limited : [measure]).map((name, i) =>
    limitCheck(card, {
      name: i === 0 ? ERROR_BOUND : `${ERROR_BOUND} (${name})`,
      quantity: quantityOf(name),
      limit: card.limits[name],
    }),
  );
}

function calibratedCheck(card: Card, name: string, critical?: boolean): Check {
  const limit = CALIBRATED_LIMITS.map((key) => card.limits[key]).find((value) => value !== undefined);
  const percent = card.measure !== "error";
  return limitCheck(card, {
    name,
    quantity: "calibrated",
    basis: "statistical",
    limit,
    critical,
    percent,
    summary: MARGINAL,
  });
}

function errorChecks(card: Card): Check[] {
  const measure = card.measure ?? "relative-l2";
  if (!card.queries.some((query) => query.calibrated)) return guaranteedChecks(card, measure);
  if (!card.queries.some((query) => bracketOf(query, quantityOf(measure)))) return [calibratedCheck(card, ERROR_BOUND)];

  const guaranteed = guaranteedChecks(card, measure);
  const calibrated = calibratedCheck(card, "calibrated error bound", false);
  // Where the guarantee leaves the question open, and only there, an accepted calibrated bound may settle it.
  const open = guaranteed.find((check) => check.evidence?.quantity === "relativeL2" && check.status === "inconclusive");
  if (open && card.acceptStatistical && calibrated.status === "supports") {
    open.critical = false;
    calibrated.critical = true;
  }
  return [...guaranteed, calibrated];
}

/** The checks that follow from the queries' error brackets, their calibrated bounds and the card's limits. */
export const errorBoundPlugin: Plugin = {
  name: ERROR_BOUND,
  limits: [...ERROR_LIMITS, "peak"],
  check(card) {
    const checks = errorChecks(card);
    const limit = card.limits.peak;
    if (limit !== undefined) checks.push(limitCheck(card, { name: "peak of the solution", quantity: "peak", limit }));
    return checks;
  },
};
