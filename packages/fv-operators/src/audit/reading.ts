import { InputError } from "@rb/network";
import { createProblem } from "../create-problem.js";
import type { GridKeys } from "../grid/geometry.js";
import { ruleOf, type Scheme } from "../grid/schemes.js";
import { type Comparison, compare, type Freedom } from "./comparison.js";
import type { Finding, Writer } from "./findings.js";
import { firstSamples, type LabelledSample, withKeys } from "./sample.js";
import type { Traits } from "./traits.js";

/** A guess at which problem the labels solve, as changes to the declared one. */
export interface Reading {
  scheme: Scheme;
  /** Whether a node scheme stores its far wall. */
  endpoint: boolean;
  /** What is assumed of each cause. */
  changes: ReadonlyMap<Cause, unknown>;
}

/** Moves a reading's unknown numbers to where the labels fit best. */
export type Estimator = (samples: LabelledSample[], reading: Reading, freedom: Freedom, traits: Traits) => Reading;

/** One way in which the labels' problem may differ from the declared one. */
export interface Cause<T = unknown> {
  /** As in "the labels come nearer with ...". */
  name: string;
  /** Changes are made in this order: to how the arrays are stored, to the problem's numbers, and to its equation. */
  stage: 0 | 1 | 2 | 3;
  /** What it adds to an explanation's implausibility. */
  cost: number;
  /** It overrules a number that the user gave, so it must explain the labels nearly to round-off. */
  overrules?: true;
  /** No problem file can say it. */
  hasNoMend?: true;
  /** The values that are worth a try, beside the present one. */
  propose(sample: LabelledSample, traits: Traits, present: T | undefined): T[];
  /** For a cause whose value is fitted, starting from the one proposed. */
  estimate?: Estimator;
  apply(sample: LabelledSample, value: T): LabelledSample;
  describe(value: T, writer: Writer): Finding[];
}

export function asDeclared([{ spec }]: LabelledSample[]): Reading {
  const { endpoint = true }: GridKeys = spec.grid ?? {};
  return { scheme: spec.scheme ?? "cell-harmonic", endpoint, changes: new Map() };
}

export function assumed<T>({ changes }: Reading, cause: Cause<T>): T | undefined {
  return changes.get(cause) as T | undefined;
}

export function assuming<T>(reading: Reading, cause: Cause<T>, value: T): Reading {
  const entries = [...new Map(reading.changes).set(cause, value)];
  return { ...reading, changes: new Map(entries.sort(([a], [b]) => a.stage - b.stage)) };
}

export function without(reading: Reading, isDropped: (cause: Cause) => boolean | undefined): Reading {
  return { ...reading, changes: new Map([...reading.changes].filter(([cause]) => !isDropped(cause))) };
}

export function isOnNodes(scheme: Scheme): boolean {
  return ruleOf(scheme).layout === "node";
}

export function reread(sample: LabelledSample, { scheme, endpoint, changes }: Reading): LabelledSample {
  let changed = sample;
  for (const [cause, value] of changes) changed = cause.apply(changed, value);
  const given: GridKeys = changed.spec.grid ?? {};
  if (given.widths || endpoint === (given.endpoint ?? true)) return withKeys(changed, { scheme });
  return withKeys(changed, { scheme, grid: { size: given.size ?? changed.truth.shape.map(() => 1), endpoint } });
}

/** A third of the readings that a search tries have been tried before. These are a sample's latest, by their keys. */
const remembered = new WeakMap<LabelledSample, Map<string, Comparison>>();
/** For one sample, at about 32 bytes each. */
const REMEMBERED_CELLS = 2 ** 21;

/** Copies that are solved only once under a reading. They last for one audit, since the caller may change its own. */
export function forOneAudit(samples: LabelledSample[]): LabelledSample[] {
  const copies = samples.map((sample) => ({ ...sample }));
  for (const copy of firstSamples(copies)) remembered.set(copy, new Map());
  return copies;
}

export function compareAll(samples: LabelledSample[], reading: Reading, tolerance?: number): Comparison[] {
  const changes = Array.from(reading.changes, ([{ name }, value]) => [name, value]);
  const key = JSON.stringify([reading.scheme, reading.endpoint, changes, tolerance]);
  return samples.map((sample) => {
    const known = remembered.get(sample);
    const found = known?.get(key);
    if (found) return found;
    const { spec, truth } = reread(sample, reading);
    const comparison = compare(createProblem(spec), truth, "truth", tolerance);
    known?.set(key, comparison);
    if (known && known.size * truth.data.length > REMEMBERED_CELLS) known.delete(known.keys().next().value as string);
    return comparison;
  });
}

export function ifValid<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Undefined when the reading makes no valid problem, such as a node scheme on graded widths. */
export function compareIfValid(samples: LabelledSample[], reading: Reading, tolerance?: number) {
  return ifValid(() => compareAll(samples, reading, tolerance));
}
