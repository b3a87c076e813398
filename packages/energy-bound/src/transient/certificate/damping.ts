// Growth over one step, less what the sinks' slopes S take from it. Their least, over C, comes off every rate. Where A is
// symmetric, a barrier for A + S does better: it sees that diffusion drains a thin front, on which S vanishes.
import type { Vector } from "@rb/kernels";
import type { Equation } from "@rb/network";
import { improve, isSymmetric, thirdNormBy } from "./barrier-growth.js";
import type { Rates } from "./growth.js";
import type { Norms } from "./norms.js";

/** The barrier is improved each time that it has let errors grow by this, as a logarithm. */
const REFIT = 0.03;
const SEARCH = { rounds: 1, margin: 1.5 };

export class Damping {
  readonly #y: Vector;
  readonly #scaled: Vector;
  #grown = 0;

  constructor(
    private readonly equation: Equation,
    private readonly norms: Norms,
  ) {
    [this.#y, this.#scaled] = [equation.memory.vector(), equation.memory.vector()];
  }

  reset(): void {
    this.equation.nodes.fill("", 1, this.#y);
    this.#grown = 0;
  }

  /** `slope` is a lower bound on S throughout a step of length h, to within one rounding. */
  ratesWith(slope: Vector, { weighted, largest, third }: Rates, h: number): Rates {
    const { equation, norms } = this;
    const { workspace, count } = equation.memory;
    workspace.exact.multiply(this.#scaled, slope, norms.inverse, count);
    const least = workspace.exact.range(this.#scaled, count).least * (1 - norms.gamma);
    const less = (rate: number): number => (least > 0 ? rate - least + Number.EPSILON * Math.abs(rate - least) : rate);
    const rates = { weighted: less(weighted), largest: less(largest), third: { ...third, rate: less(third.rate) } };
    if (rates.weighted <= 0 || Number.isNaN(least) || !isSymmetric(equation)) return rates;

    let { rate } = thirdNormBy(equation, norms, this.#y, slope);
    if (rate === Infinity) this.reset();
    rate = Math.min(rate, rates.weighted);
    this.#grown += rate * h;
    if (this.#grown > REFIT) {
      ({ rate } = improve(equation, norms, this.#y, slope, { rate, loss: Infinity }, SEARCH));
      this.#grown = 0;
    }
    return { ...rates, weighted: rate };
  }
}
