import type { Calibration } from "@rb/conformal";
import { BadInputError } from "../bad-input.js";
import { modelHash } from "../calibration-file.js";
import {
  calibrateQueries,
  calibrateResiduals,
  describeCalibration,
  readCalibrationOptions,
} from "../engine/calibrate.js";
import { describeOpening, describeProblem } from "../engine/queries/description.js";
import { type Misfit, misfitOf } from "../engine/verdict/misfit.js";
import { withEvaluation } from "../evaluation/with-evaluation.js";
import type { CalibrateOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { ownInputs, readOwnNumbers, usesOwnNumbers } from "../own-numbers.js";
import { type Declaration, declarePredictions } from "../problem/declaration.js";
import type { ProblemInput } from "../problem/statement.js";
import { pathsIn } from "../provenance.js";
import { type Run, startRun } from "../run.js";

export const CALIBRATE_OPTIONS = ["alpha", "delta", "mode", "out"];

type Settings = ReturnType<typeof readCalibrationOptions>;

interface Learnt {
  map: Calibration;
  /** What was read. */
  opening: string[];
  /** Of labels that do not solve the declared problem. */
  misfit?: Misfit;
}

/** Learns the map from residual to error, from labelled queries. */
export async function calibrate(problem?: ProblemInput, options: CalibrateOptions = {}): Promise<Calibration> {
  return (await learn(problem, options)).map;
}

/** The same, but returns the lines that the command prints. */
export async function calibrateCommand(
  problem: ProblemInput,
  { quiet: _, ...options }: CalibrateOptions & { quiet?: boolean },
): Promise<string[]> {
  const { map, opening, misfit } = await learn(problem, options);
  return [...opening, "", ...describeCalibration(map, misfit)];
}

async function learn(problem: ProblemInput, given: CalibrateOptions): Promise<Learnt> {
  const run = startRun(problem, given, CALIBRATE_OPTIONS);
  const { statement, options, inputs } = run;
  const settings = readCalibrationOptions(options);
  const declaration = usesOwnNumbers(statement, options) ? undefined : await declarePredictions(statement, options);
  const read = declaration?.inputs ?? ownInputs(options);
  inputs.add(read);

  return Outputs.write(options, declaration?.named ?? pathsIn(read), async (outputs) => {
    const learnt = await (declaration ? onLabels(declaration, options, settings) : onErrors(run, settings));
    inputs.requireUnchanged();
    await outputs.text("out", () => `${JSON.stringify(learnt.map, null, 2)}\n`);
    return learnt;
  });
}

async function onErrors({ options, statement }: Run<CalibrateOptions>, settings: Settings): Promise<Learnt> {
  const { residuals, errors } = await readOwnNumbers(options);
  if (!errors) throw new BadInputError("calibrate needs --errors beside --residuals.");
  const surrogate = statement.layers.findLast(({ keys }) => keys.surrogate)?.keys.surrogate;
  const map = calibrateResiduals(residuals, errors, settings, surrogate);
  return { map, opening: [`${residuals.length} residuals and their errors`] };
}

function onLabels(declaration: Declaration, options: CalibrateOptions, settings: Settings): Promise<Learnt> {
  if (declaration.keys.truth === undefined) throw new BadInputError("calibrate needs labels: give --truth FILE:KEY.");
  return withEvaluation(declaration, options, async (set, evaluate) => {
    const map = await calibrateQueries(set, evaluate, settings, await modelHash(declaration));
    const misfit = map.labelsAgree ? undefined : await misfitOf(set);
    return { map, misfit, opening: describeOpening(describeProblem(set), set.range[1] - set.range[0]) };
  });
}
