// -F(w), with a bound on its rounding in both norms.
import type { Spread, Vector } from "@rb/kernels";
import { type Equation, type RightSide, UNDERFLOW } from "@rb/network";
import type { Norms, Sizes } from "./norms.js";

/**
 * Where F is a network, ||x||_N <= root ||x||_C by Gershgorin's theorem, and |x_i| <= reach root ||x||_C. So the
 * rounding that the steady residual reports at this reach, times root, bounds its error in the norm of C^-1.
 */
interface Pricing {
  root: number;
  reach: Spread;
}

export class Force {
  readonly #rounding: Vector;
  readonly #pricing: Pricing | undefined;
  /** The last bound that the pricing gave. It is cheap but crude, so it serves only while that is negligible. */
  #priced = 0;

  constructor(
    private readonly equation: Equation,
    private readonly norms: Norms,
  ) {
    this.#rounding = equation.memory.vector();
    if (!equation.isNetwork || equation.nodes.freeVolume === 0) return;
    const root = Math.sqrt(2 * norms.sizeOf(equation.diagonal()).largest) * (1 + norms.gamma);
    this.#pricing = {
      root,
      reach: equation.memory.workspace.uniform((norms.weightedToLargest / root) * (1 + norms.gamma)),
    };
  }

  reset(): void {
    this.#priced = 0;
  }

  /** Writes it to `force`. The bound may be larger than need be by `negligible`, as a weighted size. */
  measure(w: Vector, force: Vector, negligible: number, rightSide?: RightSide): Sizes {
    const { equation, norms } = this;
    const most = negligible / norms.worstRatio;
    if (this.#pricing && this.#priced < most) {
      const weighted =
        equation.residual(w, force, this.#pricing.reach, rightSide).rounding * this.#pricing.root + UNDERFLOW;
      this.#priced = weighted;
      if (weighted < most) return { weighted, largest: weighted * norms.weightedToLargest };
    }
    equation.residualByNode(w, force, this.#rounding, rightSide);
    return norms.sizeOf(this.#rounding);
  }
}
