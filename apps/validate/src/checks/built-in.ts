import { errorAgainst, externalFlows, type Field, maximumPrincipleExcess } from "@rb/fv-operators";
import { limitCheck } from "@rb/trust-check";
import type { Plugin, Sample } from "../plugins.js";

interface Measured {
  name: string;
  limit: string;
  quantity: string;
  percent?: boolean;
  summary: string;
  of(sample: Sample): number;
}

/** A check on one number a query. It is informative until its limit is set. */
function measured({ name, limit, quantity, percent, summary, of }: Measured): Plugin {
  return {
    name,
    limits: [limit],
    measure: (sample) => ({ [quantity]: of(sample) }),
    check: (card) => limitCheck(card, { name, quantity, limit: card.limits[limit], percent, summary }),
  };
}

const flowBalance = measured({
  name: "flow balance",
  limit: "flow-balance",
  quantity: "flowImbalance",
  percent: true,
  summary: "The share of the flow that the prediction creates or loses.",
  of({ problem, prediction }) {
    const { inflow, outflow } = externalFlows(problem, prediction);
    return inflow === outflow ? 0 : Math.abs(inflow - outflow) / Math.max(inflow, outflow);
  },
});

const maximumPrinciple = measured({
  name: "maximum principle",
  limit: "maximum-principle",
  quantity: "overshoot",
  summary: "How far the prediction leaves the range that walls and sources allow.",
  of: ({ problem, prediction }) => maximumPrincipleExcess(problem, prediction),
});

export const labelError = measured({
  name: "error against labels",
  limit: "label-error",
  quantity: "labelError",
  percent: true,
  summary: "The relative L2 distance between the prediction and its label.",
  of: ({ problem, prediction, truth }) => errorAgainst(problem, prediction, truth as Field).relativeL2,
});

export function builtInPlugins(labelled: boolean): Plugin[] {
  return labelled ? [flowBalance, maximumPrinciple, labelError] : [flowBalance, maximumPrinciple];
}
