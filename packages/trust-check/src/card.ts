import { admitCheck } from "./admit.js";
import { type CoverageInput, testCalibration } from "./coverage.js";
import { decide } from "./decision.js";
import { type QueryInput, toQuery } from "./query.js";
import type { Card, Check, Provenance } from "./schema.js";
import { SCHEMA_VERSION, validateCard } from "./validate.js";

type Described = Omit<Card, "schemaVersion" | "decision" | "checks" | "queries" | "coverage" | "provenance">;

export interface CardInput extends Partial<Described> {
  checks?: readonly Check[];
  queries?: readonly QueryInput[];
  coverage?: CoverageInput;
  provenance?: Partial<Provenance>;
}

/** A copy as JSON would store it: no undefined keys, and null for what is not finite. */
const asStored = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Makes a valid card of plain data. Statuses, coverage and the decision are computed here, never taken on trust. */
export function createCard(input: CardInput = {}): Card {
  const { problem, measure, limits = {}, passRate = 1, tolerance, acceptStatistical = false } = input;
  const { audit, continuum, hints, exhibits } = input;
  const { createdAt = new Date().toISOString(), versions = {}, options = {}, inputs = [] } = input.provenance ?? {};
  const { queries, coverage } = testCalibration((input.queries ?? []).map(toQuery), input.coverage);
  const checks = (input.checks ?? []).map((check) => admitCheck(check, queries));

  // In reading order, with the long lists last.
  const card: Card = {
    schemaVersion: SCHEMA_VERSION,
    decision: "REVIEW",
    ...asStored({ problem, measure, limits, passRate, tolerance, acceptStatistical }),
    checks,
    ...asStored({ coverage, audit, continuum, hints, provenance: { createdAt, versions, options, inputs } }),
    queries,
    ...(exhibits && { exhibits }),
  };
  return decide(validateCard(card));
}
