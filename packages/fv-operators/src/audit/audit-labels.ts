import { createProblem } from "../create-problem.js";
import type { GridKeys } from "../grid/geometry.js";
import type { Scheme } from "../grid/schemes.js";
import { logarithm } from "./causes/logarithm.js";
import { source } from "./causes/source.js";
import { AS_GIVEN, type Comparison, type Match, match, ROUND_OFF, shapeDistance, underMap } from "./comparison.js";
import { explain, startOf } from "./explanation.js";
import { affineFindings, type Finding, Writer } from "./findings.js";
import { type RankedScheme, rankSchemes } from "./label-distance.js";
import { nodeHint } from "./node-hint.js";
import { type Places, percent, type Written } from "./problem-lines.js";
import {
  asDeclared,
  compareAll,
  compareIfValid,
  forOneAudit,
  isOnNodes,
  type Reading,
  reread,
  without,
} from "./reading.js";
import { firstSamples, type LabelledSample } from "./sample.js";
import { best } from "./search.js";
import { summarise } from "./summary.js";
import { diagnose } from "./symptoms/index.js";
import { strayLabels } from "./symptoms/stray-labels.js";
import { traitsOf } from "./traits.js";

export interface Audit<Name = Scheme> {
  /** How many samples the misfits are over. Every sample given is held to the maximum principle. */
  samples: number;
  /** The declared scheme, and the misfit of the problem as declared: null when k is not valid as it stands. */
  scheme: Name;
  distance: number | null;
  /** Best first, after the mends. */
  ranking: RankedScheme<Name>[];
  bestScheme: Name;
  /** The misfit that remains under the best scheme. */
  floor: number;
  fitsToRoundOff: boolean;
  roundOff: number;
  findings: Finding[];
  summary: string;
}

/** A reading, held against all the samples that the misfit is over. */
interface Entry extends Match {
  scheme: Scheme;
  reading: Reading;
  comparisons: Comparison[];
}

/** Says which discrete problem these labels solve. k may be boolean, or any two values that stand for unknown levels. */
export function auditLabels(
  given: LabelledSample[],
  { written = {}, places = {} }: { written?: Written; places?: Places } = {},
): Audit {
  const samples = forOneAudit(given);
  const ranked = firstSamples(samples);
  const traits = traitsOf(samples);
  const start = startOf(samples, traits);
  const asStarted = compareAll(ranked, start);
  const { family, nearMiss } = explain(ranked, start, traits);
  const leader = best(family);
  // A negative k that is no logarithm either is a bad input.
  if (start.changes.has(logarithm) && leader.distance > 0.25 * leader.spread) compareAll(samples, asDeclared(samples));

  const entries = family.flatMap((explanation): Entry[] => {
    const reading = without(explanation.reading, ({ hasNoMend }) => hasNoMend);
    const comparisons = compareIfValid(ranked, reading);
    if (!comparisons) return [];
    const isMendable = reading.changes.size === explanation.reading.changes.size;
    const fit = isMendable
      ? match(comparisons, leader.freedom)
      : { ...leader, distance: misfitUnder(comparisons, leader) };
    return [{ ...fit, scheme: reading.scheme, reading, comparisons }];
  });
  // The search's samples are valid under its reading, so a later one is at fault.
  if (entries.length === 0) compareAll(ranked, leader.reading);
  const isDeclared = ({ reading }: Entry) => reading.scheme === start.scheme && reading.endpoint === start.endpoint;
  const ranking = rankSchemes(entries, isDeclared);
  const declared = ranking.find(isDeclared);
  const isOtherEquation = [...leader.reading.changes.keys()].some(({ hasNoMend }) => hasNoMend);
  const chosen = !declared || (!isOtherEquation && isClearlyBetter(ranking[0], declared)) ? ranking[0] : declared;

  const told = isOtherEquation ? { ...leader, scheme: leader.reading.scheme } : chosen;
  const writer = new Writer(written, places, samples[0], traits, told);
  let findings = [...layoutFindings(chosen, declared, start, writer), ...causeFindings(told.reading, writer)];
  if (!isOtherEquation && chosen.distance > ROUND_OFF) {
    findings = diagnose(
      {
        comparisons: chosen.comparisons.map((comparison) => underMap(comparison, chosen)),
        queries: ranked.map(({ index }, place) => index ?? place),
        alternatives: () =>
          ranking
            .filter((entry) => entry !== chosen)
            .map((entry) => ({ scheme: entry.scheme, comparison: underMap(entry.comparisons[0], entry) })),
        all: samples.map((sample) => ({
          truth: sample.truth,
          problem: () => createProblem(reread(sample, start).spec),
        })),
      },
      findings,
      nearMiss,
    );
  }
  if (findings[0]?.kind !== "standardised") findings.push(...strayLabels(samples, start, chosen.reading, chosen));

  const [{ scheme: bestScheme, distance: floor }] = ranking;
  return {
    samples: ranked.length,
    scheme: start.scheme,
    distance: start.changes.size > 0 ? null : match(asStarted, AS_GIVEN).distance,
    ranking: ranking.map(({ scheme, distance, reading }) => ({
      scheme,
      distance,
      ...(!reading.endpoint && { endpoint: false }),
    })),
    bestScheme,
    floor,
    fitsToRoundOff: floor <= ROUND_OFF,
    roundOff: ROUND_OFF,
    findings,
    summary: summarise(bestScheme, floor, findings),
  };
}

