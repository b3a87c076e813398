// What a rollout's time is, and the march through it.
import type { Vector } from "@rb/kernels";
import {
  type Equation,
  InputError,
  type Lease,
  type Loads,
  leaseEquation,
  type Problem,
  type Value,
} from "@rb/network";
import { Course } from "./certificate/course.js";
import { BdfStepper } from "./stepping/bdf.js";
import { EulerStepper } from "./stepping/euler.js";
import { KrylovStepper } from "./stepping/krylov.js";
import { Solves } from "./stepping/solves.js";
import type { Stepper } from "./stepping/stepper.js";

/** The cap on a frame's work, in multigrid cycles. */
export const DEFAULT_MAX_CYCLES = 50_000;

/** An expansion bounds the largest error only by way of the weighted one. Past this loss, its digits run out. */
const MAX_EXPANSION_LOSS = 1e6;

const STEP_RANGE = { least: 1e-60, most: 1e60 };

export interface Time {
  /** "exact" means the solution with no error in time. */
  scheme: "exact" | "implicit-euler";
  /** The time up to each frame from the one before. */
  steps: readonly number[];
  /** Implicit Euler steps to a frame. Default: 1. */
  substeps?: number;
  /** The field at time 0. Held nodes have their own values from then on. */
  initial: Value;
}

export const TIME_KEYS = ["scheme", "steps", "substeps", "initial"];

function requireTime({ scheme, steps, substeps, initial }: Time): void {
  if (scheme !== "exact" && scheme !== "implicit-euler") {
    throw new InputError(`scheme must be "exact" or "implicit-euler", but is ${scheme}`, "scheme");
  }
  if (!(steps?.length > 0)) throw new InputError("steps must list the time up to each frame", "steps");
  const bad = steps.findIndex((step) => !(step >= STEP_RANGE.least && step <= STEP_RANGE.most));
  if (bad >= 0) {
    const range = `from ${STEP_RANGE.least} to ${STEP_RANGE.most}`;
    throw new InputError(`each step must be positive (${range}), but step ${bad} is ${steps[bad]}`, "steps");
  }
  if (substeps !== undefined && scheme === "exact") {
    throw new InputError("substeps is for implicit-euler; the exact scheme has no steps of its own", "substeps");
  }
  if (substeps !== undefined && !(Number.isInteger(substeps) && substeps >= 1)) {
    throw new InputError(`substeps must be a whole number from 1, but is ${substeps}`, "substeps");
  }
  if (initial === undefined) throw new InputError("a rollout needs initial, the field at time 0", "initial");
}

/** One problem's way through the frames. It holds the problem's memory until it is closed. */
export class March {
  readonly course: Course;
  /** For each frame, the logarithm of the most that an error can grow on the way to it from the one before. */
  readonly logGrowths: number[];
  readonly #problem: Problem;
  readonly #time: Time;
  readonly #lease: Lease;
  readonly #solves: Solves;
  /** What is lost in going from the norm that the work is planned in to the weighted one. */
  readonly #loss: number;
  #stepper: Stepper;
  #loads: Loads | undefined;

  constructor(problem: Problem, time: Time) {
    requireTime(time);
    this.#problem = problem;
    this.#time = time;
    this.#lease = leaseEquation(problem);
    try {
      this.course = Course.on(this.equation);
      this.course.expectDuration(time.steps.reduce((sum, step) => sum + step));
      this.#solves = new Solves(this.equation);
      this.#stepper = this.#newStepper();
      ({ logGrowths: this.logGrowths, loss: this.#loss } = this.#chooseNorm());
    } catch (error) {
      this.#lease.release();
      throw error;
    }
  }

  get equation(): Equation {
    return this.#lease.equation;
  }

  get cycles(): number {
    return this.#solves.cycles;
  }

  /** The weighted size that the plan goes on from. */
  get carried(): number {
    return this.#loss === 1 ? this.course.size.weighted : this.#loss * this.course.inThird;
  }

  /** About the weighted size of a field's change from the initial one. */
  changeTo(field: Vector): number {
    const { course } = this;
    course.start(this.#time.initial);
    return course.norms.ofField(field, course.field);
  }

  /** Goes on to a frame from the one before, or for frame 0 from the initial field. */
  advance(frame: number, loads: Loads | undefined, budget: number, maxCycles: number): void {
    const hasOtherLoads = loads !== undefined || this.#loads !== undefined;
    if (hasOtherLoads) {
      this.#solves.release();
      this.#lease.load(loads ? this.#problem.withLoads(loads) : this.#problem);
      this.#loads = loads;
    }
    if (frame === 0) {
      this.course.start(this.#time.initial);
      this.#stepper = this.#newStepper();
    } else if (hasOtherLoads) this.course.reload();
    this.#stepper.advance(this.#time.steps[frame], budget / this.#loss, Math.min(maxCycles, Number.MAX_SAFE_INTEGER));
  }

  close(): void {
    this.#solves.release();
    this.#lease.release();
  }

  /** All norms are carried, but the work is planned for the third only where that costs less than growth would. */
  #chooseNorm(): { logGrowths: number[]; loss: number } {
    const { growth } = this.course;
    const { steps, substeps = 1 } = this.#time;
    const at = (step: number, rate: number) => this.#stepper.logGrowth(step, rate);
    const sumOf = (logGrowths: number[]) => logGrowths.reduce((sum, step) => sum + Math.max(step, 0), 0);
    const direct = Array.from(steps, (step) =>
      at(step, at(step, growth.weighted) < Infinity ? growth.weighted : growth.largest),
    );
    const inThird = Array.from(steps, (step) => at(step, growth.third.rate));
    const { loss } = growth.third;
    if (loss > 1 && sumOf(inThird) + Math.log(loss) < sumOf(direct)) return { logGrowths: inThird, loss };
    if (sumOf(direct) < Infinity) return { logGrowths: direct, loss: 1 };
    const [h, rate] = [
      steps[direct.indexOf(Infinity)] / substeps,
      Math.min(growth.weighted, growth.largest, growth.third.rate),
    ];
    throw new InputError(
      `an implicit Euler step of ${h} cannot be proven to have one solution, since errors may grow at a rate of ` +
        `${rate.toPrecision(3)}. Steps must be shorter than ${(1 / rate).toPrecision(3)}: give more substeps, ` +
        "or calibrate a residual of your own for a statistical bound",
      "time",
    );
  }

  #newStepper(): Stepper {
    const { scheme, substeps = 1 } = this.#time;
    const [course, solves] = [this.course, this.#solves];
    if (scheme === "implicit-euler") return new EulerStepper(course, solves, substeps);
    const losesMax = course.growth.largest < Infinity && course.norms.worstRatio > MAX_EXPANSION_LOSS;
    if (!course.canExpand || losesMax) return new BdfStepper(course, solves);
    return new KrylovStepper(course, solves, this.#time.steps, () => this.#loads !== undefined);
  }
}
