// If A has no positive entry off its diagonal, and some y > 0 has A y > 0 in every row, then A^-1 has no negative entry.
import type { Spread, Vector } from "@rb/kernels";
import { InputError } from "../input/input-error.js";
import { solveLinear } from "../iteration/linearised.js";
import type { Slot } from "../memory.js";
import { rootAbove } from "../rounding.js";
import { type Equation, UNLOADED } from "./equation.js";
import type { Solver } from "./proposer.js";

const MAX_STEPS = 300;
/** A y may fall this far short of V before a better y is worth its steps. */
export const GOOD_LIFT = 0.4;
/** The square of the largest 1 - A y / V from which y is first tried, and at which it has had its chance. */
const TRIED = { from: 0.3, until: 1e-14 };

const BARRIER: Slot<Barrier> = {};

export interface Barrier {
  y: Vector;
  /** A lower bound on (A + slope) y, which is positive in every free node. */
  lift: Vector;
  /** The least and the most of that over the volume. Only if the least is positive is y a barrier. */
  least: number;
  most: number;
  /** Upper bounds on y's largest value and its L2 norm. */
  height: number;
  norm: number;
}

export function emptyBarrier({ memory }: Equation): Barrier {
  return { y: memory.zeros(), lift: memory.vector(), least: 0, most: 0, height: Infinity, norm: Infinity };
}

/** Checks the barrier's y against A + diag(slope), whatever it holds, and sets the barrier's other parts. */
export function verifyBarrier(equation: Equation, slope: Spread, barrier: Barrier): void {
  const { memory, nodes, sumError: gamma } = equation;
  const { exact } = memory.workspace;
  const { y, lift } = barrier;
  const release = memory.mark();
  const scratch = memory.vector();
  equation.residualByNode(nodes.keepFree(y), lift, scratch, UNLOADED);
  const { leastValue, least, most } = exact.liftOf(nodes.count, y, slope, scratch, nodes.volume, lift);
  barrier.least = leastValue > 0 && least > 0 ? least : 0;
  barrier.most = most;
  barrier.height = exact.range(y, nodes.count).most;
  exact.multiply(scratch, nodes.volume, y, nodes.count);
  barrier.norm = rootAbove(exact.dot(scratch, y, nodes.count).value, gamma);
  release();
}

/**
 * Solves (A + diag(slope)) y = V roughly. `least` is left at 0 if that gives no barrier. It frees nothing, so that a
 * solver that is kept also keeps a hierarchy that it turns out to need.
 */
export function findBarrier(equation: Equation, slope: Vector, barrier: Barrier, solver?: Solver): void {
  const { memory, nodes } = equation;
  const volume = memory.vector();
  memory.workspace.exact.spreadOut(volume, nodes.volume, nodes.count);
  const proposer = solveLinear(equation, slope, volume, solver);
  let nextTry = TRIED.from;
  for (;;) {
    const isLast =
      proposer.exhausted || proposer.steps >= MAX_STEPS || proposer.remaining < TRIED.until * proposer.gained;
    if (isLast || proposer.remaining < nextTry * proposer.gained) {
      memory.copy(proposer.field, barrier.y);
      verifyBarrier(equation, slope, barrier);
      if (isLast || barrier.least >= GOOD_LIFT) break;
      nextTry = proposer.remaining / proposer.gained / 9;
    }
    proposer.step();
  }
}

/** The barrier of a linear equation, which serves all its loads. It throws if there is none. */
export function linearBarrier(equation: Equation): Barrier {
  return equation.memory.keep(BARRIER, () => {
    const barrier = emptyBarrier(equation);
    findBarrier(equation, equation.memory.zeros(), barrier, equation.solver());
    if (barrier.least === 0) throw refusalOf(equation);
    return barrier;
  });
}

/** The error for an equation that was not solved or certified. It blames the solver where the problem is sound. */
export function refusalOf(equation: Equation): InputError {
  const unproven = equation.unproven();
  if (!equation.solver().drains?.()) return unproven;
  return new InputError(
    "this problem has one solution, but the solver did not converge on it, so it gets no bracket. That happens where " +
      "what gathers in some region can leave only against a strong flow, or through a very poor conductor. Give that " +
      "region an outlet or a reaction, or calibrate the residuals on labelled queries for a statistical bound",
    unproven.field,
  );
}

export function notWellPosed(field: string, cause: string): InputError {
  return new InputError(
    `this problem cannot be proven well posed, so it gets no bracket: ${cause}. Check the problem, or calibrate its ` +
      "residuals on labelled queries for a statistical bound",
    field,
  );
}
