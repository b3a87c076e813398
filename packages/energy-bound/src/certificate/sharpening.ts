// From eta to a radius. Better constants than the equation's first reach are found only when a refinement needs them.
import type { Vector } from "@rb/kernels";
import type { Equation, Reach, RightSide } from "@rb/network";
import type { Radius } from "./certificate.js";
import { type LeastSource, leastSourceOf, reachUnder } from "./least-source.js";
import { WeakGround } from "./weak-ground.js";

/** Paths cost as much as two steps on a graph, and ten on a lattice, whose first reach is also far better. */
const STEPS_BEFORE_PATHS = {
  rough: { withSource: 7, without: 1 },
  fair: { withSource: 24, without: 12 },
};

/** A first reach is rough, too, where the smallest cell is under this share of the mean. */
const GRADED = 1e-4;

/** A smaller span gives a smaller eta, which gives a smaller span. */
const MAX_ROUNDS = 30;

/** A rough reach may add this share to eta, by what it charges for a flow's imbalance. */
const MAX_IMBALANCE = 0.25;

function radiusBy({ span, largest }: Reach, eta: number, gamma: number): Radius {
  const widened = eta * (1 + 2 * gamma);
  return { l2: widened * span, max: widened * largest };
}

function smaller(a: Radius, b: Radius | undefined): Radius {
  return b ? { l2: Math.min(a.l2, b.l2), max: Math.min(a.max, b.max) } : a;
}

export class Sharpening {
  reach: Reach;
  readonly #equation: Equation;
  readonly #rightSide: RightSide;
  readonly #isRough: boolean;
  #hasLooked = false;
  #hasPaths = false;
  #source: LeastSource | undefined;
  #weakGround: WeakGround | undefined;

  constructor(equation: Equation, rightSide: RightSide) {
    this.#equation = equation;
    this.#rightSide = rightSide;
    this.reach = equation.firstReach();
    this.#isRough = this.reach.isRough ?? false;
  }

  /** Spends a little on the constants, after a step that was not enough. True if it did. */
  afterStep(steps: number): boolean {
    const equation = this.#equation;
    const isFirst = this.#look();
    const { smallestVolume, count, freeVolume } = equation.nodes;
    const isGraded = smallestVolume * count < GRADED * freeVolume;
    const { withSource, without } = STEPS_BEFORE_PATHS[this.#isRough || isGraded ? "rough" : "fair"];
    return (steps >= (this.#source ? withSource : without) && this.followPaths()) || isFirst;
  }

  /** The radius that a certificate of this eta is expected to prove. It is only a forecast. */
  forecast(eta: number, peak: number): Radius {
    const reach = this.#source ? reachUnder(this.#equation, this.#source, this.reach, peak, eta) : this.reach;
    return smaller(radiusBy(reach, eta, this.#equation.sumError), this.#weakGround?.radiusFor(eta));
  }

  /** The field's eta and radius, and a lower reach if they prove one. `etaBy` gives eta from any reach that holds. */
  settle(field: Vector, etaBy: (reach: Reach) => number): { eta: number; radius: Radius } {
    if (this.#isRough) this.#look();
    // No span is under this, however small eta becomes.
    let least = 0;
    if (this.#source) {
      const { workspace, count } = this.#equation.memory;
      const peak = workspace.exact.range(field, count).most;
      for (let round = 0, before = Infinity; round < MAX_ROUNDS && this.reach.span < 0.99 * before; round++) {
        before = this.reach.span;
        this.reach = reachUnder(this.#equation, this.#source, this.reach, peak, etaBy(this.reach));
      }
      if (this.#isRough) least = reachUnder(this.#equation, this.#source, this.reach, peak, 0).span;
    }
    if (this.#isRough && etaBy(this.reach) > (1 + MAX_IMBALANCE) * etaBy({ ...this.reach, span: least }))
      this.followPaths();
    const eta = etaBy(this.reach);
    const radius = radiusBy(this.reach, eta, this.#equation.sumError);
    return { eta, radius: smaller(radius, this.#weakGround?.radius(field, this.#rightSide, eta)) };
  }

  /** Finds out, once, whether the loads or a weak ground offer better constants. False if already done. */
  #look(): boolean {
    if (this.#hasLooked) return false;
    this.#hasLooked = true;
    const equation = this.#equation;
    if (this.#rightSide === equation.rightSide) this.#source = leastSourceOf(equation);
    if (!this.#source) this.#weakGround = WeakGround.of(equation, this.reach);
    return true;
  }

  /** Prices each node by its own distance from ground, which matters where a few are far. False if already done. */
  followPaths(): boolean {
    if (this.#hasPaths) return false;
    this.#hasPaths = true;
    const { nodes, span, largest } = this.#equation.network.paths();
    this.reach = { nodes, span: Math.min(span, this.reach.span), largest: Math.min(largest, this.reach.largest) };
    return true;
  }
}
