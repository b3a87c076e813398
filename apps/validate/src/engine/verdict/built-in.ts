// The checks that every card of a problem has, beside those on the error.
import { type Field, flowBalance, maximumPrinciple, type Outline, type Problem } from "@rb/network";
import {
  type Card,
  fieldReader,
  findRow,
  type LimitCheckOptions,
  limitCheck,
  type Plugin,
  type QueryInput,
  type QueryTable,
  quantityOf,
} from "@rb/trust-check";
import { BadInputError } from "../../bad-input.js";
import { labelChecks } from "./label-checks.js";

/** A check on one number a query. It is informative until its limit is set. */
function onQuantity(limit: string, options: Omit<LimitCheckOptions, "quantity" | "limit">): Plugin {
  const quantity = quantityOf(limit);
  return {
    name: options.name,
    limits: [limit],
    check: (card) => limitCheck(card, { ...options, quantity, limit: card.limits[limit] }),
  };
}

const PHYSICS = [
  onQuantity("flow-balance", {
    name: "flow balance",
    percent: true,
    summary: "It is the share of the flow that the prediction creates or loses.",
  }),
  onQuantity("maximum-principle", {
    name: "maximum principle",
    summary: "It is how far the prediction leaves the range that walls and sources allow.",
  }),
];

const labelError = onQuantity("label-error", {
  name: "error against labels",
  basis: "measured",
  percent: true,
  summary: "It is the relative L2 distance from the label.",
});

export const BUILT_IN_LIMITS = [...PHYSICS, labelError].flatMap(({ limits = [] }) => limits);

export function physicsOf(problem: Problem, prediction: Field, { least, peak }: Outline): QueryInput {
  return {
    flowBalance: flowBalance(problem, prediction),
    maximumPrinciple: maximumPrinciple(problem, prediction, { min: least, max: peak }),
  };
}

/** A limit that no query can be held against would leave the card open, with no word of why. */
export function refuseInapplicable(limits: Card["limits"], table: QueryTable): void {
  const found = table.keys();
  for (const { name, limits: [limit] = [] } of PHYSICS) {
    if (!(limit in limits) || found.includes(quantityOf(limit)) || !found.includes("l2")) continue;
    throw new BadInputError(`The ${name} does not apply to this equation. Leave out the limit on ${limit}.`);
  }
}

/** They follow from the card alone, so that a stored one can be checked again. */
export function builtInPlugins(card: Card): Plugin[] {
  if (!card.problem?.equation) return [];
  const labelled = card.problem.given?.truth !== undefined || card.audit !== undefined;
  const applies = ({ limits: [name] = [] }: Plugin) => {
    const read = fieldReader(card.queries, quantityOf(name));
    return name in card.limits || findRow(card.queries, read) >= 0;
  };
  return [...PHYSICS.filter(applies), ...(labelled ? [labelError, labelChecks] : [])];
}
