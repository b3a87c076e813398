import { type Bracket, encloseError, MEASURES } from "@rb/energy-bound";
import { type Field, quickAudit } from "@rb/fv-operators";
import { type Audit, type QueryInput, quantityOf } from "@rb/trust-check";
import { type QuerySet, readQueries } from "../problem/query-set.js";

const SAMPLES = 4;
/** Labels this much closer to the solution than the errors in question count as the solution. */
const SHARE = 0.1;
/** Storing a label as float32 moves it less than this. It matters when the predictions are the labels. */
const STORAGE_ERROR = 2 ** -22;

export const labelErrorOf = (query: QueryInput) => query.labelError as number;

/** The first few queries, and the one whose error against its label lies furthest outside its bracket. */
function chooseSamples(judged: QueryInput[]): number[] {
  const excess = (query: QueryInput) => {
    const { lower, upper } = query.relativeL2 as Bracket;
    return Math.max(lower - labelErrorOf(query), labelErrorOf(query) - upper, 0);
  };
  const oddest = judged.reduce((most, query) => (excess(query) > excess(most) ? query : most));
  return [...new Set([...judged.slice(0, SAMPLES), oddest])].map(({ index }) => index as number);
}

/** Do the labels solve the declared problem, as closely as the limits, or else the errors, call for? */
export async function auditQuickly(
  set: QuerySet,
  limits: Record<string, number>,
  judged: QueryInput[],
): Promise<Audit> {
  const queries = await readQueries(set, chooseSamples(judged));
  const samples = queries.map((query) => ({ ...query, truth: query.truth as Field }));
  const { scheme, distance, bestScheme, bestDistance } = quickAudit(samples);

  const limited = MEASURES.filter((measure) => measure in limits);
  const isWithinLimit = (measure: (typeof limited)[number]) => {
    const allowed = SHARE * limits[measure];
    if (measure === "relative-l2") return distance <= allowed;
    return samples.every((sample) => {
      const options = { measure, tolerance: Infinity, limits: { [measure]: allowed } };
      const enclosure = encloseError(set.reader.problemOf(sample), sample.truth, options);
      return enclosure[quantityOf(measure) as "l2" | "energy" | "max"].lower <= allowed;
    });
  };
  // Labels in too small a unit make every error huge, which must not excuse them.
  const medianError = Math.min(Float64Array.from(judged, labelErrorOf).sort()[judged.length >> 1], 1);
  const solves = limited.length > 0 ? limited.every(isWithinLimit) : distance <= SHARE * medianError + STORAGE_ERROR;

  if (solves) return { bestScheme, solves, distance };
  const schemes = [{ scheme: bestScheme, distance: bestDistance }];
  if (bestScheme !== scheme) schemes.push({ scheme, distance });
  return { bestScheme, solves, distance, schemes };
}
