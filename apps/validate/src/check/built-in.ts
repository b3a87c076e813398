import { errorAgainst, externalFlows, type Field, maximumPrincipleExcess } from "@rb/fv-operators";
import { type Plugin as CardPlugin, limitCheck, quantityOf } from "@rb/trust-check";
import type { Sample } from "../plugins.js";

type Plugin = CardPlugin<Sample>;

interface Measured {
  name: string;
  limit: string;
  percent?: boolean;
  summary: string;
  of(sample: Sample): number;
}

/** A check on one number a query. It is informative until its limit is set. */
function measured({ name, limit, percent, summary, of }: Measured): Plugin {
  const quantity = quantityOf(limit);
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
  percent: true,
  summary: "It is the share of the flow that the prediction creates or loses.",
  of({ problem, prediction }) {
    const { inflow, outflow } = externalFlows(problem, prediction);
    return inflow === outflow ? 0 : Math.abs(inflow - outflow) / Math.max(inflow, outflow);
  },
});

const maximumPrinciple = measured({
  name: "maximum principle",
  limit: "maximum-principle",
  summary: "It is how far the prediction leaves the range that walls and sources allow.",
  of: ({ problem, prediction }) => maximumPrincipleExcess(problem, prediction),
});

export const labelError = measured({
  name: "error against labels",
  limit: "label-error",
  percent: true,
  summary: "It is the relative L2 distance from the label.",
  of: ({ problem, prediction, truth }) => errorAgainst(problem, prediction, truth as Field).relativeL2,
});

const labelAudit: Plugin = {
  name: "audit of the labels",
  check: ({ audit }) => ({
    name: "audit of the labels",
    basis: "guaranteed",
    status: audit?.solves ? "supports" : "contradicts",
    summary: audit?.solves
      ? "The labels that were sampled solve the declared problem."
      : "The labels do not solve the declared problem. Run rb-validate audit to learn which one they solve.",
  }),
};

export function builtInPlugins(labelled: boolean): Plugin[] {
  return labelled ? [flowBalance, maximumPrinciple, labelError, labelAudit] : [flowBalance, maximumPrinciple];
}
