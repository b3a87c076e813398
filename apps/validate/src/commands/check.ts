import type { Card, CardInput, Provenance } from "@rb/trust-check";
import { modelHash, readCalibration } from "../calibration-file.js";
import { contextOf, type NamedCalibration, refuseOtherContext } from "../engine/calibration/context.js";
import { gatherEvidence, readRequest, withAsides } from "../engine/check.js";
import type { Queries } from "../engine/queries/queries.js";
import { readResidualRequest } from "../engine/residuals.js";
import { type Result, resultOf } from "../engine/result.js";
import { judge } from "../engine/verdict/judge.js";
import { exhibitsFor } from "../engine/verdict/second-look.js";
import { withEvaluation } from "../evaluation/with-evaluation.js";
import { openFieldOutputs } from "../fields/outputs.js";
import { hintsFor } from "../hints.js";
import { CHANGES_CARD, type CheckOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { ownInputs, readOwnNumbers, usesOwnNumbers } from "../own-numbers.js";
import { loadPlugins, locatePlugins, type PluginSource, pluginFiles } from "../plugins.js";
import { declarePredictions } from "../problem/declaration.js";
import { checkKeys } from "../problem/file.js";
import { recorded } from "../problem/in-memory.js";
import { pathFrom } from "../problem/paths.js";
import type { Opening } from "../problem/query-set.js";
import type { ProblemInput } from "../problem/statement.js";
import { pathsIn } from "../provenance.js";
import { REPORTS } from "../report-formats.js";
import { writeReports } from "../reports.js";
import { type Run, startRun } from "../run.js";
import { VERSIONS } from "../versions.js";

export const CHECK_OPTIONS = Object.keys(CHANGES_CARD);

export interface CheckRun extends Run<CheckOptions>, Pick<Opening, "shared"> {
  /** Only the card is wanted, and none of the arrays that a result offers beside it. */
  forCard?: boolean;
  /** Unless a report is written, only the short summary of the card will be read. */
  summaryOnly?: boolean;
}

/** What the options name, loaded. */
interface Loaded {
  calibration?: NamedCalibration;
  pluginSources: PluginSource[];
  plugins: Awaited<ReturnType<typeof loadPlugins>>;
  /** Their files. */
  paths: string[];
  provenance(): Promise<Omit<Provenance, "createdAt">>;
}

/** Bounds each prediction's error, and decides. The card is made when the result is asked for it. */
export async function check(problem?: ProblemInput, options: CheckOptions = {}): Promise<Result> {
  return runCheck(startRun(problem, options, CHECK_OPTIONS));
}

/** The card of the command `check`. Its queries are a view on columns, which takes little memory. */
export async function checkCommand(
  problem?: ProblemInput,
  options: CheckOptions = {},
  summaryOnly = false,
): Promise<Card> {
  return (await runCheck({ ...startRun(problem, options, CHECK_OPTIONS), forCard: true, summaryOnly })).card();
}

/** Bounds each prediction's error and returns the trust card, as plain data. */
export async function validate(problem?: ProblemInput, options: CheckOptions = {}): Promise<Card> {
  const card = await checkCommand(problem, options);
  return { ...card, queries: [...card.queries] };
}

export async function runCheck(given: CheckRun): Promise<Result> {
  const { limits } = checkKeys({ limits: given.options.limits });
  const run = { ...given, options: { ...given.options, limits } };
  const loaded = await load(given);
  return usesOwnNumbers(run.statement, run.options) ? checkResiduals(run, loaded) : checkPredictions(run, loaded);
}

async function load({ options, inputs, statement }: CheckRun): Promise<Loaded> {
  const stated = recorded(
    Object.fromEntries(Object.entries(options).filter(([name]) => CHANGES_CARD[name as keyof CheckOptions])),
  );
  const pluginSources = await locatePlugins(options.plugin, options.base);
  const given =
    typeof options.calibration === "string" ? pathFrom(options.base, options.calibration) : options.calibration;
  const files = [
    ...pluginFiles(pluginSources),
    ...(typeof given === "string" ? [{ role: "calibration", path: given }] : []),
  ];
  inputs.add(files);
  return {
    pluginSources,
    plugins: await loadPlugins(pluginSources),
    calibration: given === undefined ? undefined : readCalibration(given),
    paths: pathsIn(files),
    async provenance() {
      const records = await inputs.records();
      const { keys } = statement.layers[0];
      const isInFile = records.some(({ role }) => role?.split(", ").includes("problem"));
      const problem = isInFile || Object.keys(keys).length === 0 ? undefined : recorded(keys);
      return { versions: VERSIONS, options: stated, problem, inputs: records };
    },
  };
}

async function checkResiduals({ options, inputs, statement }: CheckRun, loaded: Loaded): Promise<Result> {
  const { title, surrogate } = Object.assign({}, ...statement.layers.map(({ keys }) => keys));
  const evidenceOf = readResidualRequest({ ...options, surrogate }, loaded.calibration, loaded.plugins);
  const own = ownInputs(options);
  inputs.add(own);
  return Outputs.write(options, [...pathsIn(own), ...loaded.paths], async (outputs) => {
    const { input, tables } = evidenceOf(await readOwnNumbers(options));
    const card = await judge({ ...input, title, provenance: await loaded.provenance() }, loaded.plugins);
    await writeReports(card, outputs);
    return resultOf(card, tables, async () => card);
  });
}

async function checkPredictions(run: CheckRun, loaded: Loaded): Promise<Result> {
  const { options, inputs, statement, shared } = run;
  const { calibration, plugins, pluginSources } = loaded;
  const declaration = await declarePredictions(statement, options);
  const named = [...declaration.named, ...loaded.paths];
  const wantsExhibits = options.exhibits === true || options.html !== undefined;
  const hasReports = REPORTS.some((name) => options[name] !== undefined);
  // Files may change once we return. Arrays are ours, so the card on those can wait until it is asked for.
  const canWait = !run.forCard && !hasReports && named.length === 0 && plugins.length === 0;
  const isUnseen = run.summaryOnly && !hasReports && plugins.length === 0;
  const request = readRequest(declaration.keys, options, {
    part: (canWait || isUnseen) && !declaration.keys.time ? "essentials" : "all",
    spare: !run.forCard,
    corrected: Boolean(options.corrected),
    errorMap: Boolean(options.errorMap),
    calibration,
    plugins,
  });
  inputs.add(declaration.inputs);
  const opening = { ...options, shared, plugins: pluginSources, chore: (stop: AbortSignal) => inputs.hash(stop) };

  const decide = async (input: CardInput, queries: Queries): Promise<Card> => {
    const card = await judge({ ...input, provenance: await loaded.provenance() }, plugins);
    const hints = await hintsFor(card, queries);
    return hints ? { ...card, hints } : card;
  };
  const illustrate = async (card: Card, queries: Queries) => ({ ...card, exhibits: await exhibitsFor(card, queries) });

  const { evidence, first, arrays } = await Outputs.write(options, named, (outputs) =>
    withEvaluation(declaration, opening, async (queries, evaluate) => {
      if (calibration) refuseOtherContext(calibration, contextOf(queries, "using", await modelHash(declaration)));
      const { sink, streams, arrays, finish } = await openFieldOutputs(queries, options, outputs);
      const evidence = await gatherEvidence(
        queries,
        (task, accept) => evaluate({ ...task, streams }, accept),
        request,
        sink,
      );
      await finish();
      if (canWait) return { evidence, arrays, first: await judge(evidence.input, []) };
      inputs.requireKnown(pathsIn((await declarePredictions(statement, options)).inputs));
      const plain = await decide(evidence.input, queries);
      const first = wantsExhibits ? await illustrate(plain, queries) : plain;
      inputs.requireUnchanged();
      await writeReports(first, outputs);
      return { evidence, arrays, first };
    }),
  );

  let card = canWait ? undefined : first;
  const cardOf: Result["card"] = async ({ exhibits = wantsExhibits } = {}) => {
    if (!card || (exhibits && !card.exhibits)) {
      inputs.requireUnchanged();
      card = await withEvaluation(
        declaration,
        { ...opening, signal: undefined, onProgress: undefined },
        async (queries, evaluate) => {
          const plain = card ?? (await decide(await withAsides(evidence, evaluate, request), queries));
          return exhibits ? illustrate(plain, queries) : plain;
        },
      );
    }
    const { exhibits: _, ...plain } = card;
    return exhibits ? card : plain;
  };
  return { ...resultOf(first, evidence.tables, cardOf), ...arrays };
}
