// From queries to the evidence that a card is decided on.
import { MEASURES } from "@rb/energy-bound";
import type { Field } from "@rb/network";
import { type CardInput, type Plugin, type QueryInput, QueryTable } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import { type Numeric, readChoice, readNumber, readWhole } from "../numbers.js";
import type { NamedCalibration } from "./calibration/context.js";
import { coverageInput } from "./calibration/coverage.js";
import { describeProblem, describeSubject, notesOn } from "./queries/description.js";
import { mayHaveOffset, type ProblemKeys } from "./queries/keys.js";
import type { Queries } from "./queries/queries.js";
import type { BoundsTask, FieldName } from "./tasks/bounds.js";
import type { Evaluate } from "./tasks/task.js";
import { BUILT_IN_LIMITS, refuseInapplicable } from "./verdict/built-in.js";
import { type DemandOptions, readDemands } from "./verdict/demands.js";
import { refuseFlatBatch } from "./verdict/flattery.js";
import { limitNames, refuseTooMany } from "./verdict/judge.js";
import { auditQuickly } from "./verdict/label-audit.js";
import { refusePrescribedFlows } from "./verdict/prescribed-flows.js";

const DEFAULT_TOLERANCE = 0.1;

export interface VerdictOptions extends DemandOptions {
  tolerance?: Numeric;
  maxSteps?: Numeric;
  acceptStatistical?: boolean;
  /** With "labels", the limit is on the error against the labels that the calibration was made with. */
  against?: "solution" | "labels";
  continuum?: Numeric;
  frames?: boolean;
}

/** What is asked, checked before any array is opened. */
export interface Request {
  task: BoundsTask;
  calibration?: NamedCalibration;
  against?: "labels";
  acceptStatistical: boolean;
}

export interface Extras extends Pick<BoundsTask, "corrected" | "errorMap" | "spare" | "part"> {
  calibration?: NamedCalibration;
  plugins: Pick<Plugin, "limits">[];
}

export function readRequest(keys: ProblemKeys, options: VerdictOptions, extras: Extras): Request {
  const { calibration, plugins, corrected, errorMap, spare, part } = extras;
  const names = [...new Set([...MEASURES, "peak", ...BUILT_IN_LIMITS, ...limitNames(plugins)])];
  const demands = readDemands(options, { measure: "relative-l2", measures: MEASURES, names }, keys);
  const { measure, limits } = demands;
  refusePrescribedFlows(keys, limits);
  const labelled = keys.truth !== undefined;
  if (!labelled && "label-error" in limits) throw new BadInputError("A limit on label-error needs --truth.");
  if (options.frames && !keys.time)
    throw new BadInputError('--frames is for rollouts: give "time" in the problem file.');
  const against = readChoice(options.against ?? "solution", "--against", ["solution", "labels"]);
  if (against === "labels") requireClaimOnLabels(limits, calibration);

  const offset = mayHaveOffset(keys);
  // Under an offset reports lead with the pointwise error, so every query needs one, even one whose own offset is 0.
  const pointwise = measure === "max" || "max" in limits || "peak" in limits || offset;
  const task: BoundsTask = {
    kind: "bounds",
    part,
    demands,
    tolerance: readNumber(options.tolerance ?? DEFAULT_TOLERANCE, "--tolerance", "0 or more", (t) => t >= 0),
    maxSteps: readWhole(options.maxSteps, "--max-steps", 0),
    continuum: readWhole(options.continuum, "--continuum"),
    flows: (keys.boundary ?? keys.links ?? keys.fixed) !== undefined,
    mayHaveOffset: offset || keys.system !== undefined,
    pointwise,
    spare: spare && !pointwise,
    frames: options.frames === true,
    labelled,
    corrected,
    errorMap,
    calibration: calibration && { name: calibration.name, record: calibration.map.toJSON() },
  };
  const acceptStatistical = options.acceptStatistical === true;
  return { task, calibration, against: against === "labels" ? against : undefined, acceptStatistical };
}

function requireClaimOnLabels(limits: Record<string, number>, calibration?: NamedCalibration): void {
  if (!calibration) {
    const remedy = "If you have the labels of these queries, give --truth and --limit label-error=X.";
    throw new BadInputError(`--against labels needs --calibration FILE, which rb-validate calibrate makes. ${remedy}`);
  }
  const other = MEASURES.find((name) => name !== "relative-l2" && name in limits);
  if (other) {
    throw new BadInputError(`A calibration bounds the relative L2 error, so --against labels cannot limit ${other}.`);
  }
}

/** Takes the fields of one query, which `row` counts from the first of the range. Those streamed are missing. */
export type FieldSink = (name: FieldName, row: number, field?: Field) => void;

export interface Evidence {
  input: CardInput;
  /** What holds the numbers of its queries, and any that the card leaves out. */
  tables: QueryTable[];
}

/** Brackets every query, and gathers all else that the checks need. */
export async function gatherEvidence(
  queries: Queries,
  evaluate: Evaluate,
  { task, calibration, against, acceptStatistical }: Request,
  sink?: FieldSink,
): Promise<Evidence> {
  refuseTooMany(queries.range);
  const [start, end] = queries.range;
  const table = new QueryTable(end - start, start);
  const spare = task.spare ? new QueryTable(end - start, start) : undefined;
  let [offset, flat] = [0, 0];
  await evaluate(task, (bounds, first) => {
    table.insert(first, bounds.columns);
    if (bounds.spare) spare?.insert(first, bounds.spare);
    offset = Math.max(offset, bounds.offset);
    flat += bounds.flat;
    for (const [row, fields] of bounds.fields.entries()) {
      for (const name of ["corrected", "errorMap"] as const) {
        if (task[name]) sink?.(name, first + row, fields[name]);
      }
    }
  });

  refuseInapplicable(task.demands.limits, table);
  refuseFlatBatch(task.demands, flat / (end - start));

  const { measure, limits, passRate } = task.demands;
  const audit = task.labelled ? await auditQuickly(queries, limits, table) : undefined;
  // Labels are of the calibration's kind when both solve the declared problem, or neither does.
  const labels = against ? task.labelled : audit?.solves === calibration?.map.labelsAgree;
  const input: CardInput = {
    ...describeSubject(queries.keys),
    problem: { ...describeProblem(queries), offset: offset || undefined },
    notes: notesOn(queries.plan),
    measure,
    limits,
    passRate,
    tolerance: task.tolerance,
    acceptStatistical,
    against,
    audit,
    coverage:
      calibration && coverageInput(calibration.map, table, { brackets: true, labels, againstLabels: !!against }),
    continuum: task.continuum === undefined ? undefined : { refinement: task.continuum },
    queries: table.queries as QueryInput[],
  };
  return { input, tables: spare ? [table, spare] : [table] };
}

/** Adds what only a card shows to evidence that was gathered without it. */
export async function withAsides(
  { input, tables: [table] }: Evidence,
  evaluate: Evaluate,
  { task }: Request,
): Promise<CardInput> {
  if (task.part === "all") return input;
  const asides = { ...task, part: "asides", corrected: false, errorMap: false, spare: false } as const;
  await evaluate(asides, (bounds, first) => table.insert(first, bounds.columns));
  return { ...input, queries: table.queries as QueryInput[] };
}
