// How fast two solutions can part: d/dt ||d|| <= mu ||d|| + ||s||, with mu the logarithmic norm (Dahlquist 1958).
// Sinks only draw solutions together, so they are left out here.
import { type Equation, InputError, UNLOADED } from "@rb/network";
import type { Norms, Sizes } from "./norms.js";

/**
 * A third norm, in which errors may grow more slowly. It is scaled so that the weighted size of an error or a defect bounds
 * it, and `loss` times it bounds the weighted size.
 */
export interface ThirdNorm {
  rate: number;
  loss: number;
}

export interface Rates extends Sizes {
  third: ThirdNorm;
}

/** A lower bound on ||x||_N^2 / ||x||_C^2. */
function decayOf({ network, sumError }: Equation, norms: Norms): number {
  if (!network.isGrounded()) return 0;
  const decay = (1 - 8 * sumError) / (network.reach().span ** 2 * norms.mostDensity);
  return decay < Infinity ? decay : 0;
}

/**
 * Where A has no positive entry off its diagonal, x'Ax >= the sum of x_i^2 times the mean of row i's and column i's
 * sums. The same holds of A - N. In the norm of the largest entry only the rows count, and in that of the total only
 * the columns.
 */
function growthBySums(equation: Equation, norms: Norms): Sizes & { total: number; beyondNetwork: number } {
  const { memory, nodes, network } = equation;
  const { gamma, capacity } = norms;
  const ground = network.ground();
  const release = memory.mark();
  const [ones, rows, rounding] = [nodes.fill("", 1, memory.vector()), memory.vector(), memory.vector()];
  equation.residualByNode(ones, rows, rounding, UNLOADED);
  const slopes = equation.addedTerms
    .filter(({ isLinear }) => isLinear)
    .map((term) => {
      const slope = memory.zeros();
      term.addSlope(ones, slope);
      return slope;
    });
  const { f64 } = memory.workspace;
  const found = { weighted: -Infinity, largest: -Infinity, total: -Infinity, beyondNetwork: -Infinity };
  for (let i = 0; i < memory.count; i++) {
    if (f64[ones / 8 + i] === 0) continue;
    const [g, lumped] = [f64[ground / 8 + i], f64[capacity.lumped / 8 + i]];
    const row = f64[rows / 8 + i] + f64[rounding / 8 + i] + gamma * Math.abs(f64[rows / 8 + i]);
    let column = -g * (1 - gamma);
    for (const slope of slopes) column += gamma * Math.abs(f64[slope / 8 + i]) - f64[slope / 8 + i];
    const mean = (row + column) / 2 + gamma * (Math.abs(row) + Math.abs(column));
    found.largest = Math.max(found.largest, row / lumped);
    found.total = Math.max(found.total, (column + gamma * Math.abs(column)) / lumped);
    found.weighted = Math.max(found.weighted, mean / lumped);
    found.beyondNetwork = Math.max(found.beyondNetwork, (mean + g * (1 + gamma)) / lumped);
  }
  release();
  return found;
}

/**
 * mu in each norm. It is negative where decay is proven, and infinite where the norm cannot be used. The third is the
 * total, the sum of C |d|. A velocity only moves that about, however it converges.
 */
export function growthRates(equation: Equation, norms: Norms): Rates {
  const loss = norms.worstRatio;
  if (equation.nodes.freeVolume === 0) return { weighted: 0, largest: 0, third: { rate: 0, loss } };
  const above = (rate: number): number => rate + norms.gamma * Math.abs(rate);
  const decay = decayOf(equation, norms);
  if (equation.isNetwork) return { weighted: -decay, largest: 0, third: { rate: 0, loss } };
  let weighted = equation.reactionRate ?? Infinity;
  let [largest, total] = [Infinity, Infinity];
  if ((decay > 0 || weighted === Infinity) && equation.coercivity > 0) {
    weighted = Math.min(weighted, -equation.coercivity * decay);
  }
  if (equation.isMMatrix && norms.capacity.least === 1) {
    const bySums = growthBySums(equation, norms);
    weighted = Math.min(weighted, bySums.weighted, above(bySums.beyondNetwork) - decay);
    ({ largest, total } = bySums);
  }
  if (!(weighted < Infinity)) throw new InputError("no bound on the growth of errors can be proven for this problem");
  return { weighted: above(weighted), largest: above(largest), third: { rate: above(total), loss } };
}

/** The size after an implicit Euler step of length h, whose defect times h is `defect`. */
export function afterEulerStep(size: number, defect: number, rate: number, h: number): number {
  const divisor = 1 - rate * h - 4 * Number.EPSILON * Math.abs(rate * h);
  return divisor > 0 ? ((size + defect) / divisor) * (1 + 4 * Number.EPSILON) : Infinity;
}

/** The size after a time h, over which h times the defect has this mean and stays under `most` (Gronwall). */
export function afterTime(size: number, mean: number, most: number, rate: number, h: number): number {
  const exponent = rate * h + 4 * Number.EPSILON * Math.abs(rate * h);
  const factor = Math.exp(Math.max(exponent, -700));
  const added = exponent < 0 ? Math.min(mean, most / -exponent) : factor * mean;
  return (factor * size + added) * (1 + 8 * Number.EPSILON);
}
