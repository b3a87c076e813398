// A closer bound on growth, for an A with no positive entry off its diagonal. If some y > 0 has A y >= -mu C y in every
// node, then max |d_i| / y_i grows at a rate of at most mu, and so does ||d||_C where A is symmetric (Collatz and Wielandt).
// The sums of the rows give that for y = 1. Inverse iteration proposes a better y.
import type { Vector } from "@rb/kernels";
import { type Equation, solveLinear, TERM_ERROR, UNDERFLOW, UNLOADED } from "@rb/network";
import type { Rates, ThirdNorm } from "./growth.js";
import type { Norms } from "./norms.js";

/** The shift is `margin` times the proven rate, so that the shifted matrix is sure to have an inverse. */
interface Search {
  rounds: number;
  margin: number;
}

const THOROUGH: Search = { rounds: 30, margin: 1.01 };
/** A round must take this share off the rate, for there to be another. */
const PROGRESS = 0.02;
/** Added to y before each solve, as a share of its largest value. The range of y is what the third norm loses. */
const FLOOR = 0.01;
const SOLVE = { steps: 25, share: 1e-8 };

/** What y proves of A + diag(slope), whatever it holds. */
export function thirdNormBy(equation: Equation, norms: Norms, y: Vector, slope: Vector): ThirdNorm {
  const { memory, nodes } = equation;
  const { gamma } = norms;
  const release = memory.mark();
  const [minusAy, rounding] = [memory.vector(), memory.vector()];
  equation.residualByNode(nodes.keepFree(y), minusAy, rounding, UNLOADED);
  const [values, inverse, gains, errors, slopes] = [y, norms.inverse, minusAy, rounding, slope].map((vector) =>
    memory.view(vector),
  );
  let [rate, least] = [-Infinity, Infinity];
  for (let i = 0; i < values.length; i++) {
    if (inverse[i] === 0) continue;
    const own = (gains[i] + errors[i]) / values[i];
    rate = Math.max(rate, (own - slopes[i] + TERM_ERROR * (Math.abs(own) + Math.abs(slopes[i]))) * inverse[i]);
    least = Math.min(least, values[i] / Math.sqrt(inverse[i]));
  }
  release();
  const loss = (norms.ofField(y) / least) * (1 + gamma);
  const isProven = least > 1e-200 && rate < Infinity && loss < Infinity;
  return isProven ? { rate: rate + gamma * Math.abs(rate) + UNDERFLOW, loss } : { rate: Infinity, loss: 1 };
}

/** y becomes about (A + diag(slope) + shift C)^-1 C (y + a floor), with a largest value of 1. */
function iterate(equation: Equation, { sum, capacity }: Norms, y: Vector, slope: Vector, shift: number): void {
  const { memory, nodes } = equation;
  const release = memory.mark();
  const right = memory.vector();
  capacity.multiply(y, right);
  nodes.keepFree(sum.add(1, right).add(FLOOR, capacity.lumped).into(right));
  const proposer = solveLinear(equation, sum.add(shift, capacity.lumped).add(1, slope).into(memory.vector()), right);
  do proposer.step();
  while (proposer.steps < SOLVE.steps && !proposer.exhausted && proposer.remaining > SOLVE.share * proposer.gained);
  sum.add(1 / memory.workspace.exact.range(proposer.field, memory.count).most, proposer.field).into(y);
  release();
}

/** Moves y on from a rate that is known, and gives the best that was proven on the way. */
export function improve(
  equation: Equation,
  norms: Norms,
  y: Vector,
  slope: Vector,
  known: ThirdNorm,
  search: Search,
): ThirdNorm {
  let best = known;
  for (let rounds = 0; rounds < search.rounds && best.rate > 0 && best.rate < Infinity; rounds++) {
    iterate(equation, norms, y, slope, search.margin * best.rate);
    const next = thirdNormBy(equation, norms, y, slope);
    if (!(next.rate < (1 - PROGRESS) * best.rate)) break;
    best = next;
  }
  return best;
}

/** Improves on the plain rates where it can. They must have one for the largest entry. */
export function ratesByBarrier(equation: Equation, norms: Norms, plain: Rates): Rates {
  const { memory, nodes } = equation;
  const release = memory.mark();
  const [y, none] = [nodes.fill("", 1, memory.vector()), memory.zeros()];
  const best = improve(equation, norms, y, none, thirdNormBy(equation, norms, y, none), THOROUGH);
  release();
  return {
    weighted: isSymmetric(equation) ? Math.min(plain.weighted, best.rate) : plain.weighted,
    largest: plain.largest,
    third: best.rate < plain.third.rate ? best : plain.third,
  };
}

/** Whether A is, whatever sinks there are besides. */
export function isSymmetric(equation: Equation): boolean {
  return equation.asymmetry === 0 || (equation.isMMatrix && !equation.addedTerms.some(({ transport }) => transport));
}
