import {
  auditLabels,
  auditOfMisfit,
  auditProblems,
  createProblem,
  errorAgainst,
  type LabelledSample,
  labelMisfit,
  misfitCount,
  solve,
  type Written,
} from "@rb/fv-operators";
import { cellCount, type Field } from "@rb/network";
import { type Audit, type AuditDocument, describeAudit } from "../audit-document.js";
import { BadInputError, isBadInput, messageOf } from "../bad-input.js";
import { located, solving } from "../engine/queries/blame.js";
import { describeProblem } from "../engine/queries/description.js";
import { fieldOf } from "../engine/queries/fields.js";
import type { Queries, Query } from "../engine/queries/queries.js";
import { misfitOf } from "../engine/verdict/misfit.js";
import { withEvaluation } from "../evaluation/with-evaluation.js";
import { type Numeric, type Range, readWhole } from "../numbers.js";
import type { ProblemOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { type Declaration, declareProblem } from "../problem/declaration.js";
import { type QuerySet, withQueries } from "../problem/query-set.js";
import type { ProblemInput, Statement } from "../problem/statement.js";
import { startRun } from "../run.js";

/** The audit fits a few samples, but looks through all that it is given for impossible values. */
const DEFAULT_CELLS = 4e6;

export const AUDIT_OPTIONS = ["samples", "out"];

export interface AuditOptions extends ProblemOptions {
  samples?: Numeric;
  out?: string;
}

/** Says which discrete problem the labels solve. */
export async function audit(problem?: ProblemInput, given: AuditOptions = {}): Promise<AuditDocument> {
  const { statement, options, inputs } = startRun(problem, given, AUDIT_OPTIONS);
  const declaration = await declareLabels(statement);
  if (declaration.keys.truth === undefined) throw new BadInputError("audit needs labels: give --truth FILE:KEY.");
  const count = readWhole(options.samples, "--samples");
  inputs.add(declaration.inputs);

  // The audit finds the two levels that a boolean k stands for.
  const isSearched = declaration.domain.name === "grid" && !declaration.keys.time;
  const opening = { queries: options.queries, boolean: isSearched ? ["k"] : [] };
  return Outputs.write(options, declaration.named, async (outputs) => {
    const auditAndWrite = async <T extends Queries>(set: T, find: (set: T) => Promise<Audit>) => {
      const [start, end] = set.range;
      const most = count ?? Math.ceil(DEFAULT_CELLS / Math.max(cellCount(set.plan.shape), 1000));
      const range: Range = [start, Math.min(end, start + most)];
      const found = await find({ ...set, range });
      inputs.requireUnchanged();
      const queries = set.plan.steps ? found.samples : range[1] - start;
      const document = { schemaVersion: 1, problem: describeProblem(set), queries, audit: found } as const;
      await outputs.text("out", () => `${JSON.stringify(document, null, 2)}\n`);
      return document;
    };
    if (isSearched) return withQueries(declaration, opening, (set) => auditAndWrite(set, auditGrid));
    const find = declaration.keys.time ? auditRollouts : auditDomain;
    return withEvaluation(declaration, opening, (set) => auditAndWrite(set, find));
  });
}

/** A rollout takes its frames, and perhaps its start, from the prediction, so there the labels stand in for it. */
function declareLabels(statement: Statement): Promise<Declaration> {
  const { layers } = statement;
  const labelled = layers.findLast(({ keys }) => keys.truth !== undefined);
  if (!labelled || !layers.some(({ keys }) => keys.time)) return declareProblem(statement, ["prediction"]);
  return declareProblem({
    ...statement,
    layers: [...layers, { ...labelled, keys: { prediction: labelled.keys.truth } }],
  });
}

function readAll({ range: [start, end], read }: Queries): Promise<Query[]> {
  return read(Array.from({ length: end - start }, (_, row) => start + row));
}

async function auditGrid(set: QuerySet): Promise<Audit> {
  const { shape } = set.plan;
  const samples = (await readAll(set)).map(({ index, spec, truth }) => ({ index, spec: { shape, ...spec }, truth }));
  await set.files.verify();
  return auditOrBlame(samples as LabelledSample[], set);
}

async function auditDomain(set: Queries): Promise<Audit> {
  const { domain, keys, plan, range } = set;
  const end = Math.min(range[1], range[0] + misfitCount(cellCount(plan.shape)));
  const samples = (await readAll({ ...set, range: [range[0], end] })) as (Query & { truth: Field })[];
  try {
    return auditProblems(domain.name, samples, { written: keys as Written });
  } catch (error) {
    for (const sample of samples) solving(plan, sample.index, () => labelMisfit([sample]));
    throw error;
  }
}

async function auditRollouts(set: Queries): Promise<Audit> {
  const { value, labels } = await misfitOf(set);
  const advice =
    "The audit does not search for causes in a rollout. Check the time scheme, the step and the capacity. To see " +
    "in which frame and where the labels part from the solution, give them to check as the prediction, with --html.";
  return auditOfMisfit(set.keys.scheme ?? set.domain.name, labels, value, advice);
}

export async function auditCommand(
  problem: ProblemInput,
  { quiet: _, ...options }: AuditOptions & { quiet?: boolean },
) {
  return describeAudit(await audit(problem, options));
}

/** A solver gives up after more or fewer steps, by its tolerance. */
const withoutSteps = (message: string): string => message.replace(/\d+ steps/, "");

/** The audit refuses its samples as a whole, so the query at fault is found by meeting the same fault one by one. */
function auditOrBlame(samples: LabelledSample[], { keys, plan, files }: QuerySet): Audit {
  const places = Object.fromEntries(Object.values(files.sources).map(({ label, places }) => [label, places]));
  try {
    return auditLabels(samples, { written: keys as Written, places });
  } catch (error) {
    if (!isBadInput(error)) throw error;
    const zero = fieldOf(0, plan.shape);
    const culprit = samples.find(({ spec, truth }) => {
      try {
        // A boolean k must not hide a fault in another array.
        const problem = createProblem(error.field === "k" ? spec : { ...spec, k: 1 });
        errorAgainst(problem, zero, truth);
        solve(problem);
        return false;
      } catch (fault) {
        return withoutSteps(messageOf(fault)) === withoutSteps(error.message);
      }
    });
    throw located(plan, error, culprit?.index);
  }
}