function misfitUnder(comparisons: Comparison[], map: Match): number {
  return match(
    comparisons.map((comparison) => underMap(comparison, map)),
    AS_GIVEN,
  ).distance;
}

/** A scheme with larger solutions comes nearer to any labels that are too large, so it must also have their shape. */
function isClearlyBetter(entry: Entry, declared: Entry): boolean {
  if (entry.distance <= ROUND_OFF) return declared.distance > ROUND_OFF;
  const gain = Math.max(
    entry.distance / declared.distance,
    shapeDistance(entry.comparisons) / shapeDistance(declared.comparisons),
  );
  const isOnWalls = ({ problem, labels }: Comparison) => nodeHint(problem, { shape: problem.shape, data: labels });
  const isPlaced = !isOnNodes(entry.scheme) || isOnNodes(declared.scheme) || declared.comparisons.some(isOnWalls);
  return gain <= 0.75 && entry.distance <= 0.25 * entry.spread && isPlaced;
}

function layoutFindings(chosen: Entry, declared: Entry | undefined, start: Reading, writer: Writer): Finding[] {
  const { scheme, distance, reading } = chosen;
  const found: Finding[] = [];
  if (scheme !== start.scheme) {
    const before = declared ? `, and ${percent(declared.distance)} under ${start.scheme}` : "";
    const message = `The misfit is ${percent(distance)} under ${scheme}${before}.`;
    found.push({ kind: "scheme", message, mend: writer.rewrite("scheme", scheme), values: { distance } });
  }
  if (reading.endpoint !== start.endpoint) {
    const { spec, truth } = writer.sample;
    const { size = truth.shape.map(() => 1) }: GridKeys = spec.grid ?? {};
    const message = reading.endpoint
      ? "The labels' grid reaches the far wall."
      : "The labels' n nodes lie at i / n of each axis: the first row is on the wall, and the far wall is not stored.";
    const mend = writer.rewrite("grid", { size, endpoint: reading.endpoint ? undefined : false });
    found.push({ kind: "endpoint", message, mend, values: {} });
  }
  return found;
}

function causeFindings({ changes }: Reading, writer: Writer): Finding[] {
  const found = [...changes].flatMap(([cause, value]) => cause.describe(value, writer));
  const { freedom, scale } = writer.match;
  const isAlsoSource = freedom.scale && !freedom.offset && writer.traits.proportional;
  const same = isAlsoSource ? source.describe(1 / scale, writer.aside()) : [];
  return [
    ...found,
    ...affineFindings(writer.match, writer),
    ...same.map((one): Finding => ({ ...one, alternative: true })),
  ];
}
