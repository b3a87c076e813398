// For a network with sinks. Between w and any other value each sink has a least slope, which is more ground. So the flow
// certificate holds on the network with that ground added, even for a body that only radiates.
import type { Vector } from "@rb/kernels";
import { type Bracket, type Equation, multigridSolver, multigridsOf, type Network, type Reach } from "@rb/network";
import type { Certificate, Certifier, Offer, Radius } from "./certificate.js";
import { etaOf } from "./flow.js";

/** Paths cost as much as ten steps. */
const STEPS_BEFORE_PATHS = 12;

const UNBOUNDED = { span: Number.POSITIVE_INFINITY, largest: Number.POSITIVE_INFINITY };

export class SinkCertifier implements Certifier {
  isProven: boolean;
  /** The reach of the network without the sinks, if it has a ground of its own. More ground only shortens it. */
  readonly #own: Reach | undefined;
  /** Of the last field that was looked at. */
  #reach: Pick<Reach, "span" | "largest">;
  #followsPaths = false;

  constructor(private readonly equation: Equation) {
    this.#own = equation.network.isGrounded() ? equation.network.reach() : undefined;
    this.#reach = this.#own ?? UNBOUNDED;
    this.isProven = this.#own !== undefined;
  }

  certify(offer: Offer): Certificate {
    const { equation } = this;
    const field = equation.admit(offer.field);
    const residual = equation.residualFor("solution");
    const release = equation.memory.mark();
    const network = this.#networkAt(field);
    const reach = this.#reachOf(network);
    const { rounding } = equation.residual(field, residual, reach?.nodes ?? network.zero);
    let eta = Number.POSITIVE_INFINITY;
    if (reach) {
      const task = { start: field, startResidual: residual, field, residual, refresh: (): void => {} };
      const flow = multigridSolver(multigridsOf(network)).propose(task).balance(residual);
      eta = etaOf(equation, network.weigh(flow, residual), rounding, reach);
    }
    release();
    this.isProven = reach !== undefined;
    return { field, residual, radius: this.radiusFor(eta), eta, rounding: eta < Infinity ? rounding : 0 };
  }

  radiusFor(eta: number): Radius {
    const widened = eta * (1 + 2 * this.equation.sumError);
    const { span, largest } = this.#reach;
    return widened + span < Infinity ? { l2: widened * span, max: widened * largest } : { l2: Infinity, max: Infinity };
  }

  afterStep({ field, steps }: Offer): boolean {
    const hasSharpened = steps >= STEPS_BEFORE_PATHS && this.sharpen();
    if (this.#reach.span < Infinity && !hasSharpened) return false;
    const release = this.equation.memory.mark();
    this.#reachOf(this.#networkAt(this.equation.admit(field)));
    release();
    return true;
  }

  sharpen(): boolean {
    if (this.#followsPaths) return false;
    this.#followsPaths = true;
    return true;
  }

  energy(): Bracket {
    return { lower: 0, upper: Number.POSITIVE_INFINITY };
  }

  #networkAt(w: Vector): Network {
    const { memory, network, addedTerms } = this.equation;
    const slope = memory.zeros();
    for (const term of addedTerms) term.addLeastSlope?.(w, slope);
    // A field that overflows proves nothing.
    if (!(memory.workspace.exact.sum(slope, memory.count) < Infinity)) memory.clear(slope);
    return network.withGround(slope);
  }

  /** Undefined if some region has no ground, even with the sinks. */
  #reachOf(network: Network): Reach | undefined {
    let reach = this.#own;
    if ((!reach || this.#followsPaths) && network.isGrounded()) {
      const { nodes, span, largest } = this.#followsPaths ? network.paths() : network.reach();
      const known = reach ?? network.reach();
      reach = { nodes, span: Math.min(span, known.span), largest: Math.min(largest, known.largest) };
    }
    this.#reach = reach ?? UNBOUNDED;
    return reach;
  }
}
