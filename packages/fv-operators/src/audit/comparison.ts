import { FINITE, type Field, type Problem, requireEntries, requireShape, solve, volumes } from "@rb/network";
import { cheapest, rootMeanSquare, sumOf } from "./reductions.js";

/** The relative distance that single precision explains, with room for a rounded k and a few operations. */
export const ROUND_OFF = 1e-6;

/** Of the solves: far enough below ROUND_OFF for differences of solutions to give slopes. */
export const PRECISE = 1e-11;

/** The line through one sample's pairs of solution and label. The distance under any affine map follows from it. */
interface Regression {
  total: number;
  meanLabel: number;
  meanSolution: number;
  /** The solution's weighted squares about its mean. */
  variation: number;
  slope: number;
  /** The labels' weighted squares about the line. Summed directly, as a difference of sums would lose half the digits. */
  scatter: number;
  magnitude: number;
}

/** One sample's labels beside the discrete solution. Inactive cells hold zeros. */
export interface Comparison {
  problem: Problem;
  labels: Float64Array;
  solution: Float64Array;
  /** Volumes over the labels' squared norm, so that every sample counts alike. */
  weights: Float64Array;
  regression: Regression;
}

/** solution = labels * scale + offset. */
export interface Affine {
  scale: number;
  offset: number;
}

/** Which parts of the affine map are fitted. */
export interface Freedom {
  scale: boolean;
  offset: boolean;
}

export const AS_GIVEN: Freedom = { scale: false, offset: false };
export const FREEDOMS: Freedom[] = [
  AS_GIVEN,
  { scale: true, offset: false },
  { scale: false, offset: true },
  { scale: true, offset: true },
];

export interface Match extends Affine {
  freedom: Freedom;
  /** The misfit: the root mean square over the samples of ||mapped labels - solution|| / ||solution||. */
  distance: number;
  /** The solution's variation about its mean over its norm: small when it rides on an offset such as 300 K. */
  spread: number;
  /** The scaled labels' norm over the solution's: small where the offset supplies most of the solution. */
  share: number;
  /** The largest value of the solution, in absolute terms. */
  magnitude: number;
}

export function compare(problem: Problem, field: Field, name = "truth", tolerance = PRECISE): Comparison {
  requireShape(name, field, problem.shape);
  const weights = volumes(problem).data as Float64Array;
  const labels = new Float64Array(field.data);
  let square = 0;
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] === 0) labels[i] = 0;
    square += weights[i] * labels[i] * labels[i];
  }
  if (!Number.isFinite(square)) requireEntries(name, field, FINITE, (cell) => weights[cell] === 0);
  const solution = solve(problem, { tolerance }).data as Float64Array;
  const unit = square > 0 ? 1 / square : 1;
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] === 0) solution[i] = 0;
    weights[i] *= unit;
  }
  return { problem, labels, solution, weights, regression: regress(labels, solution, weights) };
}

function regress(labels: Float64Array, solution: Float64Array, weights: Float64Array): Regression {
  let total = 0;
  let meanLabel = 0;
  let meanSolution = 0;
  let magnitude = 0;
  for (let i = 0; i < weights.length; i++) {
    total += weights[i];
    meanLabel += weights[i] * labels[i];
    meanSolution += weights[i] * solution[i];
    if (Math.abs(solution[i]) > magnitude) magnitude = Math.abs(solution[i]);
  }
  meanLabel /= total;
  meanSolution /= total;
  let variation = 0;
  let product = 0;
  for (let i = 0; i < weights.length; i++) {
    const centred = solution[i] - meanSolution;
    variation += weights[i] * centred * centred;
    product += weights[i] * centred * (labels[i] - meanLabel);
  }
  const slope = variation > 0 ? product / variation : 0;
  let scatter = 0;
  for (let i = 0; i < weights.length; i++) {
    const gap = labels[i] - meanLabel - slope * (solution[i] - meanSolution);
    scatter += weights[i] * gap * gap;
  }
  return { total, meanLabel, meanSolution, variation, slope, scatter, magnitude };
}

/** Regresses the labels on the solution, not the reverse: the noise is in the labels, and would shrink the scale. */
function fitAffine(lines: Regression[], freedom: Freedom): Affine {
  const total = sumOf(lines, (one) => one.total);
  const label = freedom.offset ? sumOf(lines, (one) => one.total * one.meanLabel) / total : 0;
  const solved = freedom.offset ? sumOf(lines, (one) => one.total * one.meanSolution) / total : 0;
  if (!freedom.scale) return { scale: 1, offset: solved - label };
  const square = sumOf(lines, (one) => one.variation + one.total * (one.meanSolution - solved) ** 2);
  const product = sumOf(lines, (one) => {
    return one.slope * one.variation + one.total * (one.meanSolution - solved) * (one.meanLabel - label);
  });
  // Any labels, scaled by zero, would fit a flat solution.
  const flat = square <= total * (30 * ROUND_OFF * solved) ** 2;
  const scale = flat || !Number.isFinite(square / product) ? 1 : square / product;
  return { scale, offset: solved - scale * label };
}

