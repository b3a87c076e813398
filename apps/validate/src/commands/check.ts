import type { Card } from "@rb/trust-check";
import { readCalibration } from "../calibration-file.js";
import type { Run } from "../check/judge.js";
import { checkPredictions } from "../check/predictions.js";
import { checkResiduals } from "../check/residuals.js";
import { readChoice } from "../numbers.js";
import { CHANGES_CARD, type CheckOptions } from "../options.js";
import { usesOwnNumbers } from "../own-numbers.js";
import { loadPlugins, locatePlugins, pluginFiles } from "../plugins.js";
import type { ProblemInput } from "../problem/declaration.js";

/** Bounds each prediction's error and returns the trust card. This is the command `check`. */
export async function validate(problem?: ProblemInput, options: CheckOptions = {}): Promise<Card> {
  for (const name of Object.keys(options)) readChoice(name, "options", Object.keys(CHANGES_CARD));
  const pluginSources = await locatePlugins(options.plugin);
  const run: Run = {
    options,
    pluginSources,
    plugins: await loadPlugins(pluginSources),
    inputs: pluginFiles(pluginSources),
  };
  if (options.calibration !== undefined) {
    run.calibration = readCalibration(options.calibration);
    run.inputs.push({ role: "calibration", path: options.calibration });
  }
  return usesOwnNumbers(problem, options) ? checkResiduals(run) : checkPredictions(problem, run);
}
