import { type Field, InputError, type Loads, type Problem, requireKeys, requireShape } from "@rb/network";
import { type Correction, correctionOf } from "../certificate/correction.js";
import type { Brackets } from "../certificate/measures.js";
import {
  type OutputBracket,
  type OutputSpecs,
  type PreparedOutputs,
  prepareOutputs,
  requireOutputLimits,
} from "../certificate/output-goal.js";
import { Budget } from "./budget.js";
import { FrameEvidence, type Gauge, gaugeOf } from "./frame.js";
import { Needs, type NeedsOptions } from "./needs.js";
import { DEFAULT_MAX_CYCLES, March, TIME_KEYS, type Time } from "./time.js";

export interface Frame {
  prediction: Field;
  /** They hold over the step that ends at this frame. Those that are left out are the problem's own. */
  loads?: Loads;
}

export interface Rollout extends Time {
  /** One for each step. A function must give the same frames each time, and then only one is kept in memory. */
  frames: readonly Frame[] | (() => Iterable<Frame> | AsyncIterable<Frame>);
}

export interface RolloutOptions extends NeedsOptions {
  /** The cap on work for a frame, in multigrid cycles. The brackets hold wherever it stops. */
  maxSteps?: number;
  outputs?: OutputSpecs | PreparedOutputs;
  /**
   * Give each frame its `corrected` and `errorMap`. A function takes them instead, so that they need not be kept.
   * It may be called for a frame more than once, and the last call counts.
   */
  correction?: boolean | ((frame: number, correction: Correction) => void);
}

export interface FrameEnclosure extends Omit<Brackets, "energy">, Partial<Correction> {
  time: number;
  /** The relative L2 error against the corrected field. It is no bound, but growth does not widen it. */
  estimate: number;
  outputs?: Record<string, OutputBracket>;
}

export interface RolloutEnclosure {
  /** Up to the last one before any divergence. */
  frames: FrameEnclosure[];
  /** The first frame that is not finite, if there is one. */
  divergedAt?: number;
  /** Whether the measure's brackets are within the tolerance. */
  converged: boolean;
  /** In multigrid cycles. */
  steps: number;
  /** The most by which the equation may magnify an early error by the last frame; 1 if it cannot. */
  growth: number;
}

const OPTIONS = [
  ...["measure", "tolerance", "limits", "peak", "eachFrame"],
  ...["maxSteps", "outputs", "outputLimits", "correction"],
];
const MAX_PASSES = 6;
const MAX_OPENINGS = 5;
/** Until the first frame has shown its error, that is taken to be this share of its change, or of its size if that is less. */
const LIKELY_ERROR = 0.005;
const LEAST_CHANGE = 1e-4;

class Enclosing {
  readonly #march: March;
  readonly #budget: Budget;
  readonly #gauges: Gauge[];
  readonly #needs: Needs;
  #found: FrameEvidence[] = [];
  #corrections: Correction[] = [];
  #divergedAt: number | undefined;

