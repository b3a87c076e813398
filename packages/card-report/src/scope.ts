import type { Card } from "@rb/trust-check";
import { coverageTarget } from "./calibration.js";
import { present } from "./section.js";

export interface Claim {
  title: "Guaranteed" | "Statistical" | "Not covered";
  /** Absent when the card makes no claim of this kind. */
  text?: string;
}

/** What is guaranteed, what is statistical and what is not covered. */
export function scopeOf({ checks, queries, problem, coverage }: Card): Claim[] {
  const guaranteed = checks.some((check) => check.basis === "guaranteed" && check.evidence);
  const statistical =
    checks.some((check) => check.basis === "statistical") || queries.some((query) => query.calibrated);
  const pastTheGrid = queries.length > 0 && queries.every((query) => query.continuum?.energy);

  const guarantee = present(
    "Each bracket holds the true value for its own query.",
    problem?.relativeTo && `The guarantee is relative to ${problem.relativeTo}.`,
  );
  const promise =
    coverage?.status === "BROKEN"
      ? "Nothing: these queries are unlike those calibrated on, and the calibrated bounds are withdrawn."
      : `A calibrated bound covers ${coverage ? `at least ${coverageTarget(coverage)}` : "a set share"} of queries drawn like ` +
        "those it was calibrated on. The claim is statistical and marginal, not per query.";
  const gaps = present(
    problem?.scheme &&
      (pastTheGrid
        ? "The limits leave out the grid's own error."
        : "The grid's own error, which needs a continuum bound."),
    guaranteed ? "Queries outside this batch." : "Any single query, and inputs unlike those calibrated on.",
    "Whether the equation and its inputs describe the real system.",
  );
  return [
    { title: "Guaranteed", text: guaranteed ? guarantee.join(" ") : undefined },
    { title: "Statistical", text: statistical ? promise : undefined },
    { title: "Not covered", text: gaps.join(" ") },
  ];
}
