import { testCalibration } from "./coverage.js";
import { decide } from "./decision.js";
import { judge } from "./limit-check.js";
import { type Plugin, runPlugins } from "./plugin.js";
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
function substanceOf({ basis, status, critical = false, evidence }: Check): string {
  return JSON.stringify([basis, status, critical, evidence?.quantity, evidence?.limit, evidence?.passRate]);
}

/** Runs again the plug-ins that a stored card was made with, and says which of their checks it lacks. */
export async function verifyChecks(card: Card, plugins: readonly Plugin[]): Promise<string[]> {
  const { checks } = await runPlugins({ ...card, checks: [] }, plugins);
  const stored = new Set(card.checks.map(substanceOf));
  return checks
    .filter((check) => !stored.has(substanceOf(check)))
    .map(({ name, status }) => `the check "${name}" is missing or changed: the card's evidence gives ${status}`);
}

/**
 * Recomputes a stored card's statuses, counts, coverage and decision from its brackets, and says where they differ
 * (the first 20 places). A check without `evidence` is taken at its word. Throws if the card breaks the schema.
 */
export function verifyCard(value: unknown): string[] {
  const card = validateCard(value);
  const { queries, coverage } = testCalibration(card.queries, card.coverage);
  const checks = card.checks.map((check) => (check.evidence ? { ...check, ...judge(check.evidence, queries) } : check));
  const computed: Card = decide({ ...card, queries, coverage, checks });

  const found: string[] = [];
  for (const difference of differences(card, computed, "")) {
    if (found.push(difference) === MOST_DIFFERENCES) break;
  }
  return found;
}
