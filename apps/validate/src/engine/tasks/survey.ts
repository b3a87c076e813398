// What the prediction says of itself, before any bracket.
import { encloseError } from "@rb/energy-bound";
import { cellOf, type Field, type Outline, outlineOf, type Problem } from "@rb/network";
import { shownCell } from "../queries/blame.js";
import { fieldOf } from "../queries/fields.js";
import type { Plan } from "../queries/queries.js";

/** MODFLOW's dry and inactive cells hold 1e30, and NetCDF's fill value is 1e37. As float32, 1e30 is inexact. */
const NO_DATA = 0.999999e30;
/** A value this many times the solution's largest is no attempt at it. */
export const OUT_OF_SCALE = 1e6;

export interface Survey extends Outline {
  /** The first position of a value that is not finite or stands for no data, or -1. */
  suspect: number;
}

export function surveyOf(field: Field, volumes: Field["data"]): Survey {
  const { mean, norm, variation, least, peak } = outlineOf(field, volumes);
  const isSound = Number.isFinite(mean) && -NO_DATA < least && peak < NO_DATA;
  return { mean, norm, variation, least, peak, suspect: isSound ? -1 : suspectIn(field.data, volumes) };
}

/** The first active position that holds the peak. */
export function peakPosition({ data }: Field, volumes: Field["data"], { peak }: Survey): number {
  let at = data.indexOf(peak);
  while (at >= 0 && !(volumes[at] > 0)) at = data.indexOf(peak, at + 1);
  return at;
}

function suspectIn(data: Field["data"], volumes: Field["data"]): number {
  const notFinite = data.findIndex((value, i) => volumes[i] > 0 && !Number.isFinite(value));
  return notFinite >= 0 ? notFinite : data.findIndex((value, i) => volumes[i] > 0 && Math.abs(value) >= NO_DATA);
}

/** What is wrong with a prediction at its suspect position. */
export function causeOf(plan: Plan, { shape, data }: Field, suspect: number): string {
  const value = data[suspect];
  const holds = `cell ${shownCell(plan, "prediction", cellOf(suspect, shape))} holds ${Number(value.toPrecision(6))}`;
  return `the prediction ${Number.isFinite(value) ? "has a no-data value" : "is not finite"}: ${holds}`;
}

/** Why the prediction cannot be judged, if it cannot. A solution that is itself huge excuses a huge value. */
export function failureOf(plan: Plan, problem: Problem, prediction: Field, { suspect }: Survey): string | undefined {
  if (suspect < 0) return undefined;
  const value = prediction.data[suspect];
  if (Number.isFinite(value)) {
    const { max } = encloseError(problem, fieldOf(0, prediction.shape), { measure: "max", tolerance: 1 });
    if (Math.abs(value) <= OUT_OF_SCALE * max.lower) return undefined;
  }
  return causeOf(plan, prediction, suspect);
}