const squareOf = ({ variation, total, meanSolution }: Regression) => variation + total * meanSolution ** 2;

function squareUnder(regression: Regression, { scale, offset }: Affine): number {
  const { total, meanLabel, meanSolution, variation, slope, scatter } = regression;
  const shift = scale * meanLabel + offset - meanSolution;
  return scale ** 2 * scatter + (scale * slope - 1) ** 2 * variation + total * shift ** 2;
}

/** ||mapped labels - solution|| / ||solution||, for one sample. */
export function distanceOf({ regression }: Comparison, map: Affine): number {
  const square = squareUnder(regression, map);
  return square === 0 ? 0 : Math.sqrt(square / squareOf(regression));
}

/** The best affine map with this freedom, and the distance that it leaves. */
export function match(comparisons: Comparison[], freedom: Freedom): Match {
  const lines = comparisons.map(({ regression }) => regression);
  const map = fitAffine(lines, freedom);
  const spreads = lines.map((one) => (squareOf(one) === 0 ? 1 : Math.sqrt(one.variation / squareOf(one))));
  return {
    ...map,
    freedom,
    share: Math.abs(map.scale) * Math.sqrt(lines.length / sumOf(lines, squareOf)),
    magnitude: Math.max(...lines.map(({ magnitude }) => magnitude)),
    distance: rootMeanSquare(comparisons.map((comparison) => distanceOf(comparison, map))),
    spread: Math.max(rootMeanSquare(spreads), ROUND_OFF),
  };
}

/** The match whose freedom pays best. */
export function bestMatch(comparisons: Comparison[], freedoms = FREEDOMS): Match {
  return cheapest(
    freedoms.map((freedom) => match(comparisons, freedom)),
    (one) => implausibility(one),
  );
}

/** How far the labels are from the solution in shape alone: the share of their variation that no affine map explains. */
export function shapeDistance(comparisons: Comparison[]): number {
  const lines = comparisons.map(({ regression }) => regression);
  const { scale, offset } = fitAffine(lines, { scale: true, offset: true });
  const mean = sumOf(lines, (one) => one.total * one.meanLabel) / sumOf(lines, (one) => one.total);
  const left = sumOf(lines, (one) => squareUnder(one, { scale, offset })) / scale ** 2;
  const whole = sumOf(
    lines,
    (one) => one.scatter + one.slope ** 2 * one.variation + one.total * (one.meanLabel - mean) ** 2,
  );
  return Math.max(whole > 0 ? Math.min(Math.sqrt(left / whole), 1) : 1, ROUND_OFF / 10);
}

/** Whether the mapped labels have the solution's shape, so that the map means something. */
export function resembles({ distance, spread }: Match): boolean {
  return distance <= Math.max(0.4 * spread, ROUND_OFF);
}

/**
 * Whether a change explains the labels nearly to round-off, from a misfit of `before`. Half precision and a solver's
 * tolerance pass. A fitted number that only mimics a missing term does not: it seldom gains a factor of a hundred.
 */
export function isNearlyExact({ distance, spread, share }: Match, before: number): boolean {
  // With an offset, any labels are near a solution that is flat to round-off.
  const loose = spread > ROUND_OFF ? 1e-3 * Math.min(spread, before) : 0;
  return distance <= Math.max(ROUND_OFF * Math.min(share, 1), loose);
}

/**
 * How poor an explanation is: lower is better, and each cause that it assumes costs 1. While the misfit is gross,
 * halving it pays for a cause. Below that it takes a factor of ten, or a scale of 0.97 would be blamed for a
 * difference of schemes.
 */
export function implausibility({ distance, spread, freedom }: Match, otherCauses = 0): number {
  const gross = Math.max(distance, ROUND_OFF / 10) / spread / 0.2;
  const misfit = gross > 1 ? Math.log2(gross) : Math.log10(gross);
  return misfit + otherCauses + Number(freedom.scale) + Number(freedom.offset);
}

/** The comparison of the mapped labels. */
export function underMap(comparison: Comparison, { scale, offset }: Affine): Comparison {
  const { solution, weights } = comparison;
  if (scale === 1 && offset === 0) return comparison;
  const labels = comparison.labels.map((label, i) => (weights[i] > 0 ? label * scale + offset : 0));
  return { ...comparison, labels, regression: regress(labels, solution, weights) };
}
