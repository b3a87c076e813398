import { type Context, copyContext } from "./context.js";
import {
  ConformalInputError,
  finiteMagnitude,
  finiteMagnitudes,
  list,
  magnitude,
  probability,
  record,
  refuse,
  wholeNumber,
} from "./input.js";
import type { Model, Stratum } from "./model.js";
import { rankFor } from "./rank.js";
import { checkMode, type Mode } from "./score.js";
import { WeightedScores } from "./weighted.js";

const FORMAT = "rb-calibration";
const VERSION = 1;

/** JSON has no Infinity, and the null that it would write compares as zero. */
type Stored = number | "Infinity";

interface StratumRecord {
  size: number;
  rank: number;
  quantile: Stored;
  range?: { lower: Stored; upper: Stored };
  weighted?: { scores: Stored[]; weights: number[] };
}

/** A calibration as stored. */
export interface CalibrationRecord extends StratumRecord {
  format: typeof FORMAT;
  schemaVersion: typeof VERSION;
  alpha: number;
  delta?: number;
  mode: Mode;
  exponent: number;
  groups?: ({ name: string } & StratumRecord)[];
  labels?: { distance: Stored; medianError: Stored };
  context: Context;
}

const STRATUM_KEYS = ["size", "rank", "quantile", "range", "weighted"];
const KEYS = ["format", "schemaVersion", "alpha", "delta", "mode", "exponent", "groups", "labels", "context"];

const store = (value: number): Stored => (value === Infinity ? "Infinity" : value);
const restore = (name: string, value: unknown) => magnitude(name, value === "Infinity" ? Infinity : value);

export function writeModel({
  alpha,
  delta,
  mode,
  exponent,
  pooled,
  groups,
  labels,
  context,
}: Model): CalibrationRecord {
  return {
    format: FORMAT,
    schemaVersion: VERSION,
    alpha,
    ...(delta !== undefined && { delta }),
    mode,
    exponent,
    ...writeStratum(pooled),
    ...(groups && { groups: Array.from(groups, ([name, stratum]) => ({ name, ...writeStratum(stratum) })) }),
    ...(labels && { labels: { distance: store(labels.distance), medianError: store(labels.medianError) } }),
    context: copyContext(context),
  };
}

function writeStratum({ size, rank, quantile, range, weighted }: Stratum): StratumRecord {
  return {
    size,
    rank,
    quantile: store(quantile),
    ...(range && { range: { lower: store(range.lower), upper: store(range.upper) } }),
    ...(weighted && { weighted: { scores: Array.from(weighted.scores, store), weights: [...weighted.weights] } }),
  };
}

export function readModel(stored: unknown): Model {
  try {
    // Editors on Windows may put a byte-order mark first, which trimming removes.
    return parseModel(typeof stored === "string" ? JSON.parse(stored.trim()) : stored);
  } catch (cause) {
    if (!(cause instanceof ConformalInputError || cause instanceof SyntaxError)) throw cause;
    const remedy = "give a file that calibrate wrote, unchanged";
    throw new ConformalInputError(`cannot read this calibration: ${cause.message}; ${remedy}`, { cause });
  }
}

function parseModel(value: unknown): Model {
  const file = record("the file", value);
  if (file.format !== FORMAT) refuse("format", `"${FORMAT}"`, file.format);
  if (file.schemaVersion !== VERSION) {
    refuse("schemaVersion", `${VERSION} (a later one needs a later release)`, file.schemaVersion);
  }
  record("the file", file, [...KEYS, ...STRATUM_KEYS]);
  const alpha = probability("alpha", file.alpha);
  const delta = file.delta === undefined ? undefined : probability("delta", file.delta);
  const mode = checkMode("mode", file.mode);
  const exponent = finiteMagnitude("exponent", file.exponent);
  if (mode === "ratio" && exponent !== 1) refuse("exponent", "1 in the ratio mode", exponent);
  const pooled = parseStratum("", file, alpha, delta);
  const model: Model = { alpha, delta, mode, exponent, pooled, context: copyContext(file.context) };

  if (file.groups !== undefined) {
    model.groups = new Map();
    let total = 0;
    for (const [i, entry] of Array.from(list("groups", file.groups as unknown[])).entries()) {
      const { name, ...group } = record(`groups[${i}]`, entry, ["name", ...STRATUM_KEYS]);
      if (typeof name !== "string" || model.groups.has(name)) refuse(`groups[${i}].name`, "a distinct string", name);
      const stratum = parseStratum(`groups[${i}].`, group, alpha, delta);
      model.groups.set(name, stratum);
      total += stratum.size;
    }
    if (total !== pooled.size) refuse("size", `${total}, the sum over the groups`, pooled.size);
  }
  if (file.labels !== undefined) {
    const { distance, medianError } = record("labels", file.labels, ["distance", "medianError"]);
    model.labels = {
      distance: restore("labels.distance", distance),
      medianError: restore("labels.medianError", medianError),
    };
  }
  return model;
}

function parseStratum(path: string, stored: Record<string, unknown>, alpha: number, delta?: number): Stratum {
  const size = wholeNumber(`${path}size`, stored.size, 0);
  const rank = rankFor(size, alpha, delta);
  if (stored.rank !== rank) refuse(`${path}rank`, `${rank} for this size, alpha and delta`, stored.rank);
  const quantile = restore(`${path}quantile`, stored.quantile);
  if (rank > size && quantile !== Infinity) refuse(`${path}quantile`, '"Infinity" for so few scores', quantile);
  const stratum: Stratum = { size, rank, quantile };

  if (size > 0 || stored.range !== undefined) {
    const range = record(`${path}range`, stored.range, ["lower", "upper"]);
    const [lower, upper] = ["lower", "upper"].map((end) => restore(`${path}range.${end}`, range[end]));
    if (lower > upper) refuse(`${path}range.lower`, `at most the upper end, ${upper}`, lower);
    stratum.range = { lower, upper };
  }
  if (stored.weighted !== undefined) {
    const { scores, weights } = record(`${path}weighted`, stored.weighted, ["scores", "weights"]);
    const name = `${path}weighted.scores`;
    stratum.weighted = new WeightedScores(
      Float64Array.from(list(name, scores as unknown[], size), (score, i) => restore(`${name}[${i}]`, score)),
      finiteMagnitudes(`${path}weighted.weights`, weights as number[], size),
      alpha,
    );
  }
  return stratum;
}
