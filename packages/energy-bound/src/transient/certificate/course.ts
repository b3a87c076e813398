// A field w that runs its own course from the initial one, with a proven bound on its distance from the solution.
// Each step is offered from outside and measured here, so a bad one can only make the bound large.
import type { Vector } from "@rb/kernels";
import { type Equation, InputError, type Proposer, type Slot, TERM_ERROR, type Value } from "@rb/network";
import type { Radius } from "../../certificate/certificate.js";
import { isSymmetric, ratesByBarrier } from "./barrier-growth.js";
import { Damping } from "./damping.js";
import { Expansion } from "./expansion.js";
import { FlowDefect } from "./flow-defect.js";
import { Force } from "./force.js";
import { afterEulerStep, afterTime, growthRates, type Rates } from "./growth.js";
import { Knot } from "./knot.js";
import { addSizes, lesser, Norms, noSize, type Sizes } from "./norms.js";
import { MAX_ORDER, Path } from "./path.js";
import { PolynomialDefect } from "./polynomial-defect.js";
import { Sinks } from "./sinks.js";

/** 32 roundings. A term meets 11 as it is summed, 4 in its weight, and 4 in h and its product with that. */
const COMBINATION_ERROR = 2 * TERM_ERROR;
const UP = 1 + COMBINATION_ERROR;

/** The logarithm of the growth over a rollout, from which each closer bound on it is worth its work. */
const WORTH = { barrier: 1, damping: 10 };

const COURSE: Slot<Course> = {};

/** What a step would add to the weighted size before growth or decay, and how much of that is owed to rounding. */
export interface Cost {
  defect: number;
  rounding: number;
}

/** A size after a step, from that before it, the norm that measures the defect, and a rate of growth. */
type Carry = (size: number, norm: keyof Sizes, rate: number) => number;

export class Course {
  readonly norms: Norms;
  /** Set where an implicit Euler step can be priced by a flow. */
  readonly flows: FlowDefect | undefined;
  /** mu, in each norm. */
  growth: Rates;
  /** Whether each step counts the sinks' slopes against that. */
  isDamped = false;
  /** The first is the candidate for the next step, and the second is where w stands. Older ones follow. */
  readonly knots: Knot[];
  /** How many of them, after the candidate, have been measured under these loads. */
  history = 0;
  /** Bounds the solution less w. */
  size: Sizes = noSize();
  /** Bounds it in the third norm. */
  inThird = 0;
  /** The expansion that w is following, while it holds. */
  expansion: Expansion | undefined;
  readonly #plainGrowth: Rates;
  #closerGrowth: Rates | undefined;
  readonly #scratch: Vector;
  readonly #force: Force;
  readonly #defect: PolynomialDefect;
  readonly #sinks: Sinks | undefined;
  readonly #damping: Damping | undefined;
  readonly #path = new Path();
  readonly #taus = new Float64Array(MAX_ORDER + 2);
  #offered: (Sizes & { inThird: number }) | undefined;

  /** Its vectors stay with the operator, for its next rollout. */
  static on(equation: Equation): Course {
    return equation.memory.keep(COURSE, () => new Course(equation));
  }

  private constructor(readonly equation: Equation) {
    const { memory } = equation;
    this.norms = new Norms(equation);
    if (equation.zeroMean) throw new InputError("a problem in time needs no gauge; leave it out", "gauge");
    this.#plainGrowth = growthRates(equation, this.norms);
    this.growth = this.#plainGrowth;
    this.knots = Array.from({ length: MAX_ORDER + 2 }, () => new Knot(memory));
    this.#scratch = memory.vector();
    this.flows = FlowDefect.on(equation, this.norms, this.growth.weighted);
    this.#force = new Force(equation, this.norms);
    this.#defect = new PolynomialDefect(memory, this.norms);
    this.#sinks = equation.isLinear ? undefined : new Sinks(equation, this.norms, this.knots);
    this.#damping = this.#sinks && new Damping(equation, this.norms);
  }

  get field(): Vector {
    return this.knots[1].field;
  }

  get radius(): Radius {
    return this.norms.radiusOf(this.size);
  }

