import { join } from "node:path";
import { calibrate, coverageStudy } from "@rb/conformal";
import { gaussianRandomField } from "@rb/fv-operators";
import { saveNpz, vector } from "../numpy-files.js";
import type { Suite } from "../suite.js";
import { agreement, duration, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";

const SPLITS = 200;
/** Fewer scores give no finite 90 % bound from half of them. */
const FEWEST = 20;
const LARGEST_STUDY = 10_000;

/** Log-normal residuals, and errors that follow them loosely. */
function makeScores(count: number, seed: number): { residuals: Float64Array; errors: Float64Array } {
  const side = Math.ceil(Math.sqrt(count));
  const noise = gaussianRandomField([side, side], { seed, alpha: 0.01 }).data;
  const residuals = new Float64Array(count).map((_, i) => Math.exp(noise[i] / side));
  return { residuals, errors: residuals.map((residual, i) => residual * Math.exp(noise[(i + 1) % count] / side)) };
}

export const calibration: Suite = async ({ counts = [1e3, 1e4, 1e5, 1e6, 1e7], seed, peers, folder }) => {
  const studies: Row[] = [];
  const scaling: Row[] = [];
  for (const count of counts.map((asked) => Math.max(asked, FEWEST))) {
    const { residuals, errors } = makeScores(count, seed);
    const row: Row = { Scores: whole(count) };
    for (const mode of ["ratio", "power"] as const) {
      const { seconds } = await best(() => calibrate(residuals, errors, { alpha: 0.1, mode }));
      row[`\`${mode}\``] = duration(seconds);
      row[`A score, \`${mode}\``] = duration(seconds / count);
    }
    scaling.push(row);
    if (count > LARGEST_STUDY) continue;

    const options = { alpha: 0.1, calibrationSize: Math.floor(count / 2), splits: SPLITS, seed };
    const ours = await best(() => coverageStudy(residuals, errors, options));
    const path = await saveNpz(join(folder, "scores.npz"), {
      residuals: [vector(residuals)],
      errors: [vector(errors)],
    });
    const { coverage } = peers.onFile(path, ["coverage"]);
    // The two draw other splits, so their means agree only within sampling error.
    const margin = 6 * ours.result.std * Math.sqrt(2 / SPLITS);
    studies.push({
      Scores: whole(count),
      Ours: duration(ours.seconds),
      NumPy: duration(coverage?.seconds),
      "Speed-up (target 2x)": ratio(coverage?.seconds, ours.seconds, { atLeast: 2 }),
      Means: agreement(coverage && [Math.abs(Number(coverage.values[0]) - ours.result.mean) <= margin]),
    });
  }
  return [
    { title: "Coverage study", note: `\`coverageStudy\` over ${SPLITS} even splits.`, rows: studies },
    { title: "Calibration", note: "`calibrate` in each mode. The time for a score should not grow.", rows: scaling },
  ].filter(({ rows }) => rows.length > 0);
};
