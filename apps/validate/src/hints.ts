import { nodeHint } from "@rb/fv-operators";
import type { Field } from "@rb/network";
import { type Card, fieldReader, findRow } from "@rb/trust-check";
import type { Queries } from "./engine/queries/queries.js";
import { isAboutLabels } from "./engine/verdict/label-checks.js";
import { findFarOff } from "./engine/verdict/second-look.js";
import { IN_PYTHON } from "./model/layout.js";

type Hinter = (card: Card, queries: Queries) => Promise<string | undefined>;

function withMend({ message, mend }: { message: string; mend: string[] }): string {
  return mend.length > 0 ? `${message} In the problem file: ${mend.join(", ")}` : message;
}

/** From this relative error on, a prediction is no nearer to the solution than 0 is, or hardly. */
const USELESS = 0.9;

/**
 * What to tell of a model whose predictions are far off, if its units may be the cause: because they fit after
 * rescaling, or because they are useless and of the size of standardised values.
 */
export function unitsHint(path: string, { data }: Field, relativeError: number, rescaled?: string): string | undefined {
  let squares = 0;
  for (const value of data) squares += value * value;
  const size = Math.sqrt(squares / data.length);
  if (!rescaled && !(relativeError > USELESS && size > 0.1 && size < 5)) return undefined;
  const evidence = rescaled ?? `The prediction is far off, with a root mean square of ${size.toPrecision(2)}.`;
  return `${evidence} The output of ${path} may still be normalised, and a model must work in physical units. ${IN_PYTHON}`;
}

/** A stored prediction's units are mended in the problem file, and a model's in the model. */
const units: Hinter = async (card, queries) => {
  const farOff = await findFarOff(card, queries);
  if (!farOff) return undefined;
  const { query, relativeError, rescaling } = farOff;
  const { model } = queries.plan;
  if (model) return unitsHint(model.path, query.prediction as Field, relativeError, rescaling?.message);
  return rescaling && withMend(rescaling);
};

/** With labels, their audit names the scheme. */
const nodes: Hinter = async (card, queries) => {
  const { domain, plan, range } = queries;
  if (card.decision === "APPROVED" || card.audit || isAboutLabels(card) || domain.name !== "grid") return undefined;
  const failed = fieldReader(card.queries, "failed");
  const row = findRow(card.queries, (one) => !failed(one));
  if (row < 0 || plan.template.scheme?.startsWith("node")) return undefined;
  const [query] = await queries.read([range[0] + row]);
  const field = query.rollout ? (await query.rollout.frames().next()).value : query;
  const hint = nodeHint(field.problem(), field.prediction);
  return hint && withMend(hint);
};

export async function hintsFor(card: Card, queries: Queries): Promise<string[] | undefined> {
  const hints = [await nodes(card, queries), await units(card, queries)].filter((hint) => hint !== undefined);
  return hints.length > 0 ? hints : undefined;
}