  /** Whether A is symmetric and positive semidefinite, with no sinks, as an expansion needs. */
  get canExpand(): boolean {
    return this.equation.isLinear && isSymmetric(this.equation) && this.growth.weighted <= 0;
  }

  /** Bounds growth more closely, if there could be much of it in this time. Call it before `start`. */
  expectDuration(duration: number): void {
    const plain = this.#plainGrowth;
    const logGrowth = ({ weighted, third }: Rates): number => duration * Math.min(weighted, third.rate);
    [this.growth, this.isDamped] = [plain, false];
    if (logGrowth(plain) < WORTH.barrier || plain.largest === Infinity) return;
    this.#closerGrowth ??= ratesByBarrier(this.equation, this.norms, plain);
    this.growth = this.#closerGrowth;
    this.isDamped = this.#damping !== undefined && logGrowth(this.growth) > WORTH.damping;
  }

  start(initial: Value): void {
    const { nodes, memory } = this.equation;
    const { least } = memory.workspace.exact.range(nodes.fill("initial", initial, this.field), memory.count);
    if (Number.isNaN(least)) nodes.requireFinite("initial", initial);
    this.size = noSize();
    this.inThird = 0;
    this.history = 1;
    this.expansion = undefined;
    this.#force.reset();
    this.#damping?.reset();
    this.#measureForce(this.knots[1]);
  }

  /** Call it when the loads may have changed. If they have, older knots are of no use, and are forgotten. */
  reload(): void {
    const { knots, norms } = this;
    this.expansion = undefined;
    this.equation.memory.copy(knots[1].force, knots[0].force);
    this.#measureForce(knots[1]);
    norms.sum.add(1, knots[1].force).add(-1, knots[0].force);
    if (norms.sizeOfSum().weighted > knots[1].forceDoubt.weighted || this.history === 0) this.history = 1;
    for (let j = 2; j <= this.history; j++) this.#measureForce(knots[j]);
  }

  /** The times of the knots, in steps of h from where w stands. */
  tausFor(h: number): Float64Array {
    const taus = this.#taus;
    taus[0] = 1;
    for (let j = 2; j <= this.history; j++) taus[j] = taus[j - 1] - this.knots[j - 1].step / h;
    return taus;
  }

