// Chooses the steps and orders of the backward differentiation formulas by what the certificate charges for them.
import type { Course } from "../certificate/course.js";
import { MAX_ORDER } from "../certificate/path.js";
import { ImplicitSolver } from "./implicit-solver.js";
import type { Solves } from "./solves.js";
import type { Stepper } from "./stepper.js";

/** By order, how fast steps may lengthen before the formula turns unstable. */
const MAX_RATIO = [0, 3, 2, 1.6, 1.35, 1.25];
const MIN_RATIO = 1e-3;
/** A step is taken again, shorter, if it costs this many times its share of the budget. */
const OVERDRAWN = 3;
/** The part of that share which the solver may leave. */
const SOLVER_SHARE = 0.25;
/** Extrapolation magnifies the last digits of a field by about this. */
const NOISE_GAIN = 30;

/** The weights that carry the polynomial through this many knots on to the step's end. */
function extrapolation(taus: Float64Array, count: number): number[] {
  const weights: number[] = [];
  for (let j = 1; j <= count; j++) {
    let weight = 1;
    for (let m = 1; m <= count; m++) if (m !== j) weight *= (1 - taus[m]) / (taus[j] - taus[m]);
    weights.push(weight);
  }
  return weights;
}

export class BdfStepper implements Stepper {
  /** The next step's length, as its cost would have it, and as stability would. */
  #step = Infinity;
  #stable = Infinity;
  #order = 1;
  /** The time since the course last started afresh, and the first step that it then took. */
  #elapsed = 0;
  #opening = Infinity;
  readonly #solver: ImplicitSolver;

  constructor(
    private readonly course: Course,
    private readonly solves: Solves,
  ) {
    this.#solver = new ImplicitSolver(course, solves);
  }

  logGrowth(duration: number, rate: number): number {
    return rate * duration;
  }

  advance(duration: number, budget: number, maxCycles: number): void {
    const { course, solves } = this;
    const solver = this.#solver;
    const start = solves.cycles;
    if (course.history === 1) this.#startAfresh(duration, budget);
    let left = budget;
    // Steps end at fractions of the frame, so that their exact lengths sum to its duration.
    for (let done = 0; done < 1; ) {
      const rest = (1 - done) * duration;
      const steps = Math.ceil(Math.max(rest / this.#step - 0.2, rest / this.#stable - 0.7));
      const next = steps > 1 ? done + (1 - done) / steps : 1;
      const h = (next - done) * duration;
      const cycles = maxCycles - (solves.cycles - start);
      if (cycles <= maxCycles / 4 || !(h > 1e-200)) {
        this.#finish(rest, left, cycles);
        return;
      }
      const damping = Math.max(-course.growth.weighted * h, 1);
      const share = (damping * Math.max(left, budget / 20)) / this.#stepsFor(rest, h);
      const noise = solver.noise(h);
      const order = Math.min(this.#order, course.history);
      const guess = extrapolation(course.tausFor(h), Math.min(order + 1, course.history));
      solver.solve(h, order, guess, SOLVER_SHARE * share, noise, cycles);
      const { defect, rounding } = course.offerPath(h, order);
      const excess = defect / Math.max(share, NOISE_GAIN * noise + 4 * rounding);
      const ratio = excess < Infinity ? Math.max(excess ** (-1 / (order + 1)), MIN_RATIO) : 0.1;
      if (!(excess <= OVERDRAWN)) {
        this.#step = h * 0.8 * ratio;
        if (ratio < 0.5) this.#order = Math.max(order - 1, 1);
        continue;
      }
      if (course.history === 1) this.#opening = h;
      course.accept();
      done = next;
      left -= defect / damping;
      this.#elapsed += h;
      this.#step = h * ratio;
      this.#stable = h * MAX_RATIO[order];
      // Once a stiff start has died away, a lower order lengthens its steps sooner.
      const isHeldBack = ratio > 4 && order > 2 && steps > 4;
      this.#order = isHeldBack ? order - 1 : Math.min(order + 1, MAX_ORDER);
    }
  }

  #startAfresh(duration: number, budget: number): void {
    const { norms, knots } = this.course;
    const speed = norms.sizeOf(knots[1].force).weighted;
    this.#step = this.#opening < Infinity ? this.#opening : Math.min(duration, budget / speed || duration);
    this.#stable = Infinity;
    this.#order = 1;
    this.#elapsed = 0;
  }

  /** About how many steps the rest of a frame takes, if they lengthen with the time since the start. */
  #stepsFor(rest: number, h: number): number {
    const age = Math.max(this.#elapsed, 6 * h);
    return Math.max((age / h) * Math.log1p(rest / age), 1);
  }

  /** The work has run out, so one straight step goes all the way. */
  #finish(h: number, goal: number, cycles: number): void {
    const [course, solver] = [this.course, this.#solver];
    if (!(solver.solve(h, 1, [1], goal, solver.noise(h), cycles) < Infinity)) solver.standStill();
    course.offerPath(h, 1);
    course.accept();
    this.#order = 1;
  }
}
