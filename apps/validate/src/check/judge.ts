import { type Card, type CardInput, createCard, errorBoundPlugin, runPlugins } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import type { CalibrationFile } from "../calibration-file.js";
import type { Range } from "../numbers.js";
import { CHANGES_CARD, type CheckOptions } from "../options.js";
import type { Plugin, PluginSource } from "../plugins.js";
import { isField } from "../problem/keys.js";
import type { Input, InputFiles } from "../provenance.js";
import { VERSIONS } from "../versions.js";

/** A card takes about 2 kB of memory for each query. */
export const MAX_QUERIES = 1_000_000;

/** The options, with what they name loaded. */
export interface Run {
  options: CheckOptions;
  calibration?: CalibrationFile;
  pluginSources: PluginSource[];
  plugins: Plugin[];
  inputs: Input[];
}

export async function judge(
  evidence: CardInput,
  plugins: Plugin[],
  options: CheckOptions,
  inputs: InputFiles,
): Promise<Card> {
  const provenance = { versions: VERSIONS, options: recordedOptions(options), inputs: await inputs.records() };
  const card = createCard({ ...evidence, acceptStatistical: options.acceptStatistical === true, provenance });
  return runPlugins(card, [errorBoundPlugin, ...plugins]);
}

export function limitNames(plugins: Plugin[]): string[] {
  return plugins.flatMap((plugin) => plugin.limits ?? []);
}

export function refuseTooMany([start, end]: Range): void {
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
