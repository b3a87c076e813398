import { MEASURES, type Measure } from "@rb/energy-bound";
import { outputLimitsOf } from "@rb/trust-check";
import type { Plan } from "../queries/queries.js";

/** What the libraries must decide of a card's measure and limits. */
export function goalOf({ template: { outputs } }: Plan, measure: string, limits: Record<string, number>) {
  const ofField = Object.entries(limits).filter(([name]) => [...MEASURES, "peak"].includes(name));
  const ofOutputs = outputLimitsOf(limits, Object.keys(outputs ?? {}));
  return {
    measure: measure as Measure,
    limits: Object.fromEntries(ofField),
    outputLimits: Object.keys(ofOutputs).length > 0 ? ofOutputs : undefined,
  };
}
