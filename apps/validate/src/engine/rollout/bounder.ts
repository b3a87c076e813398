import { type QueryInput, rolloutOf } from "@rb/trust-check";
import { BadInputError } from "../../bad-input.js";
import { calibrator } from "../calibration/context.js";
import { fieldOf } from "../queries/fields.js";
import type { Bounder, Outcome, Setting } from "../tasks/bounds.js";
import { goalOf } from "../tasks/goal.js";
import { isFlatEnough, mayBeFlat, offsetOf, refuseOffset } from "../verdict/flattery.js";
import { Corrections } from "./corrections.js";
import { compareWithLabels, residualOf } from "./labels.js";
import { measureFrames } from "./plugins.js";
import { cardFrames, enclosePrediction, failureAtStart, type Predicted } from "./prediction.js";
import { Trajectory } from "./trajectory.js";

const STEADY_ONLY = ["energy", "flow-balance", "maximum-principle"];

export function bounder(setting: Setting): Bounder {
  const { task, plan, domain, plugins } = setting;
  const { demands, tolerance, maxSteps, pointwise } = task;
  const steady = STEADY_ONLY.find((name) => name === demands.measure || name in demands.limits);
  if (steady) throw new BadInputError(`${steady} is for steady problems. For a rollout, use relative-l2, l2 or max.`);
  if (task.continuum) throw new BadInputError("--continuum is for steady problems, and this one has time.");
  const calibration = task.calibration && calibrator(task.calibration);
  const goal = goalOf(plan, demands.measure, demands.limits);

  return async (query) => {
    const { index } = query;
    const trajectory = await Trajectory.of(query, plan);
    const offset = task.mayHaveOffset ? await largestOffset(trajectory) : 0;
    if (demands.unnamedLimit) refuseOffset(offset);
    const residual = calibration && !failureAtStart(trajectory) ? await residualOf(trajectory) : undefined;
    const calibrated = residual && calibration?.bound(residual);
    const corrections = task.corrected || task.errorMap ? new Corrections(setting, trajectory) : undefined;
    const found = await enclosePrediction(trajectory, {
      ...goal,
      limits: calibrated ? calibration?.deciding(calibrated.residual, goal.limits) : goal.limits,
      tolerance,
      maxSteps,
      peak: pointwise,
      eachFrame: task.frames || corrections !== undefined,
      correction: corrections?.take,
    });

    const { failed, converged, steps, growth, surveys } = found;
    const frames = cardFrames(found);
    const { max, peak, ...overFrames } = rolloutOf(frames, demands.limits, failed);
    const judged: QueryInput = { index, ...overFrames, converged, steps, calibrated: failed ? undefined : calibrated };
    if (growth > 1.001) judged.growth = growth;
    if (task.frames) judged.frames = frames;
    if (pointwise && frames.length > 0) {
      const n = frames.reduce((hottest, _, n) => (surveys[n].peak > surveys[hottest].peak ? n : hottest), 0);
      const place = domain.locate(trajectory.problem, trajectory.first.spec, surveys[n].peakAt as number);
      Object.assign(judged, {
        max,
        peak,
        peakAt: { ...place, time: frames[n].time },
      });
    }
    const outcome: Outcome = { query: judged, spare: task.spare ? { max, peak } : undefined, offset };
    corrections?.finish(frames.length, outcome);
    if (!failed) {
      judged.mean = frames[frames.length - 1].mean;
      if (demands.unnamedLimit) outcome.flat = await flatWouldPass(trajectory, found, goal.limits["relative-l2"]);
    }
    if (task.labelled) await compareWithLabels(trajectory, frames, demands.limits, judged);
    if (plugins.length > 0) await measureFrames(trajectory, found, setting, judged);
    return outcome;
  };
}

async function largestOffset(trajectory: Trajectory): Promise<number> {
  let offset = offsetOf(trajectory.problem);
  for await (const [frame] of trajectory.frames(trajectory.loadsVary ? trajectory.length : 0)) {
    offset = Math.max(offset, offsetOf(trajectory.problemAt(frame)));
  }
  return offset;
}

/** Whether a rollout of flat fields, each at its best level, would meet the relative limit. */
async function flatWouldPass(trajectory: Trajectory, { frames, surveys }: Predicted, limit: number): Promise<boolean> {
  if (!frames.every(({ l2 }, n) => mayBeFlat(limit, surveys[n], l2))) return false;
  const levels = frames.map(({ mean }) => (mean.lower + mean.upper) / 2);
  if (!levels.every(Number.isFinite)) return false;
  const flat = await trajectory.enclose((_, n) => fieldOf(levels[n], trajectory.plan.shape), {
    limits: { "relative-l2": limit },
  });
  const error = flat.frames.reduce((most, { relativeL2 }) => Math.max(most, relativeL2.upper), 0);
  return isFlatEnough(limit, levels[0], error);
}
