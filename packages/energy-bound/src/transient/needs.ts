// When a rollout's brackets are tight enough, and which radius would make them so. No bound rests on it.
import { Goal, type GoalOptions } from "../certificate/goal.js";
import type { Brackets } from "../certificate/measures.js";
import { isOutputMet, type OutputBracket, type OutputLimits } from "../certificate/output-goal.js";
import type { FrameEvidence } from "./frame.js";

/** No radius is asked for that is this many powers of two under the field's own size. */
const DEPTH = 40;
/** A need is found to within this power of two. */
const RESOLUTION = 0.2;
const DEFAULT_TOLERANCE = 0.1;

export interface NeedsOptions extends GoalOptions {
  /** Refine every frame to the tolerance. Otherwise only the largest error over the frames is. */
  eachFrame?: boolean;
  outputLimits?: Record<string, OutputLimits>;
}

function errorOf({ lower, upper, predicted }: OutputBracket): number {
  return Math.max(lower - predicted, predicted - upper, 0);
}

export class Needs {
  readonly #goal: Goal;
  readonly #eachFrame: boolean;
  readonly #tolerance: number;
  readonly #outputLimits: (OutputLimits | undefined)[];
  /** The largest errors that are proven so far: of the field, and of each output. */
  #largest: Pick<Brackets, "l2" | "relativeL2" | "max"> | undefined;
  #largestOfOutputs: number[] = [];

  constructor(options: NeedsOptions, outputs: string[]) {
    const { eachFrame = false, tolerance = DEFAULT_TOLERANCE, outputLimits = {} } = options;
    this.#goal = new Goal(options);
    this.#eachFrame = eachFrame;
    this.#tolerance = tolerance;
    this.#outputLimits = outputs.map((name) => (Object.hasOwn(outputLimits, name) ? outputLimits[name] : undefined));
  }

  get needsEnergy(): boolean {
    return this.#goal.needsEnergy;
  }

  reset(): void {
    this.#largest = undefined;
    this.#largestOfOutputs = [];
  }

  /** Counts a frame towards the largest errors. */
  note(frame: FrameEvidence): void {
    const { l2, relativeL2, max } = frame.brackets();
    const largest = this.#largest ?? { l2, relativeL2, max };
    if (l2.lower > largest.l2.lower) largest.l2 = l2;
    if (relativeL2.lower > largest.relativeL2.lower) largest.relativeL2 = relativeL2;
    if (max.lower > largest.max.lower) largest.max = max;
    this.#largest = largest;
    this.#largestOfOutputs = this.#outputLimits.map((_, index) =>
      Math.max(this.#largestOfOutputs[index] ?? 0, errorOf(frame.output(index))),
    );
  }

  isWithinTolerance(frame: FrameEvidence): boolean {
    return this.#goal.isWithinTolerance(this.#credited(frame.brackets()));
  }

  /** Whether all that is asked holds of a frame, or would if its radius were `scale` times what it is. */
  isMet(frame: FrameEvidence, isLast: boolean, scale = 1): boolean {
    const brackets = frame.brackets(scale);
    if (!this.#goal.isTight(this.#credited(brackets)) || !this.#goal.decidesLimits(brackets)) return false;
    return this.#outputLimits.every((limits, index) => {
      if (frame.isSettled(index)) return true;
      const found = frame.output(index, scale);
      const widest = this.#eachFrame || isLast ? 0 : this.#tolerance * this.#largestOfOutputs[index];
      return isOutputMet(found, found.upper - found.lower <= widest ? Infinity : this.#tolerance, limits);
    });
  }

  /** The weighted size at which a frame would be met. It is infinite where the frame cannot tell. */
  sizeFor(frame: FrameEvidence, isLast: boolean): number {
    const { survey, known, radius } = frame.evidence;
    const own = Math.log2(Math.sqrt(survey.square + known.square || survey.change) / radius.l2);
    if (!Number.isFinite(own)) return Infinity;
    let [low, high] = this.isMet(frame, isLast) ? [0, own] : [Math.min(own - DEPTH, 0), 0];
    while (high - low > RESOLUTION) {
      // The need is seldom far from the radius, so look there first.
      const middle = high > 0 ? Math.min((low + high) / 2, 2 * low + 2) : Math.max((low + high) / 2, 2 * high - 2);
      if (this.isMet(frame, isLast, 2 ** middle)) low = middle;
      else high = middle;
    }
    return frame.size * 2 ** low;
  }

  /** About the same for a frame that has not been seen, if its error has this weighted size. */
  likelySizeFor(error: number): number {
    return (error * Math.max(this.#tolerance, DEFAULT_TOLERANCE)) / 2;
  }

  /** Only the largest error counts, so a frame may borrow its lower ends. */
  #credited(brackets: Brackets): Brackets {
    const largest = this.#largest;
    if (this.#eachFrame || !largest) return brackets;
    const raised = (key: keyof typeof largest): Brackets["l2"] =>
      largest[key].lower > brackets[key].lower
        ? { lower: largest[key].lower, upper: brackets[key].upper }
        : brackets[key];
    const { energy, mean, peak } = brackets;
    return { energy, l2: raised("l2"), relativeL2: raised("relativeL2"), max: raised("max"), mean, peak };
  }
}
