// When an enclosure is tight enough.
import { type Bracket, InputError } from "@rb/network";
import type { Brackets } from "./measures.js";

export const MEASURES = ["relative-l2", "l2", "energy", "max"] as const;

export type Measure = (typeof MEASURES)[number];

export type Limits = Partial<Record<Measure | "peak", number | readonly number[]>>;

export interface GoalOptions {
  /** What the tolerance applies to. Default: "relative-l2". */
  measure?: Measure;
  /** Refine until upper <= (1 + tolerance) lower. Default: 0.1. Infinity does only what the limits need. */
  tolerance?: number;
  /** Refine further while one of these lies inside its bracket. */
  limits?: Limits;
  /** Also refine the peak, to a width of 5 tolerances of the largest error. A limit on it does the same. */
  peak?: boolean;
}

type Key = keyof Brackets;

const KEYS = new Map<string, Key>([
  ["relative-l2", "relativeL2"],
  ["relativeL2", "relativeL2"],
  ["l2", "l2"],
  ["energy", "energy"],
  ["max", "max"],
  ["peak", "peak"],
]);

const PEAK_WIDTH = 5;

function keyOf(name: string, option: string): Key {
  const key = KEYS.get(name);
  if (key && (key !== "peak" || option === "limits")) return key;
  throw new InputError(`${option}: "${name}" is unknown; use one of ${MEASURES.join(", ")}`, option);
}

export class Goal {
  /** Whether the energy bracket has a say, and whether it alone decides. */
  readonly needsEnergy: boolean;
  readonly isEnergyOnly: boolean;
  readonly #key: Key;
  readonly #tolerance: number;
  readonly #limits: { key: Key; limit: number }[] = [];
  readonly #peak: boolean;

  constructor({ measure = "relative-l2", tolerance = 0.1, limits, peak = false }: GoalOptions) {
    if (!(tolerance >= 0)) throw new InputError(`tolerance must be 0 or more, but is ${tolerance}`, "tolerance");
    this.#key = keyOf(measure, "measure");
    this.#tolerance = tolerance;
    for (const [name, values] of limits ? Object.entries(limits) : []) {
      for (const limit of typeof values === "number" ? [values] : (values ?? [])) {
        if (Number.isNaN(limit)) throw new InputError(`the limit on ${name} is NaN; give a number`, "limits");
        this.#limits.push({ key: keyOf(name, "limits"), limit });
      }
    }
    this.#peak = peak || this.#limits.some(({ key }) => key === "peak");
    this.needsEnergy = this.#key === "energy" || this.#limits.some(({ key }) => key === "energy");
    this.isEnergyOnly = this.#key === "energy" && !this.#peak && this.#limits.every(({ key }) => key === "energy");
  }

  isWithinTolerance(brackets: Brackets): boolean {
    if (this.#tolerance === Number.POSITIVE_INFINITY) return true;
    const { lower, upper } = brackets[this.#key];
    return upper <= (1 + this.#tolerance) * lower;
  }

  /**
   * Whether an eta that is this share of the correction's energy norm must miss the tolerance. No radius is a smaller
   * share of the correction in its own norm, so that needs no survey.
   */
  isOutOfReach(share: number): boolean {
    return this.#key !== "energy" && share > this.#tolerance / 2;
  }

  isMet(brackets: Brackets): boolean {
    return this.isTight(brackets) && this.decidesLimits(brackets);
  }

  isTight(brackets: Brackets): boolean {
    if (!this.isWithinTolerance(brackets)) return false;
    return !(this.#peak && width(brackets.peak) > PEAK_WIDTH * this.#tolerance * brackets.max.lower);
  }

  decidesLimits(brackets: Brackets): boolean {
    return this.#limits.every(({ key, limit }) => brackets[key].upper <= limit || brackets[key].lower > limit);
  }
}

function width({ lower, upper }: Bracket): number {
  return upper - lower;
}
