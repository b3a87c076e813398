// What is worth computing for only a few queries, once the card has told which.
import { encloseError } from "@rb/energy-bound";
import { type Field, scaleHint } from "@rb/fv-operators";
import { bracketOf, type Card, createExhibit, type Exhibit, type Query, worstQueries } from "@rb/trust-check";
import { type QuerySet, readQueries } from "../problem/query-set.js";
import { fieldOf } from "../problem/reader.js";

/** The relative L2 error from which wrong units are worth a solve to look for. */
const FAR_OFF = 0.2;

export async function hintsFor(card: Card, set: QuerySet): Promise<string[]> {
  const isFarOff = (query: Query) => {
    const { lower, upper } = bracketOf(query, "relativeL2") ?? {};
    // An offset hides any error from the relative measure, so there a failed limit counts too.
    return (lower ?? 0) + (upper ?? Infinity) > 2 * FAR_OFF || (card.problem?.offset && query.status === "contradicts");
  };
  // Wrong units spoil every query, so a few bad ones are no sign of them.
  const suspects = card.queries.filter(isFarOff);
  if (2 * suspects.length <= card.queries.length) return [];
  const [query] = await readQueries(set, [suspects[0].index]);
  const hint = scaleHint(set.reader.problemOf(query), query.prediction as Field, { written: set.declaration.keys });
  return hint ? [`${hint.message} In the problem file: ${hint.mend.join(", ")}`] : [];
}

export async function exhibitsFor(card: Card, set: QuerySet): Promise<Exhibit[]> {
  const worst = await readQueries(
    set,
    worstQueries(card).map(({ index }) => index),
  );
  return worst.map((query) => {
    const problem = set.reader.problemOf(query);
    const prediction = query.prediction as Field;
    const { errorMap } = encloseError(problem, prediction, { measure: "max", correction: true });
    const pictures = [
      {
        name: Array.isArray(query.spec.k) ? "k along x" : "k",
        field: fieldOf([query.spec.k].flat()[0], set.plan.shape),
      },
      { name: "prediction", field: prediction },
      { name: "error", field: errorMap?.estimate as Field, signed: true },
    ];
    return createExhibit(query.index, pictures, { active: problem.active });
  });
}
