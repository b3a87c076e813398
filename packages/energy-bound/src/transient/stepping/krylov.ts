// Chooses where each expansion starts, its rate, its length and how closely each vector is solved for.
import type { Solver } from "@rb/network";
import type { Course } from "../certificate/course.js";
import type { Expansion } from "../certificate/expansion.js";
import type { Solves } from "./solves.js";
import type { Stepper } from "./stepper.js";

/** An expansion is meant to last for at most this many times its first frame. */
const WINDOW = 30;
/** The rate, times the geometric mean of the first time and the last. */
const RATE = 5;
/** Rounding of this share of a goal does not matter. */
const NEGLIGIBLE = 0.05;
/** The part of what is left of a frame's budget that one solve may take. */
const SOLVER_SHARE = 0.25;

export class KrylovStepper implements Stepper {
  #frame = 0;
  /** The next expansion's, as a multiple of its first frame. */
  #window = WINDOW;
  #solver!: Solver;
  /** The time from its origin that the expansion is meant for. */
  #horizon = 0;

  constructor(
    private readonly course: Course,
    private readonly solves: Solves,
    private readonly steps: readonly number[],
    /** Whether this frame has loads of its own, which the next one is then unlikely to share. */
    private readonly hasOwnLoads: () => boolean,
  ) {}

  logGrowth(duration: number, rate: number): number {
    return rate * duration;
  }

  advance(duration: number, budget: number, maxCycles: number): void {
    const { course, solves } = this;
    const end = solves.cycles + maxCycles;
    const allowed = course.size.weighted * Math.exp(course.growth.weighted * duration) + budget;
    const { expansion } = course;
    const lasts = expansion && expansion.elapsed + duration <= 1.001 * this.#horizon;
    if (!(lasts && this.#extend(expansion, duration, allowed, end, false))) {
      const isMet = this.#extend(this.#begin(duration), duration, allowed, end, true);
      if (!isMet && this.#horizon > duration) {
        this.#window = 1;
        this.#extend(this.#begin(duration), duration, allowed, end, true);
      }
      // As the field smooths, a basis lasts longer.
      this.#window = Math.min(4 * this.#window, WINDOW);
    }
    course.leap(duration);
    this.#frame++;
  }

  #horizonFrom(duration: number): number {
    const { steps } = this;
    let horizon = duration;
    if (this.hasOwnLoads()) return horizon;
    for (let n = this.#frame + 1; horizon + steps[n] <= this.#window * duration; n++) horizon += steps[n];
    return horizon;
  }

  #begin(duration: number): Expansion {
    this.#horizon = this.#horizonFrom(duration);
    const rate = RATE / Math.sqrt(duration * this.#horizon);
    this.solves.release();
    this.#solver = this.solves.prepare(rate, 1);
    return this.course.expand(rate);
  }

  /** Adds vectors until the error after `duration` is allowed, or the work ends. False if another basis could do better. */
  #extend(expansion: Expansion, duration: number, allowed: number, end: number, isFresh: boolean): boolean {
    const { recurrence } = expansion;
    for (;;) {
      const { gain, truncation, rest, carried } = expansion.errorAfter(duration);
      const room = allowed - carried;
      if (recurrence.length > 0) {
        if (truncation + rest <= room || this.solves.cycles >= end) return true;
        if (!isFresh && rest > 0.8 * room) return false;
        if (rest > room && truncation < 0.25 * rest) return true;
        if (expansion.isFull) return false;
      }
      const later = this.#horizon > duration ? recurrence.move(this.#horizon).gain : 0;
      // The solves together should leave a third of the room.
      const left = Math.max(room - 1.5 * rest, room / 10);
      this.#solve(expansion, (SOLVER_SHARE * left) / Math.max(gain, later), end - this.solves.cycles);
    }
  }

  #solve(expansion: Expansion, goal: number, maxCycles: number): void {
    const { candidate: field, residual } = expansion;
    const h = 1 / expansion.recurrence.rate;
    const measure = (): number => h * expansion.measure((NEGLIGIBLE * goal) / h);
    const task = { start: field, startResidual: residual, field, residual, refresh: measure };
    if (!(this.solves.run(this.#solver, task, h, goal, maxCycles, measure) < Infinity)) {
      this.course.equation.memory.clear(field);
      measure();
    }
    expansion.extend();
  }
}
