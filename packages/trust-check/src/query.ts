import { type BracketInput, finiteOrNull, toBracket } from "./bracket.js";
import type { Frame, Place, Query } from "./schema.js";

type OutputsInput = { [name: string]: BracketInput | undefined };

/** A frame as it is computed. Every other key is a named bracket. */
export interface FrameInput {
  time: number;
  outputs?: OutputsInput;
  [name: string]: unknown;
}

/** A query as it is computed. Every other key is a named bracket. */
export interface QueryInput {
  /** Default: the position in the list. */
  index?: number;
  /** Why the prediction cannot be judged. */
  failed?: string;
  outputs?: OutputsInput;
  peakAt?: Place;
  frames?: readonly FrameInput[];
  trustedUntil?: number;
  growth?: number | null;
  converged?: boolean;
  steps?: number;
  classical?: { bound: number | null; relative: number | null };
  calibrated?: { bound: number | null; residual?: number | null; outOfRange?: boolean };
  flows?: { [side: string]: BracketInput | undefined };
  continuum?: { unavailable: string } | { [name: string]: BracketInput | undefined };
  failures?: Record<string, string>;
  [name: string]: unknown;
}

/** Converts each value that is given. */
function mapGiven(inputs: object, convert: (value: never, name: string) => unknown): object {
  const converted: Record<string, unknown> = {};
  for (const name in inputs) {
    const value = inputs[name as never];
    if (value !== undefined) converted[name] = convert(value, name);
  }
  return converted;
}

const toBrackets = (inputs: object) =>
  mapGiven(inputs, (value) => (typeof value === "string" ? value : toBracket(value)));

function toOutput(input: BracketInput): object {
  const { error, relativeError, smallest, largest } = Object(input);
  return error ? { ...toBracket(input), ...toBrackets({ error, relativeError, smallest, largest }) } : toBracket(input);
}

const toOutputs = (inputs: object) => mapGiven(inputs, toOutput);

export const toFrame = (input: FrameInput): Frame =>
  mapGiven(input, (value, name) =>
    name === "time" ? value : name === "outputs" ? toOutputs(value) : toBracket(value),
  ) as Frame;

function toCalibrated({ bound, residual, outOfRange }: NonNullable<QueryInput["calibrated"]>): Query["calibrated"] {
  const calibrated: Query["calibrated"] = { bound: finiteOrNull(bound), refuted: false };
  if (residual !== undefined) calibrated.residual = finiteOrNull(residual);
  if (outOfRange !== undefined) calibrated.outOfRange = outOfRange;
  return calibrated;
}

const keep = (value: unknown) => value;

/** How each key that is not a bracket is stored. */
export const RESERVED_KEYS = new Map<string, (value: never) => unknown>([
  ["index", keep],
  ["status", () => "not_run"],
  ["converged", keep],
  ["steps", keep],
  ["failures", keep],
  ["failed", keep],
  ["trustedUntil", keep],
  ["growth", finiteOrNull],
  ["peakAt", (place) => mapGiven(place, keep)],
  ["outputs", toOutputs],
  ["frames", (frames: FrameInput[]) => frames.map(toFrame)],
  ["flows", toBrackets],
  ["continuum", toBrackets],
  ["calibrated", toCalibrated],
  ["classical", ({ bound, relative }) => ({ bound: finiteOrNull(bound), relative: finiteOrNull(relative) })],
]);

/** The stored form of one key of a query: what is not finite becomes null. */
const toStored = (name: string, value: unknown): unknown => (RESERVED_KEYS.get(name) ?? toBracket)(value as never);

/** The stored form, not yet judged. */
export function toQuery(input: QueryInput, position: number): Query {
  const query: Query & Record<string, unknown> = { index: position, status: "not_run" };
  for (const name in input) {
    if (input[name] !== undefined) query[name] = toStored(name, input[name]);
  }
  return query;
}