  constructor(
    march: March,
    private readonly rollout: Rollout,
    private readonly options: RolloutOptions,
  ) {
    const { equation } = march;
    const outputs = options.outputs ? prepareOutputs(options.outputs).on(equation) : [];
    const names = outputs.map(([name]) => name);
    if (options.outputLimits) requireOutputLimits(options.outputLimits, names);
    this.#march = march;
    this.#budget = new Budget(march.logGrowths, march.course.isDamped);
    this.#gauges = outputs.map(([name, output]) => gaugeOf(equation, name, output));
    // An error map's radius is that of the largest error, which may be far wider than the measure's.
    this.#needs = new Needs({ ...options, peak: options.peak || Boolean(options.correction) }, names);
    if (this.#needs.needsEnergy) throw new InputError("a rollout has no energy norm; use another measure", "measure");
  }

  /** The radius that a tolerance needs is known only once the error is, so a pass may call for a finer one. */
  async run(): Promise<RolloutEnclosure> {
    this.#budget.guess(await this.#sizes());
    let before: FrameEvidence[] = [];
    for (let passes = 1; ; passes++) {
      await this.#pass(passes === 1);
      const found = this.#found;
      if (passes === MAX_PASSES || found.every((frame, n) => this.#needs.isMet(frame, n === found.length - 1))) break;
      const needs = found.map((frame, n) => this.#needs.sizeFor(frame, n === found.length - 1));
      this.#budget.plan(needs);
      const canGain = ({ size }: FrameEvidence, n: number): boolean =>
        size > needs[n] && this.#budget.isReachable(n) && !(size > 0.9 * before[n]?.size);
      if (!found.some(canGain)) break;
      before = found;
    }
    return this.#result();
  }

  #frames(): Iterable<Frame> | AsyncIterable<Frame> {
    const { frames } = this.rollout;
    return typeof frames === "function" ? frames() : frames;
  }

  /** Of the prediction's frames. Reading them once more costs far less than a second pass would. */
  async #sizes(): Promise<number[]> {
    const { equation, norms } = this.#march.course;
    const sizes: number[] = [];
    for await (const { prediction } of this.#frames()) {
      if (sizes.length === this.rollout.steps.length) throw countsDiffer(sizes.length, "more");
      sizes.push(norms.ofField(equation.nodes.write("prediction", prediction, equation.start)));
    }
    return sizes;
  }

  async #pass(isFirst: boolean): Promise<void> {
    const { steps } = this.rollout;
    const { course } = this.#march;
    [this.#found, this.#corrections] = [[], []];
    this.#needs.reset();
    let need = 0;
    for await (const frame of this.#frames()) {
      const n = this.#found.length;
      if (n === steps.length) throw countsDiffer(steps.length, "more");
      if (!this.#takes(frame.prediction)) {
        this.#divergedAt = n;
        return;
      }
      const found =
        isFirst && n === 0 ? this.#open(frame) : this.#advance(n, frame, this.#budget.of(n, this.#march.carried, need));
      this.#found.push(found);
      if (isFirst) need = this.#needs.sizeFor(found, n === steps.length - 1);
      const { correction } = this.options;
      if (!correction) continue;
      const { max } = found.brackets();
      const fields = correctionOf(course.equation, frame.prediction, found.evidence.known, course, max.upper);
      if (correction === true) this.#corrections[n] = fields;
      else correction(n, fields);
    }
    if (this.#found.length < steps.length) throw countsDiffer(steps.length, `${this.#found.length}`);
  }

  /** Puts a prediction in the equation's `start`, unless it is not finite. */
  #takes(prediction: Field): boolean {
    const { equation } = this.#march;
    requireShape("prediction", prediction, equation.nodes.shape);
    try {
      equation.startFrom(prediction, equation.network.zero);
      if (!Number.isFinite(equation.known(prediction).change)) equation.nodes.requireFinite("prediction", prediction);
      return true;
    } catch (error) {
      if (error instanceof InputError && error.field === "prediction") return false;
      throw error;
    }
  }

  /** The first frame, again and again until it is fine enough for the frames to come. */
  #open(frame: Frame): FrameEvidence {
    const { equation, norms } = this.#march.course;
    const [change, own] = [this.#march.changeTo(equation.start), norms.ofField(equation.start)];
    const error = LIKELY_ERROR * Math.max(Math.min(change, own), LEAST_CHANGE * Math.max(change, own));
    let budget = this.#budget.of(0, 0, this.#needs.likelySizeFor(error));
    for (let openings = 1, size = Infinity; ; openings++) {
      this.#needs.reset();
      const found = this.#advance(0, frame, budget);
      budget = this.#budget.of(0, 0, this.#needs.sizeFor(found, this.rollout.steps.length === 1));
      if (found.size <= 1.5 * budget || !(found.size < 0.9 * size) || openings === MAX_OPENINGS) return found;
      size = found.size;
    }
  }

  #advance(n: number, { prediction, loads }: Frame, budget: number): FrameEvidence {
    this.#march.advance(n, loads, budget, this.options.maxSteps ?? DEFAULT_MAX_CYCLES);
    const found = new FrameEvidence(this.#march.course, prediction, this.#gauges);
    this.#needs.note(found);
    return found;
  }

  #result(): RolloutEnclosure {
    const march = this.#march;
    const times = timesOf(this.rollout.steps);
    const frames = this.#found.map((found, n): FrameEnclosure => {
      const { l2, relativeL2, max, mean, peak } = found.brackets();
      const frame = {
        time: times[n],
        l2,
        relativeL2,
        max,
        mean,
        peak,
        estimate: found.estimate,
        ...this.#corrections[n],
      };
      if (!this.options.outputs) return frame;
      return { ...frame, outputs: Object.fromEntries(this.#gauges.map(({ name }, i) => [name, found.output(i)])) };
    });
    return {
      frames,
      divergedAt: this.#divergedAt,
      converged: this.#found.every((found) => this.#needs.isWithinTolerance(found)),
      steps: march.cycles,
      growth: Math.exp(march.logGrowths.slice(0, frames.length).reduce((sum, step) => sum + Math.max(step, 0), 0)),
    };
  }
}

function countsDiffer(steps: number, frames: string): InputError {
  return new InputError(`there are ${steps} steps, but ${frames} frames; give one step for each frame`, "steps");
}

/** Compensated, and cut to 15 digits, so that three steps of 0.1 end at 0.3. They are labels, and enter no bound. */
function timesOf(steps: readonly number[]): number[] {
  let [sum, lost] = [0, 0];
  return Array.from(steps, (step) => {
    const next = sum + step;
    lost += sum >= step ? sum - next + step : step - next + sum;
    sum = next;
    return Number((sum + lost).toPrecision(15));
  });
}

/**
 * Guaranteed brackets for the error of each frame, against the solution that starts from the initial field and
 * follows the scheme exactly. Rounding is included, and so is all that accumulates from frame to frame.
 */
export async function encloseRollout(
  problem: Problem,
  rollout: Rollout,
  options: RolloutOptions = {},
): Promise<RolloutEnclosure> {
  requireKeys("encloseRollout", rollout, [...TIME_KEYS, "frames"]);
  requireKeys("encloseRollout", options, OPTIONS, "options");
  const { frames, steps } = rollout;
  const { maxSteps = 0 } = options;
  if (!(maxSteps >= 0)) throw new InputError(`maxSteps must be 0 or more, but is ${maxSteps}`, "maxSteps");
  if (typeof frames !== "function" && !Array.isArray(frames)) {
    throw new InputError("frames must be an array of { prediction }, or a function that yields them", "frames");
  }
  const march = new March(problem, rollout);
  try {
    if (Array.isArray(frames) && frames.length !== steps.length) throw countsDiffer(steps.length, `${frames.length}`);
    return await new Enclosing(march, rollout, options).run();
  } finally {
    march.close();
  }
}
