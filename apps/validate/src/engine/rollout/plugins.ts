import type { Field } from "@rb/network";
import { type Bracket, measureSample, type QueryInput, quantityOf, statusOf } from "@rb/trust-check";
import type { Setting } from "../tasks/bounds.js";
import { type Predicted, trustBefore } from "./prediction.js";
import type { Trajectory } from "./trajectory.js";

/**
 * A plug-in measures each frame, and its limits end the trust as ours do. The rollout's bracket holds those of all
 * the frames, so a rollout that diverged has none.
 */
export async function measureFrames(
  trajectory: Trajectory,
  { frames }: Predicted,
  { plugins, task }: Setting,
  judged: QueryInput,
): Promise<void> {
  const { limits } = task.demands;
  const limited = plugins.flatMap(({ name: plugin, limits: names = [] }) =>
    names.filter((name) => name in limits).map((name) => ({ plugin, name })),
  );
  const hulls = new Map<string, { lower: number; upper: number }>();
  for await (const [frame, n] of trajectory.frames(frames.length)) {
    const { l2, relativeL2, max, mean, peak } = frames[n];
    const { index, prediction, truth } = frame;
    const measured = { ...judged };
    for (const plugin of plugins) {
      const brackets = structuredClone({ energy: { lower: 0, upper: Infinity }, l2, relativeL2, max, mean, peak });
      const problem = trajectory.problemAt(frame);
      measureSample(plugin, { index, problem, prediction: prediction as Field, truth, brackets }, measured);
    }
    const added = new Map(Object.entries(measured).filter(([name]) => !(name in judged) && name !== "failures"));
    for (const [name, { lower, upper }] of added as Map<string, Bracket>) {
      const hull = hulls.get(name) ?? { lower: Infinity, upper: -Infinity };
      hulls.set(name, {
        lower: Math.min(hull.lower, lower ?? -Infinity),
        upper: Math.max(hull.upper, upper ?? Infinity),
      });
    }
    if (measured.failures) judged.failures = measured.failures;
    for (const { plugin, name } of limited) {
      const bracket = (added.get(quantityOf(name)) ?? added.get(name)) as Bracket | undefined;
      const hasFailed = measured.failures?.[plugin] !== undefined;
      if (hasFailed || (bracket && statusOf(bracket, limits[name]) !== "supports")) trustBefore(judged, frames, n);
      else if (bracket) trustBefore(judged, frames, -1);
    }
  }
  if (!judged.failed) Object.assign(judged, Object.fromEntries(hulls));
}
