// Proposes the end of a step by a backward differentiation formula, of which implicit Euler is the first.
// No bound rests on anything here.
import type { Vector } from "@rb/kernels";
import type { Slot, Task } from "@rb/network";
import type { Course } from "../certificate/course.js";
import { MAX_ORDER } from "../certificate/path.js";
import { MAX_CYCLES, SAME_RATE, type Solves } from "./solves.js";

/** A solver serves rates up to this factor from its own, but slowly. That pays unless it is a lattice's, which costs only a cycle to build. */
const NEAR_RATE = 1.2;
/** Above this many times the noise, a first guess's defect may be taken from those of the knots. */
const CLEAR_OF_NOISE = 1e4;
/** Rounding of this share of the goal does not matter, even as a path magnifies it. */
const NEGLIGIBLE = 1e-3;
/** A forecast whose defect is under this share of the goal needs no cycle. Higher orders would magnify that defect. */
const GOOD_GUESS = 0.3;
/** About what a flow costs over the error's energy. */
const FLOW_SLACK = 2;

const VECTORS: Record<"anchor" | "residual" | "change" | "stored", Slot<Vector>> = {
  anchor: {},
  residual: {},
  change: {},
  stored: {},
};

export class ImplicitSolver {
  readonly #course: Course;
  readonly #anchor: Vector;
  readonly #residual: Vector;
  readonly #refresh: Task["refresh"];
  /** The weight of each knot in dw/dtau at the step's end. */
  readonly #slopes = new Float64Array(MAX_ORDER + 1);
  /** The defects that an error of 1 in each node leaves, through A and through C. */
  readonly #noise: { perTime: number; perStep: number };
  #rate = 0;
  #order = 1;
  #hasAnchor = false;

  constructor(
    course: Course,
    private readonly solves: Solves,
  ) {
    const { equation, norms } = course;
    const { memory, network } = equation;
    const [anchor, residual, change, stored] = Object.values(VECTORS).map((slot) => memory.shared(slot));
    this.#course = course;
    this.#anchor = anchor;
    this.#residual = residual;
    this.#noise = {
      perTime: norms.sizeOf(equation.diagonal()).weighted,
      perStep: norms.sizeOf(norms.capacity.lumped).weighted,
    };
    this.#refresh = (w) => {
      if (!this.#hasAnchor) this.#setAnchor();
      equation.residual(w, residual, network.zero);
      norms.capacity.multiply(norms.sum.add(1, w).add(-1, anchor).into(change), stored);
      norms.sum.add(1, residual).add(-this.#rate, stored).into(residual);
    };
  }

