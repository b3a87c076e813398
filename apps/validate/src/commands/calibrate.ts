import { type Calibration, calibrate, minimumSize, type CalibrateOptions as Settings } from "@rb/conformal";
import { BadInputError } from "../bad-input.js";
import { contextOf, OWN_RESIDUALS } from "../calibration-file.js";
import { spread } from "../evaluation/spread.js";
import { readChoice, readNumber } from "../numbers.js";
import type { CalibrateOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { ownInputs, readOwnNumbers, usesOwnNumbers } from "../own-numbers.js";
import { type Declaration, declarePredictions, type ProblemInput } from "../problem/declaration.js";
import { describeOpening } from "../problem/description.js";
import { withQueries } from "../problem/query-set.js";
import { percent } from "../wording.js";

interface Learnt {
  map: Calibration;
  opening: string[];
}

/** Learns the map from residual to error, writes it, and returns the lines that describe it. */
export async function calibrateCommand(problem: ProblemInput, options: CalibrateOptions): Promise<string[]> {
  const chance = (value: number | string, flag: string) =>
    readNumber(value, flag, "between 0 and 1, such as 0.1 or 10%", (x) => x > 0 && x < 1);
  const settings: Settings = {
    alpha: chance(options.alpha ?? 0.1, "--alpha"),
    delta: options.delta === undefined ? undefined : chance(options.delta, "--delta"),
    mode: readChoice(options.mode ?? "ratio", "--mode", ["ratio", "power"]),
  };
  const declaration = usesOwnNumbers(problem, options) ? undefined : declarePredictions(problem, options);
  const inputs = declaration?.named ?? ownInputs(options).map(({ path }) => path);

  return Outputs.write(options, inputs, async (outputs) => {
    const { map, opening } = await (declaration
      ? onLabels(declaration, options, settings)
      : onErrors(options, settings));
    await outputs.text("out", () => `${JSON.stringify(map, null, 2)}\n`);
    return [...opening, "", ...describe(map)];
  });
}

async function onErrors(options: CalibrateOptions, settings: Settings): Promise<Learnt> {
  const { residuals, errors } = await readOwnNumbers(options);
  if (!errors) throw new BadInputError("calibrate needs --errors beside --residuals.");
  const map = calibrate(residuals, errors, { ...settings, context: OWN_RESIDUALS });
  return { map, opening: [`${residuals.length} residuals and their errors`] };
}

function onLabels(declaration: Declaration, options: CalibrateOptions, settings: Settings): Promise<Learnt> {
  if (declaration.keys.truth === undefined) throw new BadInputError("calibrate needs labels: give --truth FILE:KEY.");
  return withQueries(declaration, options, async (set) => {
    const count = set.range[1] - set.range[0];
    const [residuals, errors] = [new Float64Array(count), new Float64Array(count)];
    let labelDistance = 0;
    let residual = "";
    await spread(
      set,
      { kind: "scores" },
      {
        ...options,
        accept(score, row) {
          residuals[row] = score.residual.value;
          errors[row] = score.error;
          if (row === 0) residual = score.residual.name;
          labelDistance = Math.max(labelDistance, score.labelDistance);
        },
      },
    );
    const context = { ...(await contextOf(set)), residual };
    const map = calibrate(residuals, errors, { ...settings, context, labelDistance });
    return { map, opening: describeOpening(declaration, set.plan.shape, count) };
  });
}

function describe(map: Calibration): string[] {
  const lines: string[] = [];
  if (map.rank > map.size) {
    const needed = minimumSize(map.alpha, map.delta) * (map.mode === "power" ? 2 : 1);
    lines.push(`TOO FEW QUERIES: every bound is infinite. A ${percent(map.target)} bound needs at least ${needed}.`);
  } else {
    const residual = map.mode === "power" ? `residual^${map.exponent.toPrecision(3)}` : "residual";
    lines.push(
      `error <= ${map.quantile.toPrecision(4)} x ${residual}, for ${percent(map.target)} of queries like these.`,
    );
    if (map.delta) lines.push(`The chance that this calibration covers fewer is at most ${percent(map.delta)}.`);
  }
  if (!map.labelsAgree) {
    lines.push(
      "The labels do not solve the declared problem as closely as these errors call for: " +
        `they lie up to ${percent(map.labelDistance ?? 0)} from its solution.`,
      "Coverage can then be tested only with labels. Run rb-validate audit to learn which problem they solve.",
    );
  }
  return lines;
}
