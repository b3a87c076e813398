// The brackets of a predicted rollout, up to the frame at which it diverges.
import type { RolloutEnclosure, RolloutOptions } from "@rb/energy-bound";
import type { Field } from "@rb/network";
import type { FrameInput, QueryInput } from "@rb/trust-check";
import type { Query } from "../queries/queries.js";
import { causeOf, OUT_OF_SCALE, peakPosition, type Survey, surveyOf } from "../tasks/survey.js";
import type { Trajectory } from "./trajectory.js";

/** `peakAt` is there if the peak was asked for. */
type FrameSurvey = Survey & { peakAt?: number };

export interface Predicted extends RolloutEnclosure {
  /** What each frame says of itself. */
  surveys: FrameSurvey[];
  /** Why the frames end early, if they do. */
  failed?: string;
}

/** Why the rollout has no start, if that is the prediction's own first frame. */
export function failureAtStart({ plan, initial, volumes }: Trajectory): string | undefined {
  const suspect = plan.template.initial === "first-frame" ? surveyOf(initial, volumes).suspect : -1;
  return suspect < 0 ? undefined : `in frame 0, ${causeOf(plan, initial, suspect)}`;
}

export async function enclosePrediction(trajectory: Trajectory, asked: RolloutOptions): Promise<Predicted> {
  const failed = failureAtStart(trajectory);
  if (failed) return { frames: [], surveys: [], converged: false, steps: 0, growth: 1, failed };
  const options = { ...asked, outputs: trajectory.first.outputs };
  const surveys: FrameSurvey[] = [];
  const causes: string[] = [];
  const pick = (frame: Query, n: number): Field => {
    const prediction = frame.prediction as Field;
    surveys[n] ??= surveyOf(prediction, trajectory.volumes);
    if (asked.peak) surveys[n].peakAt ??= peakPosition(prediction, trajectory.volumes, surveys[n]);
    if (surveys[n].suspect >= 0) causes[n] = causeOf(trajectory.plan, prediction, surveys[n].suspect);
    return prediction;
  };
  let enclosure = await trajectory.enclose(pick, options);
  // A solution that is itself huge excuses a huge value.
  const noData = enclosure.frames.findIndex(({ estimate }, n) => causes[n] && estimate > OUT_OF_SCALE);
  const end = noData >= 0 ? noData : enclosure.divergedAt;
  if (noData === 0) enclosure = { ...enclosure, frames: [] };
  else if (noData > 0) enclosure = await trajectory.enclose(pick, options, noData);
  const stored = trajectory.plan.framed.prediction.frames - trajectory.length;
  return { ...enclosure, surveys, failed: end === undefined ? undefined : `in frame ${end + stored}, ${causes[end]}` };
}

/** As they go on a card. */
export function cardFrames({ frames, surveys }: Predicted): FrameInput[] {
  return frames.map(({ time, l2, relativeL2, max, mean, peak, outputs }, n) => ({
    time,
    l2,
    relativeL2,
    max,
    mean: { lower: mean.lower, upper: mean.upper, predicted: surveys[n].mean },
    peak: { lower: peak.lower, upper: peak.upper, predicted: surveys[n].peak },
    outputs,
  }));
}

/** Ends the trust in a rollout before the first frame that is not proven within one more limit. -1 stands for none. */
export function trustBefore(judged: QueryInput, frames: readonly { time: number }[], unproven: number): void {
  const until = frames[(unproven < 0 ? frames.length : unproven) - 1]?.time ?? 0;
  judged.trustedUntil = Math.min(until, judged.trustedUntil ?? until);
}
