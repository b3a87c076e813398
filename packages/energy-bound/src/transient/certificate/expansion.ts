// The solution of a linear, symmetric equation under constant loads, as its field at an origin plus a sum of Krylov
// vectors (shift-and-invert Lanczos). Each solve is offered from outside and measured here. recurrence.ts has the bound.
import type { Vector } from "@rb/kernels";
import { type Equation, UNLOADED } from "@rb/network";
import type { Force } from "./force.js";
import { afterTime } from "./growth.js";
import type { Knot } from "./knot.js";
import type { Norms } from "./norms.js";
import { EXPANSION_ERROR, type ExpansionError, MAX_BASIS, Recurrence } from "./recurrence.js";

export class Expansion {
  readonly recurrence: Recurrence;
  /** The next solve, of K x = F and then of K x = rate C v for the last vector v. It starts at 0, with its residual. */
  candidate: Vector;
  readonly residual: Vector;
  /** The time from the origin to where the course stands. */
  elapsed = 0;
  #steps = 0;
  /** What is left by then of the error at the origin. */
  #carried: number;
  readonly #basis: Vector[] = [];
  readonly #origin: Vector;
  readonly #originRounding: number;
  /** The candidate's right side is this vector times this factor, and is off by this doubt. */
  readonly #target: Vector;
  #factor = 1;
  #doubt: number;
  readonly #stored: Vector;
  /** v'Cv of the last vector, and its ratio to that of the one before. They shape the basis, and no bound rests on them. */
  #square = 0;
  #beta = 0;
  #defect: number | undefined;

  /** It writes over the `spare` vectors. Any more are taken from the equation's memory, and are the caller's to free. */
  constructor(
    private readonly equation: Equation,
    private readonly norms: Norms,
    private readonly force: Force,
    private readonly growth: number,
    private readonly spare: Vector[],
    origin: Knot,
    size: number,
    rate: number,
  ) {
    const { memory } = equation;
    const { error, least } = norms.capacity;
    this.recurrence = new Recurrence(rate, -growth, (EXPANSION_ERROR + error) / least);
    this.#carried = size;
    this.#origin = memory.copy(origin.field, this.#vector());
    this.#originRounding = Number.EPSILON * norms.ofField(origin.field);
    this.#target = memory.copy(origin.force, this.#vector());
    this.#doubt = origin.forceDoubt.weighted;
    this.#stored = this.#vector();
    this.candidate = memory.clear(this.#vector());
    this.residual = memory.copy(origin.force, this.#vector());
  }

  get isFull(): boolean {
    return this.recurrence.length === MAX_BASIS;
  }

  /** Writes the candidate's residual, and bounds its weighted size, of which `negligible` would not matter. */
  measure(negligible: number): number {
    const { norms, candidate, residual } = this;
    this.equation.nodes.keepFree(candidate);
    const rounding = this.force.measure(candidate, residual, negligible * norms.worstRatio, UNLOADED).weighted;
    norms.capacity.multiply(candidate, this.#stored);
    norms.sum.add(this.#factor, this.#target).add(-this.recurrence.rate, this.#stored).add(1, residual).into(residual);
    this.#defect = norms.sizeOf(residual).weighted + rounding + this.#doubt;
    return this.#defect;
  }

  /** Makes the next vector of the candidate, as it was last measured. */
  extend(): void {
    if (this.#defect === undefined || this.isFull) throw new RangeError("the basis cannot be extended");
    const { norms, candidate, recurrence } = this;
    const { memory } = this.equation;
    const [basis, target, beta] = [this.#basis, this.#target, this.#beta];
    const along = (): number => memory.workspace.exact.dot(candidate, target, memory.count).value;
    const alpha = basis.length > 0 ? along() / this.#square || 0 : 0;
    if (basis.length > 0) {
      norms.sum.add(1, candidate).add(-alpha, basis[basis.length - 1]);
      norms.sum.add(-beta, basis[basis.length - 2]).into(candidate);
    }
    recurrence.push(alpha, beta, norms.ofField(candidate), this.#defect);
    basis.push(candidate);
    norms.capacity.multiply(candidate, target);
    const square = along();
    [this.#square, this.#beta] = [square, this.#square > 0 ? square / this.#square : 0];
    [this.#factor, this.#doubt, this.#defect] = [recurrence.rate, 0, undefined];
    this.candidate = memory.clear(this.#vector());
    norms.sum.add(this.#factor, target).into(this.residual);
  }

  /** The error after a further time h, and with it the weights of the vectors. */
  errorAfter(h: number): ExpansionError & { carried: number } {
    const { gain, truncation, rest } = this.recurrence.move(this.elapsed + h, (this.#steps + 2) * Number.EPSILON);
    const carried = afterTime(this.#carried, 0, 0, this.growth, h);
    return { gain, truncation, rest: rest + this.#originRounding, carried };
  }

  /** Goes on by h. Writes the field then, and bounds its weighted error. */
  advance(h: number, field: Vector): number {
    if (this.#basis.length === 0) throw new RangeError("an expansion needs a vector");
    const { sum } = this.norms;
    const { truncation, rest, carried } = this.errorAfter(h);
    const size = (carried + truncation + rest) * (1 + EXPANSION_ERROR);
    if (size < Infinity) for (const [j, vector] of this.#basis.entries()) sum.add(this.recurrence.weights[j], vector);
    sum.add(1, this.#origin).into(field);
    this.#carried = carried;
    this.elapsed += h;
    this.#steps++;
    return size;
  }

  #vector(): Vector {
    return this.spare.pop() ?? this.equation.memory.vector();
  }
}