  /** The defect that the field's last digits leave in a step of length h. */
  noise(h: number): number {
    const { memory } = this.#course.equation;
    const { least, most } = memory.workspace.exact.range(this.#course.field, memory.count);
    return Number.EPSILON * Math.max(-least, most) * (h * this.#noise.perTime + this.#noise.perStep);
  }

  /**
   * Leaves a measured candidate whose defect at the step's end, times h, is under `wanted` if `maxCycles` allow.
   * No goal is sought under `noise`. `guess` has the first guess's weight on each knot, from where w stands. Returns that defect.
   */
  solve(h: number, order: number, guess: readonly number[], wanted: number, noise: number, maxCycles: number): number {
    const goal = Math.max(wanted, noise);
    const course = this.#course;
    const { field } = course.knots[0];
    const residual = this.#residual;
    this.#combine(guess);
    this.#setFormula(h, order);
    if (maxCycles <= 0) return this.#measure(h, goal);
    const { isNetwork, network } = course.equation;
    const solver = this.solves.prepare(this.#rate, isNetwork && network.edges.faces ? SAME_RATE : NEAR_RATE);
    if (course.equation.isLinear && goal > CLEAR_OF_NOISE * noise) this.#combineDefects(h, guess);
    else this.#refresh(field);
    const isForecast = order === 1 && guess.length > 1;
    if (isForecast && h * course.norms.sizeOf(residual).weighted < GOOD_GUESS * goal) return this.#measure(h, goal);
    const task = { start: field, startResidual: residual, field, residual, refresh: this.#refresh };
    return this.solves.run(solver, task, h, goal, maxCycles, () => this.#measure(h, goal));
  }

  /** For an implicit Euler step whose goal lies under the noise: refines in energy, and offers each field with a flow. */
  solveByFlows(h: number, wanted: number, maxCycles: number): number {
    const course = this.#course;
    const { field } = course.knots[0];
    const residual = this.#residual;
    const price = course.flows?.price(h) ?? 1;
    this.#combine([1]);
    this.#setFormula(h, 1);
    const solver = this.solves.prepare(this.#rate, 1);
    this.#refresh(field);
    const proposer = solver.propose({ start: field, startResidual: residual, field, residual, refresh: this.#refresh });
    let [defect, rounds] = [Infinity, 0];
    for (;;) {
      proposer.step();
      const isLast = ++rounds >= Math.min(maxCycles, MAX_CYCLES) || proposer.exhausted;
      if (!isLast && FLOW_SLACK * price * Math.sqrt(proposer.remaining) > Math.min(wanted, defect / 2)) continue;
      const before = defect;
      course.measure();
      defect = course.offerEulerStep(h, proposer).defect;
      if (!(defect > wanted) || isLast) break;
      if (defect > 0.9 * before) proposer.stall();
    }
    this.solves.cycles += rounds;
    return defect;
  }

  /** Makes the candidate the field as it stands, which is finite. */
  standStill(): void {
    const course = this.#course;
    course.equation.memory.copy(course.field, course.knots[0].field);
    course.measure();
  }

  #combine(guess: readonly number[]): void {
    const { knots, norms } = this.#course;
    for (let j = 0; j < guess.length; j++) norms.sum.add(guess[j], knots[j + 1].field);
    norms.sum.into(knots[0].field);
  }

  /** Where F is linear, the first guess's defect follows from what is known of the knots. */
  #combineDefects(h: number, guess: readonly number[]): void {
    const { knots, norms } = this.#course;
    const slopes = this.#slopes;
    for (let j = 0; j < guess.length; j++) norms.sum.add(guess[j], knots[j + 1].force);
    for (let m = 1, guessed = -1, known = slopes[0]; m < Math.max(guess.length, this.#order); m++) {
      guessed = m < guess.length ? guessed + guess[m - 1] : 0;
      known = m < this.#order ? known + slopes[m] : 0;
      norms.sum.add(-(slopes[0] * guessed + known) / h, knots[m].stored);
    }
    norms.sum.into(this.#residual);
  }

  #setFormula(h: number, order: number): void {
    const taus = this.#course.tausFor(h);
    const slopes = this.#slopes;
    slopes[0] = 0;
    for (let j = 1; j <= order; j++) {
      slopes[j] = 1 / (taus[j] - 1);
      for (let m = 1; m <= order; m++) if (m !== j) slopes[j] *= (1 - taus[m]) / (taus[j] - taus[m]);
      slopes[0] -= slopes[j];
    }
    this.#rate = slopes[0] / h;
    this.#order = order;
    this.#hasAnchor = false;
  }

  /** w' at the step's end is rate (w_0 - anchor). */
  #setAnchor(): void {
    const { knots, norms } = this.#course;
    for (let j = 1; j <= this.#order; j++) norms.sum.add(-this.#slopes[j] / this.#slopes[0], knots[j].field);
    norms.sum.into(this.#anchor);
    this.#hasAnchor = true;
  }

  #measure(h: number, goal: number): number {
    const { knots, norms } = this.#course;
    this.#course.measure((NEGLIGIBLE * goal) / h);
    norms.sum.add(h, knots[0].force);
    for (let m = 0, weight = 0; m < this.#order; m++) {
      weight += this.#slopes[m];
      norms.sum.add(-weight, knots[m].stored);
    }
    return norms.sizeOfSum().weighted;
  }
}
