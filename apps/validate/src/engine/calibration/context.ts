// What ties a calibration to the queries that it is used on.
import { type Calibration, type CalibrationRecord, type Context, type Json, loadCalibration } from "@rb/conformal";
import type { Value } from "@rb/network";
import { BadInputError, within } from "../../bad-input.js";
import { mapValues } from "../queries/keys.js";
import type { Queries } from "../queries/queries.js";

export interface NamedCalibration {
  /** For messages: its file. */
  name: string;
  map: Calibration;
}

/** What a calibration on the user's own residuals was made for. */
export const OWN_RESIDUALS: Context = { residual: "user" };

/** The keys that hold the values of the equation. */
const TERMS = [
  ...["network", "system", "k", "source", "reaction", "supply", "links", "contact", "velocity", "sink"],
  ...["boundary", "active", "fixed", "gauge", "capacity", "initial"],
];
const ARRAY = "an array";

function constantOf(value: Value | undefined): number | string {
  if (typeof value === "number") return value;
  const first = value?.data[0] as number;
  return Number.isFinite(first) && value?.data.every((entry) => entry === first) ? first : ARRAY;
}

/**
 * All that a calibration is tied to, but for the kind of residual, which the first query reveals. A value that
 * differs between the queries it is made on does not tie it.
 */
export function contextOf(
  { domain, plan, keys, ownDomains }: Queries,
  purpose: "making" | "using",
  model?: string,
): Context {
  const stated = domain.complete({ ...domain.implied, ...plan.template });
  const constants: Record<string, Json> = {};
  mapValues(stated, (value, name, [key]) => {
    const constant = typeof value === "number" ? value : plan.shared[value];
    if (TERMS.includes(key) && (constant !== undefined || purpose === "using")) constants[name] = constantOf(constant);
  });
  for (const [name, side] of Object.entries(stated.boundary ?? {})) {
    constants[`boundary.${name}`] = typeof side === "string" ? side : Object.keys(side).sort().join(", ");
  }
  const { scheme, substeps = 1 } = keys.time ?? {};
  return {
    domain: domain.name,
    ...(ownDomains && purpose === "making" ? {} : domain.context(plan.template, plan)),
    terms: TERMS.filter((key) => key in stated).join(", "),
    ...constants,
    "sink.power": keys.sink?.power,
    time: plan.steps ? { scheme, substeps, steps: plan.steps } : "none",
    surrogate: keys.surrogate,
    model,
  };
}

export function refuseOtherContext({ name, map }: NamedCalibration, context: Context): void {
  within(name, () => map.assertContext(context));
  const { surrogate, model } = map.context;
  // Only a model's hash can show that predictions with no name are of the surrogate that was named.
  const isSameModel = model !== undefined && model === context.model;
  if (surrogate && "surrogate" in context && context.surrogate === undefined && !isSameModel) {
    throw new BadInputError(
      `${name} was made for the surrogate ${JSON.stringify(surrogate)}, and holds for no other. ` +
        "If it made these predictions, say so with --surrogate NAME.",
    );
  }
  // Those of the first release name no domain, and knew no other.
  const isFirstRelease = map.context.grid !== undefined && map.context.domain === undefined;
  if (isFirstRelease && context.domain && (context.domain !== "grid" || context.time !== "none")) {
    throw new BadInputError(`${name} was made for a steady problem on a grid: calibrate again on queries like these`);
  }
}

export function calibratedBound(map: Calibration, residual: number) {
  return { bound: map.bound(residual), residual, outOfRange: !map.inRange(residual) };
}

/** One thread's use of a calibration. */
export function calibrator({ name, record }: { name: string; record: CalibrationRecord }) {
  const map = loadCalibration(record);
  let accepted: string | undefined;
  return {
    bound(residual: { name: string; value: number }) {
      if (residual.name !== accepted) refuseOtherContext({ name, map }, { residual: residual.name });
      accepted = residual.name;
      return calibratedBound(map, residual.value);
    },
    /** The limits, and the errors past which refining proves that the calibrated bound covers a query, or misses it. */
    deciding: (residual: number, limits: Record<string, number>) => ({
      ...limits,
      "relative-l2": map.limits(residual).concat(limits["relative-l2"] ?? []),
    }),
  };
}
