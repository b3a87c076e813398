import { MEASURES } from "@rb/energy-bound";
import type { Card, CardInput, QueryInput } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import { contextOf, refuseOtherContext } from "../calibration-file.js";
import type { BoundsTask } from "../evaluation/bounds.js";
import { spread } from "../evaluation/spread.js";
import { readDemands } from "../limits.js";
import { readNumber, readWhole } from "../numbers.js";
import { Outputs } from "../outputs.js";
import { declarePredictions, type ProblemInput } from "../problem/declaration.js";
import { describeProblem } from "../problem/description.js";
import { mayHaveOffset } from "../problem/keys.js";
import { type QuerySet, withQueries } from "../problem/query-set.js";
import { InputFiles } from "../provenance.js";
import { writeReports } from "../reports.js";
import { builtInPlugins, labelError } from "./built-in.js";
import { coverageInput } from "./coverage.js";
import { judge, limitNames, type Run, refuseTooMany } from "./judge.js";
import { auditQuickly, labelErrorOf } from "./label-audit.js";
import { exhibitsFor, hintsFor } from "./second-look.js";

const DEFAULT_TOLERANCE = 0.1;

/** Checks predictions against a declared problem, with guaranteed brackets. */
export async function checkPredictions(problem: ProblemInput, run: Run): Promise<Card> {
  const { options, calibration } = run;
  const declaration = declarePredictions(problem, options);
  const labelled = declaration.keys.truth !== undefined;
  const plugins = [...builtInPlugins(labelled), ...run.plugins];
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
    mayHaveOffset: mayHaveOffset(declaration.keys),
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

  const errors = task.labelled ? queries.map(labelErrorOf) : undefined;
  const audit = task.labelled ? await auditQuickly(set, task.demands.limits, queries) : undefined;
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
