// |u_h - w| <= theta y, for a barrier y and theta = max |s_i| / (A y)_i: w + theta y and w - theta y are a
// supersolution and a subsolution. It needs no symmetry. A sink adds to A its least slope between w and any other value.
import type { Vector } from "@rb/kernels";
import {
  type Barrier,
  type Bracket,
  type Equation,
  emptyBarrier,
  findBarrier,
  GOOD_LIFT,
  linearBarrier,
  type Slot,
  verifyBarrier,
} from "@rb/network";
import type { Certificate, Certifier, Offer, Radius } from "./certificate.js";

const ROUNDING: Slot<Vector> = {};
const SLOPE: Slot<Vector> = {};
const BARRIER: Slot<Barrier> = {};

export class BarrierCertifier implements Certifier {
  readonly #barrier: Barrier;
  #hasTried = false;

  constructor(private readonly equation: Equation) {
    this.#barrier = equation.isLinear
      ? linearBarrier(equation)
      : { ...equation.memory.keep(BARRIER, () => emptyBarrier(equation)) };
  }

  /** Whether the last field that was certified had a barrier. */
  get isProven(): boolean {
    return this.#barrier.least > 0;
  }

  certify(offer: Offer): Certificate {
    const { equation } = this;
    const { memory, nodes } = equation;
    const field = equation.admit(offer.field);
    const residual = equation.residualFor("solution");
    const errors = memory.shared(ROUNDING);
    equation.residualByNode(field, residual, errors);
    if (!equation.isLinear) this.#fitTo(field);
    const found = memory.workspace.exact.barrierShare(nodes.count, residual, errors, this.#barrier.lift, nodes.volume);
    const eta = this.isProven && found.theta >= 0 ? found.theta : Number.POSITIVE_INFINITY;
    return { field, residual, radius: this.radiusFor(eta), eta, rounding: eta < Infinity ? found.rounding : 0 };
  }

  radiusFor(eta: number): Radius {
    const widened = eta * (1 + this.equation.sumError);
    const { norm, height } = this.#barrier;
    return widened < Infinity ? { l2: widened * norm, max: widened * height } : { l2: Infinity, max: Infinity };
  }

  /** The first barrier tells how far there is to go. */
  afterStep({ field }: Offer): boolean {
    if (this.equation.isLinear || this.isProven) return false;
    this.#fitTo(this.equation.admit(field));
    return true;
  }

  sharpen(): boolean {
    return false;
  }

  energy(): Bracket {
    return { lower: 0, upper: Number.POSITIVE_INFINITY };
  }

  /** Checks the barrier against the sinks' slopes at w, and finds another if it no longer suits them. */
  #fitTo(w: Vector): void {
    const { equation } = this;
    const slope = equation.memory.clear(equation.memory.shared(SLOPE));
    for (const term of equation.addedTerms) term.addLeastSlope?.(w, slope);
    if (this.#hasTried) verifyBarrier(equation, slope, this.#barrier);
    const { least, most } = this.#barrier;
    if (least < GOOD_LIFT / 2 || most > 4 / GOOD_LIFT) {
      const release = equation.memory.mark();
      findBarrier(equation, slope, this.#barrier);
      release();
    }
    this.#hasTried = true;
  }
}
