// ||u_h - w||_N <= eta, the cost on N of any flow that carries w's residual to ground (Thomson's principle; Prager and
// Synge 1947). It needs (F(x) - F(y))'(x - y) >= coercivity ||x - y||_N^2, and assumes nothing of w or of the flow.
import {
  type Bracket,
  type Equation,
  type Purpose,
  type Reach,
  type RightSide,
  rootAbove,
  type Weight,
} from "@rb/network";
import type { Certificate, Certifier, Offer, Radius } from "./certificate.js";
import { energyBracket } from "./measures.js";
import { Sharpening } from "./sharpening.js";

/** A flow found through a graph's irregular blocks costs about this many times the best one. */
const SLACK_ON_GRAPH = 2.2;

export interface FlowCertificate extends Certificate {
  /** An upper bound on the root of w's own energy. */
  size: number;
  /** With no ground, an upper bound on the mean of w, which no flow sees. Else 0. */
  offset: number;
}

function orUnbounded(bound: number): number {
  return Number.isNaN(bound) ? Number.POSITIVE_INFINITY : bound;
}

/** Bounds a residual in the norm of N^-1, from a flow's weight and the residual's own rounding. */
export function etaOf({ nodes, sumError: gamma }: Equation, weight: Weight, rounding: number, reach: Reach): number {
  // ||x||_{N^-1} <= price ||x||_2, by either constant.
  const price = Math.min(reach.span / Math.sqrt(nodes.smallestVolume), reach.largest * Math.sqrt(nodes.count));
  const left = (weight.left + weight.leftRounding) * price;
  const least = weight.leftByVolume === undefined ? left : Math.min(left, weight.leftByVolume * reach.span);
  const unbalanced = least * (1 + 2 * gamma) + rounding;
  return orUnbounded((weight.cost + unbalanced) * (1 + gamma));
}

export class FlowCertifier implements Certifier<FlowCertificate> {
  readonly #constants: Sharpening;
  /** Bounds the rounding of the prediction's residual, as priced by this reach. */
  #start: { rounding: number; reach: Reach["nodes"] };

  /** `startRounding` is what `startFrom` gave; it matters only to the energy. */
  constructor(
    private readonly equation: Equation,
    startRounding = Number.POSITIVE_INFINITY,
    private readonly purpose: Purpose = "solution",
    private readonly rightSide: RightSide = equation.rightSide,
  ) {
    this.#constants = new Sharpening(equation, rightSide);
    this.#start = { rounding: startRounding, reach: this.#constants.reach.nodes };
  }

  get slack(): number | undefined {
    return this.equation.network.edges.faces ? undefined : SLACK_ON_GRAPH;
  }

  certify(offer: Offer): FlowCertificate {
    const { equation } = this;
    const { network, nodes, sumError: gamma } = equation;
    const { reach } = this.#constants;
    const field = equation.admit(offer.field, this.purpose);
    const residual = equation.residualFor(this.purpose);
    const { energy, rounding } = equation.residual(field, residual, reach.nodes, this.rightSide);
    const weight = network.weigh(offer.balance(residual), residual);
    const etaBy = (reach: Reach): number => etaOf(equation, weight, rounding, reach) / equation.coercivity;
    const { eta, radius } = this.#constants.settle(field, etaBy);
    const offset = equation.zeroMean?.offset(field, gamma) ?? 0;
    radius.l2 = orUnbounded(radius.l2 + offset * Math.sqrt(nodes.freeVolume) * (1 + gamma));
    radius.max = orUnbounded(radius.max + offset);
    return {
      field,
      residual,
      radius,
      eta,
      rounding: rounding / equation.coercivity,
      size: rootAbove(energy, gamma),
      offset,
    };
  }

  radiusFor(eta: number, peak: number): Radius {
    return this.#constants.forecast(eta, peak);
  }

  afterStep({ steps }: Offer): boolean {
    return this.#constants.afterStep(steps);
  }

  sharpen(): boolean {
    return this.#constants.followPaths();
  }

  energy({ field, eta, rounding, residual, offset }: FlowCertificate): Bracket {
    const { equation } = this;
    const { start, startResidual, zeroMean, sumError: gamma } = equation;
    const gain = equation.gain(field, residual);
    const reach = this.#constants.reach.nodes;
    if (reach !== this.#start.reach) this.#start = { reach, ...equation.residual(start, startResidual, reach) };
    // What is not symmetric in A spoils the identity by no more than an error in the residuals would.
    const errors =
      rounding + (this.#start.rounding + (equation.asymmetry && equation.asymmetry * eta)) / equation.coercivity;
    const leaked = zeroMean
      ? (offset + zeroMean.offset(start, gamma)) *
        (zeroMean.leak(startResidual, gamma) + zeroMean.leak(residual, gamma))
      : 0;
    return energyBracket(gain.value, gamma * gain.mass + leaked, eta, errors, gamma);
  }
}
