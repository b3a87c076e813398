import { batchFigures } from "./batch.js";
import { testCalibration } from "./coverage.js";
import { decide } from "./decision.js";
import { judge } from "./limit-check.js";
import { type Plugin, runPlugins } from "./plugin.js";
import { fieldReader, isView } from "./query-table.js";
import type { Card, Check } from "./schema.js";
import { validateCard } from "./validate.js";

const MOST_DIFFERENCES = 20;

function* differences(stored: unknown, computed: unknown, path: string): Generator<string> {
  if (stored === computed) return;
  if (typeof computed === "object" && typeof stored === "object" && computed && stored) {
    for (const key in { ...computed, ...stored }) {
      const place = Array.isArray(computed) ? `${path}[${key}]` : path ? `${path}.${key}` : key;
      yield* differences(stored[key as never], computed[key as never], place);
    }
  } else {
    yield `${path} is ${stored ?? "absent"}, but the card's evidence gives ${computed ?? "none"}`;
  }
}

/** What a check asks and answers. Its name and wording are left out, as they may change between releases. */
function substanceOf(
  { basis, level, status, critical = false, boundsError = false, evidence }: Check,
  card: Card,
): string {
  const { quantity, limit, atLeast = false, passRate } = evidence ?? {};
  // Version 1 called guaranteed what is only measured.
  const strength = card.schemaVersion === 1 ? basis === "statistical" : [basis, level, boundsError];
  return JSON.stringify([strength, status, critical, quantity, limit, atLeast, passRate]);
}

/** The only keys of a query that follow from the rest of the card. */
const DERIVED = [["status"], ["calibrated", "refuted"], ["calibrated", "withdrawn"]];

function* cardDifferences({ queries, ...stored }: Card, { queries: judged, ...computed }: Card): Generator<string> {
  yield* differences(stored, computed, "");
  for (const path of DERIVED) {
    const [found, expected] = [fieldReader(queries, ...path), fieldReader(judged, ...path)];
    for (let row = 0; row < queries.length; row++) {
      if (found(row) !== expected(row))
        yield* differences(found(row), expected(row), `queries[${row}].${path.join(".")}`);
    }
  }
}

/** Runs again the plug-ins that a stored card was made with, and says which of their checks it lacks. */
export async function verifyChecks(card: Card, plugins: readonly Plugin[]): Promise<string[]> {
  // The plug-ins get a frozen card, which must not be the caller's.
  const { queries, ...summary } = card;
  const copy = { ...structuredClone(summary), queries: isView(queries) ? queries : structuredClone(queries) };
  const { checks } = await runPlugins({ ...copy, checks: [] }, plugins);
  const stored = new Set(card.checks.map((check) => substanceOf(check, card)));
  return checks
    .filter((check) => !stored.has(substanceOf(check, card)))
    .map(({ name, status }) => `the check "${name}" is missing or changed: the card's evidence gives ${status}`);
}

/**
 * Recomputes a stored card's statuses, counts, coverage and decision from its brackets, and says where they differ
 * (the first 20 places). A check without `evidence` is taken at its word. Throws if the card breaks the schema.
 */
export function verifyCard(value: unknown): string[] {
  const card = validateCard(value);
  const { queries, coverage } = testCalibration(card.queries, card.coverage, card.against);
  const checks = card.checks.map((check) => (check.evidence ? { ...check, ...judge(check.evidence, queries) } : check));
  const computed: Card = decide({
    ...card,
    ...(card.schemaVersion > 1 && batchFigures(card)),
    queries,
    coverage,
    checks,
  });

  const found: string[] = [];
  for (const difference of cardDifferences(card, computed)) {
    if (found.push(difference) === MOST_DIFFERENCES) break;
  }
  return found;
}
