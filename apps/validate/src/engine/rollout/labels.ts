import type { Brackets, Measure } from "@rb/energy-bound";
import { type Errors, errorAgainst, type Field } from "@rb/network";
import { type FrameInput, type QueryInput, quantityOf } from "@rb/trust-check";
import type { Query } from "../queries/queries.js";
import type { Score } from "../tasks/scores.js";
import { surveyOf } from "../tasks/survey.js";
import { breachOf } from "../verdict/label-checks.js";
import { trustBefore } from "./prediction.js";
import type { Trajectory } from "./trajectory.js";

/** Labels within this share of the prediction's error, or of a relative error of 1 %, count as exact. */
const NEGLIGIBLE = 1e-3;
const ORDINARY_ERROR = 0.01;

const predictionOf = (frame: Query) => frame.prediction as Field;
const truthOf = (frame: Query) => frame.truth as Field;

function largestOf<T>(items: T[], pick: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, pick(item)), 0);
}

/**
 * The score that a calibration maps to a bound: the relative error against the field that the prediction's residuals
 * drive it to. It is found with fixed options, so that it depends on nothing but the query.
 */
export async function residualOf(trajectory: Trajectory): Promise<Score["residual"]> {
  const { frames, divergedAt } = await trajectory.enclose(predictionOf, {});
  const value = divergedAt === undefined ? largestOf(frames, ({ estimate }) => estimate) : Infinity;
  return { name: "rollout-estimate", value };
}

async function errorsOf(trajectory: Trajectory, pick = predictionOf, count?: number): Promise<Errors[]> {
  const errors: Errors[] = [];
  for await (const [frame] of trajectory.frames(count))
    errors.push(errorAgainst(trajectory.problem, pick(frame), truthOf(frame)));
  return errors;
}

/** Of the labels from the solution, in their worst frame. One that is negligible gets only an upper bound. */
async function distanceOf(trajectory: Trajectory, measure: Measure, errors: Errors[]) {
  const key = quantityOf(measure) as keyof Errors & Exclude<keyof Brackets, "energy">;
  const relative = largestOf(errors, ({ relativeL2 }) => relativeL2);
  const negligible =
    NEGLIGIBLE * largestOf(errors, (error) => error[key]) * Math.min(ORDINARY_ERROR / relative, 1) || 0;
  const enclose = async (options: Parameters<Trajectory["enclose"]>[1]) => {
    const { frames } = await trajectory.enclose(truthOf, { measure, ...options });
    return {
      lower: largestOf(frames, (frame) => frame[key].lower),
      upper: largestOf(frames, (frame) => frame[key].upper),
    };
  };
  const quick = negligible > 0 && (await enclose({ tolerance: Infinity, limits: { [measure]: negligible } }));
  return quick && quick.upper <= negligible ? { lower: quick.upper, upper: quick.upper } : enclose({});
}

export async function score(trajectory: Trajectory): Promise<Score> {
  const errors = await errorsOf(trajectory);
  const { upper } = await distanceOf(trajectory, "relative-l2", errors);
  const error = largestOf(errors, ({ relativeL2 }) => relativeL2);
  return { residual: await residualOf(trajectory), error, labelDistance: upper };
}

export async function labelDistance(trajectory: Trajectory, measure: Measure): Promise<number> {
  const sound = (frame: Query) =>
    surveyOf(predictionOf(frame), trajectory.volumes).suspect < 0 ? predictionOf(frame) : truthOf(frame);
  return (await distanceOf(trajectory, measure, await errorsOf(trajectory, sound))).lower;
}

/** Adds the largest error against the labels to a rollout, and any limit that only the labels break. */
export async function compareWithLabels(
  trajectory: Trajectory,
  frames: FrameInput[],
  limits: Record<string, number>,
  judged: QueryInput,
): Promise<void> {
  const errors = await errorsOf(trajectory, predictionOf, frames.length);
  if ("label-error" in limits) {
    const over = errors.findIndex(({ relativeL2 }) => !(relativeL2 <= limits["label-error"]));
    trustBefore(judged, frames, over);
  }
  if (judged.failed) return;
  judged.labelError = largestOf(errors, ({ relativeL2 }) => relativeL2);
  if (judged.trustedUntil !== frames.at(-1)?.time) return;
  const byLabel: Record<string, unknown>[] = errors.map((error) => ({ ...error }));
  for await (const [frame, n] of trajectory.frames("peak" in limits ? trajectory.length : 0)) {
    byLabel[n].peak = surveyOf(truthOf(frame), trajectory.volumes).peak;
  }
  const { outputs } = trajectory.first;
  if (outputs && Object.keys(limits).some((name) => name.includes("."))) {
    const read = await trajectory.enclose(truthOf, { outputs, tolerance: Infinity, maxSteps: 0 });
    for (const [n, frame] of read.frames.entries()) {
      const values = Object.entries(frame.outputs ?? {}).map(([name, { predicted }]) => [name, predicted]);
      byLabel[n].outputs = Object.fromEntries(values);
    }
  }
  if (frames.some((frame, n) => breachOf(frame, byLabel[n], limits))) judged.labelBreach = 1;
}
