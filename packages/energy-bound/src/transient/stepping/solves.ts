// The solves of one rollout: the solver that they share, and when each may stop. No bound rests on anything here.
import type { Equation, Solver, Task } from "@rb/network";

/** A solver serves rates within this factor of its own, as it is. */
export const SAME_RATE = 1.02;
export const MAX_CYCLES = 200;
/** A defect is looked at once it is expected to be under this share of the goal. */
const CAUTION = 0.7;
/** A defect that ends under this share should have been looked at sooner. */
const OVERSOLVED = 0.03;

export class Solves {
  /** The work so far, in multigrid cycles. */
  cycles = 0;
  #kept: { rate: number; solver: Solver; release(): void } | undefined;
  #isStale = false;
  /** After one cycle, two, and more: the last defect over the solver's own estimate of it. */
  readonly #slack = [0, 0, 0];

  constructor(private readonly equation: Equation) {}

  /** Readies a solver for this rate, or keeps one whose rate is within the factor `reuse`. */
  prepare(rate: number, reuse: number): Solver {
    const mismatch = this.#kept ? Math.max(rate / this.#kept.rate, this.#kept.rate / rate) : Infinity;
    this.#isStale = mismatch > SAME_RATE && mismatch <= reuse;
    if (this.#kept && mismatch <= reuse) return this.#kept.solver;
    this.release();
    const release = this.equation.memory.mark();
    this.#kept = { rate, release, solver: this.equation.solver(rate) };
    return this.#kept.solver;
  }

  /** Frees the solver, and all that was reserved after it. Do so before loads are placed, since they may take memory. */
  release(): void {
    this.#kept?.release();
    this.#kept = undefined;
  }

  /** Refines until `measure`, which is about h times the residual's size, is under the goal. Returns its last value. */
  run(solver: Solver, task: Task, h: number, goal: number, maxCycles: number, measure: () => number): number {
    const proposer = solver.propose(task);
    const slack = this.#slack;
    const limit = Math.min(maxCycles, MAX_CYCLES);
    let [defect, rounds] = [Infinity, 0];
    while (rounds < limit) {
      if (this.#isStale && rounds > 0) proposer.restart();
      proposer.step();
      const isLast = ++rounds >= limit || proposer.steps >= limit || proposer.exhausted;
      const [stage, estimate] = [Math.min(rounds, 3) - 1, Math.sqrt(h * proposer.remaining)];
      if (!isLast && rounds % 4 > 0 && slack[stage] * estimate > CAUTION * goal) {
        // So that it is tried again in time.
        slack[stage] *= 0.97;
        continue;
      }
      const before = defect;
      defect = measure();
      slack[stage] = defect / estimate < Infinity ? defect / estimate : 0;
      if (!(defect > goal) || isLast) break;
      if (defect > 0.9 * before) proposer.stall();
    }
    if (defect < OVERSOLVED * goal) for (let stage = 0; stage < Math.min(rounds, 3) - 1; stage++) slack[stage] /= 2;
    this.cycles += Math.max(proposer.steps, rounds);
    return rounds > 0 ? defect : measure();
  }
}
