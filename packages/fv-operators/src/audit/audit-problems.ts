import { errorAgainst, type Field, type Problem } from "@rb/network";
import type { Audit } from "./audit-labels.js";
import {
  AS_GIVEN,
  bestMatch,
  type Comparison,
  compare,
  isNearlyExact,
  ROUND_OFF,
  resembles,
  underMap,
} from "./comparison.js";
import { nearMissOf } from "./explanation.js";
import { affineFindings, type Finding, Mends } from "./findings.js";
import type { Written } from "./problem-lines.js";
import { rootMeanSquare } from "./reductions.js";
import { firstSamples } from "./sample.js";
import { summarise } from "./summary.js";
import { diagnose } from "./symptoms/index.js";

export interface LabelledProblem {
  problem(): Problem;
  truth: Field;
  index?: number;
}

/** In the problem's own norm, which on a mesh is not a sum over nodes. */
function misfitOf(comparisons: Comparison[]): number {
  const distances = comparisons.map(({ problem, labels, solution }) => {
    const { shape } = problem;
    return errorAgainst(problem, { shape, data: labels }, { shape, data: solution }).relativeL2;
  });
  return rootMeanSquare(distances);
}

/** The root mean square of ||label - solution|| / ||solution|| over the first samples. One solve for each. */
export function labelMisfit(samples: LabelledProblem[]): number {
  return misfitOf(firstSamples(samples).map(({ problem, truth }) => compare(problem(), truth)));
}

/** The audit of a network, a system or a mesh, which `name` says. It has no schemes or sides to choose from. */
export function auditProblems(
  name: string,
  samples: LabelledProblem[],
  { written = {} }: { written?: Written } = {},
): Audit<string> {
  const ranked = firstSamples(samples);
  const given = ranked.map(({ problem, truth }) => compare(problem(), truth));
  const distance = misfitOf(given);
  const map = bestMatch(given);
  const isMapped = map.freedom !== AS_GIVEN && isNearlyExact(map, distance);
  const comparisons = isMapped ? given.map((comparison) => underMap(comparison, map)) : given;
  const floor = isMapped ? misfitOf(comparisons) : distance;
  let findings = isMapped ? affineFindings(map, new Mends(written)) : [];
  if (floor > ROUND_OFF) {
    const queries = ranked.map(({ index }, place) => index ?? place);
    const nearMiss = resembles(map) && map.distance < floor / 5 ? nearMissOf(map) : undefined;
    findings = diagnose({ comparisons, queries, alternatives: () => [], all: samples }, findings, nearMiss);
  }
  return report(name, ranked.length, distance, floor, findings);
}

/** The audit of labels of which only the misfit is known. */
export function auditOfMisfit(name: string, samples: number, misfit: number, advice: string): Audit<string> {
  const finding: Finding = {
    kind: "unexplained",
    message: `The misfit is unexplained. ${advice}`,
    mend: [],
    values: {},
  };
  return report(name, samples, misfit, misfit, misfit > ROUND_OFF ? [finding] : []);
}

function report(name: string, samples: number, distance: number, floor: number, findings: Finding[]): Audit<string> {
  return {
    samples,
    scheme: name,
    distance,
    ranking: [{ scheme: name, distance: floor }],
    bestScheme: name,
    floor,
    fitsToRoundOff: floor <= ROUND_OFF,
    roundOff: ROUND_OFF,
    findings,
    summary: summarise(undefined, floor, findings),
  };
}