  /**
   * Measures whatever has been written to the candidate's field. An offer needs this first.
   * `negligible` is a rounding of F that would not matter, and so need not be bounded closely.
   */
  measure(negligible = 0): void {
    const { norms, knots } = this;
    const { capacity } = norms;
    const [candidate, last] = knots;
    this.#offered = undefined;
    this.expansion = undefined;
    this.equation.nodes.keepFree(candidate.field);
    this.#measureForce(candidate, negligible);
    capacity.multiply(norms.sum.add(1, candidate.field).add(-1, last.field).into(this.#scratch), candidate.stored);
    // The product's error is a share of C |D|, whose size is at most that of C D over `least`.
    const share = COMBINATION_ERROR + (2 * (capacity.error + Number.EPSILON)) / capacity.least;
    candidate.storedDoubt = addSizes(noSize(), share, norms.sizeOf(candidate.stored));
  }

  /** Offers the candidate as an implicit Euler step, whose defect is -F(w_0) - C (w_0 - w_1) / h. A proposer adds a flow. */
  offerEulerStep(h: number, proposer?: Pick<Proposer, "balance">): Cost {
    const { norms } = this;
    const [candidate] = this.knots;
    const rounding = addSizes({ ...candidate.storedDoubt }, h, candidate.forceDoubt);
    norms.sum.add(h, candidate.force).add(-1, candidate.stored);
    const defect = norms.sizeOfSum();
    const byFlow = proposer && this.flows?.measure(candidate, h, proposer);
    if (byFlow !== undefined && byFlow < defect.weighted) defect.weighted = byFlow;
    addSizes(defect, 1, rounding);
    candidate.step = h;
    const after: Carry = (size, norm, rate) => afterEulerStep(size, UP * defect[norm], rate, h);
    // The sinks' slopes are wanted at the step's end, which a straight path holds.
    this.#path.fit(1, this.tausFor(h));
    this.#offer(after, after(this.size.largest, "largest", this.growth.largest));
    return { defect: defect.weighted, rounding: rounding.weighted };
  }

  /** Offers it as the end of a polynomial through the last `order` knots. Its defect is -F(w) - C w'. */
  offerPath(h: number, order: number): Cost {
    if (!(order >= 1 && order <= Math.min(this.history, MAX_ORDER))) throw new RangeError(`no path has order ${order}`);
    const { knots } = this;
    const path = this.#path;
    path.fit(order, this.tausFor(h));
    const { mean, most } = this.#defect.measure(path, knots, h);
    const rounding = noSize();
    for (let i = 0; i <= order; i++) {
      addSizes(rounding, path.largestWeight(0) * h, knots[i].forceDoubt);
      if (i < order) addSizes(rounding, 2 * order * path.scale, knots[i].storedDoubt);
    }
    addSizes(mean, 1, rounding);
    addSizes(most, 1, rounding);
    const bend = this.#sinks?.bend(path, knots);
    if (bend) {
      addSizes(mean, h / 12, bend.sizes);
      addSizes(most, h / 8, bend.sizes);
      addSizes(rounding, h / 12, bend.rounding);
    }
    knots[0].step = h;
    const after: Carry = (size, norm, rate) => afterTime(size, UP * mean[norm], UP * most[norm], rate, h);
    this.#offer(after, after(this.size.largest, "largest", Math.max(this.growth.largest, 0)));
    return { defect: mean.weighted, rounding: rounding.weighted };
  }

  /** Takes the step that was last offered. */
  accept(): void {
    if (!this.#offered) throw new RangeError("no step has been offered");
    const { weighted, largest, inThird } = this.#offered;
    this.size = this.norms.sharpened({ weighted: lesser(weighted, inThird * this.growth.third.loss), largest });
    this.inThird = lesser(inThird, this.size.weighted);
    this.#offered = undefined;
    this.knots.unshift(this.knots.pop() as Knot);
    this.history = Math.min(this.history + 1, MAX_ORDER + 1);
  }

  /** Starts an expansion from where w stands. It takes the other knots' vectors. */
  expand(rate: number): Expansion {
    if (!this.canExpand) throw new RangeError("this equation has no expansion");
    const { equation, norms, growth, knots, size } = this;
    if (this.history === 0) this.#measureForce(knots[1]);
    this.history = 1;
    this.#offered = undefined;
    const spare = knots.toSpliced(1, 1).flatMap(({ field, force, stored }) => [field, force, stored]);
    this.expansion = new Expansion(equation, norms, this.#force, growth.weighted, spare, knots[1], size.weighted, rate);
    return this.expansion;
  }

  /** Follows the expansion for a time h. The force at the new field is left for `expand` or `reload` to measure. */
  leap(h: number): void {
    if (!this.expansion) throw new RangeError("there is no expansion to follow");
    this.size = this.norms.sharpened({ weighted: this.expansion.advance(h, this.field), largest: Infinity });
    this.inThird = this.size.weighted;
    this.history = 0;
  }

  /** No error is over `margin` in size during the step. Within that, the sinks' slopes count against growth. */
  #offer(after: Carry, margin: number): void {
    const { size, knots } = this;
    const slope = this.isDamped && margin < Infinity ? this.#sinks?.leastSlope(this.#path, knots, margin) : undefined;
    const growth = (slope && this.#damping?.ratesWith(slope, this.growth, knots[0].step)) || this.growth;
    this.#offered = {
      weighted: after(size.weighted, "weighted", growth.weighted),
      largest: after(size.largest, "largest", growth.largest),
      inThird: after(this.inThird, "weighted", growth.third.rate),
    };
  }

  #measureForce(knot: Knot, negligible = 0): void {
    const { norms } = this;
    const rounding = this.#force.measure(knot.field, knot.force, negligible);
    knot.forceDoubt = addSizes(rounding, COMBINATION_ERROR, norms.sizeOf(knot.force));
    this.#sinks?.measure(knot);
  }
}
