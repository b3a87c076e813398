import { MEASURES } from "@rb/energy-bound";
import { type Card, type CardInput, createCard, errorBoundPlugin, type QueryInput, runPlugins } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import {
  type CalibrationFile,
  calibratedBound,
  contextOf,
  OWN_RESIDUALS,
  readCalibration,
  refuseOtherContext,
} from "../calibration-file.js";
import { builtInPlugins, labelError } from "../checks/built-in.js";
import { coverageInput } from "../checks/coverage.js";
import { auditQuickly, labelAudit } from "../checks/label-audit.js";
import type { BoundsTask } from "../evaluation/bounds.js";
import { spread } from "../evaluation/spread.js";
import { readDemands } from "../limits.js";
import { type Range, readChoice, readNumber, readWhole } from "../numbers.js";
import { CHANGES_CARD, type CheckOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { ownInputs, readOwnNumbers, usesOwnNumbers } from "../own-numbers.js";
import { loadPlugins, locatePlugins, type Plugin, type PluginSource, pluginFiles } from "../plugins.js";
import { declarePredictions, type ProblemInput } from "../problem/declaration.js";
import { describeProblem } from "../problem/description.js";
import { isField } from "../problem/keys.js";
import { type QuerySet, withQueries } from "../problem/query-set.js";
import { type Input, InputFiles } from "../provenance.js";
import { writeReports } from "../reports.js";
import { exhibitsFor, hintsFor } from "../second-look.js";
import { VERSIONS } from "../versions.js";

/** A card takes about 2 kB of memory for each query. */
export const MAX_QUERIES = 1_000_000;

const DEFAULT_TOLERANCE = 0.1;

/** The options, with what they name loaded. */
interface Run {
  options: CheckOptions;
  calibration?: CalibrationFile;
  pluginSources: PluginSource[];
  plugins: Plugin[];
  inputs: Input[];
}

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

async function checkPredictions(problem: ProblemInput, run: Run): Promise<Card> {
  const { options, calibration } = run;
  const declaration = declarePredictions(problem, options);
  const labelled = declaration.keys.truth !== undefined;
  const plugins = [...builtInPlugins(labelled), ...(labelled ? [labelAudit] : []), ...run.plugins];
  const names = [...MEASURES, "peak", ...limitNames([...plugins, labelError])];
  const demands = readDemands(options, [...new Set(names)], declaration.keys.limits);
  if (!labelled && "label-error" in demands.limits) throw new BadInputError("A limit on label-error needs --truth.");

  const task: BoundsTask = {
    kind: "bounds",
    demands,
    tolerance: readNumber(options.tolerance ?? DEFAULT_TOLERANCE, "--tolerance", "0 or more", (t) => t >= 0),
    maxSteps: readWhole(options.maxSteps, "--max-steps", 0),
    continuum: readWhole(options.continuum, "--continuum"),
    flows: declaration.keys.boundary !== undefined,
    labelled,
    corrected: options.corrected !== undefined,
    errorMap: options.errorMap !== undefined,
    calibration: calibration && { path: calibration.path, record: calibration.map.toJSON() },
    plugins: run.pluginSources,
  };

  return Outputs.write(options, [...declaration.named, ...run.inputs.map(({ path }) => path)], (outputs) =>
    withQueries(declaration, options, async (set) => {
      refuseTooMany(set.range);
      const inputs = new InputFiles([...declaration.inputs, ...run.inputs]);
      if (calibration) refuseOtherContext(calibration, await contextOf(set));

      const evidence = await gatherEvidence(set, task, run, inputs, outputs);
      const judged = await judge({ ...evidence, ...demands }, plugins, options, inputs);
      const hints = await hintsFor(judged, set);
      const card: Card = { ...judged, ...(hints.length > 0 && { hints }) };
      if (options.exhibits || options.html !== undefined) card.exhibits = await exhibitsFor(card, set);
      await writeReports(card, outputs);
      return card;
    }),
  );
}

async function gatherEvidence(set: QuerySet, task: BoundsTask, run: Run, inputs: InputFiles, outputs: Outputs) {
  const { shape } = set.plan;
  const queries: QueryInput[] = Array(set.range[1] - set.range[0]);
  const correctedFile = outputs.fields("corrected", shape, queries.length);
  const errorMapFile = outputs.fields("errorMap", shape, queries.length);
  let largestOffset = 0;
  await spread(set, task, {
    ...run.options,
    chore: (stop) => inputs.hash(stop),
    accept({ query, offset, corrected, errorMap }, row) {
      queries[row] = query;
      largestOffset = Math.max(largestOffset, offset);
      if (corrected) correctedFile?.write(row, corrected.data);
      if (errorMap) errorMapFile?.write(row, errorMap.data);
    },
  });

  const errors = task.labelled ? queries.map((query) => query.labelError as number) : undefined;
  const audit = errors && (await auditQuickly(set, task.demands.limits, errors));
  const map = run.calibration?.map;
  const bounds = queries.map((query) => query.calibrated?.bound ?? Infinity);
  return {
    queries,
    problem: { ...describeProblem(set.declaration, shape), offset: largestOffset || undefined },
    tolerance: task.tolerance,
    audit,
    // Labels are of the calibration's kind when both solve the declared problem, or neither does.
    coverage:
      map &&
      coverageInput(map, bounds, { brackets: true, errors: audit?.solves === map.labelsAgree ? errors : undefined }),
    continuum: task.continuum === undefined ? undefined : { refinement: task.continuum },
  } satisfies CardInput;
}

async function checkResiduals({ options, calibration, plugins, inputs: others }: Run): Promise<Card> {
  if (!calibration) throw new BadInputError("--residuals needs --calibration FILE, which rb-validate calibrate makes.");
  refuseOtherContext(calibration, OWN_RESIDUALS);
  if ((options.measure ?? "relative-l2") !== "relative-l2") {
    throw new BadInputError("With --residuals, limits are in the unit of your own errors: leave out --measure.");
  }
  const demands = readDemands(options, ["error", "relative-l2", ...limitNames(plugins)]);
  const files = [...ownInputs(options), ...others];

  return Outputs.write(
    options,
    files.map(({ path }) => path),
    async (outputs) => {
      const inputs = new InputFiles(files);
      const { start, residuals, errors, given } = await readOwnNumbers(options);
      refuseTooMany([0, residuals.length]);
      const queries = Array.from(residuals, (residual, row) => ({
        index: start + row,
        calibrated: calibratedBound(calibration.map, residual),
        labelError: errors?.[row],
      }));
      const bounds = queries.map(({ calibrated }) => calibrated.bound);
      const coverage = coverageInput(calibration.map, bounds, { brackets: false, errors: errors && [...errors] });
      const card = await judge({ queries, coverage, problem: { given }, ...demands }, plugins, options, inputs);
      await writeReports(card, outputs);
      return card;
    },
  );
}

async function judge(evidence: CardInput, plugins: Plugin[], options: CheckOptions, inputs: InputFiles): Promise<Card> {
  const provenance = { versions: VERSIONS, options: recordedOptions(options), inputs: await inputs.records() };
  const card = createCard({ ...evidence, acceptStatistical: options.acceptStatistical === true, provenance });
  return runPlugins(card, [errorBoundPlugin, ...plugins]);
}

function limitNames(plugins: Plugin[]): string[] {
  return plugins.flatMap((plugin) => plugin.limits ?? []);
}

function refuseTooMany([start, end]: Range): void {
  if (end - start <= MAX_QUERIES) return;
  const remedy = `Check them in parts, as with --queries ${start}:${start + MAX_QUERIES}.`;
  throw new BadInputError(`A card holds at most ${MAX_QUERIES} queries, and these are ${end - start}. ${remedy}`);
}

function recordedOptions(options: CheckOptions): Record<string, unknown> {
  const recorded = Object.entries(options).filter(([name]) => CHANGES_CARD[name as keyof CheckOptions]);
  const brief = (_: string, value: unknown) => {
    if (isField(value)) return "array in memory";
    return typeof Object(value).check === "function" ? (value as Plugin).name : value;
  };
  return JSON.parse(JSON.stringify(Object.fromEntries(recorded), brief));
}
