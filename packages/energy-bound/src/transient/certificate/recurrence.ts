// The numbers of a Krylov basis, and what follows from them alone. With K = A + rate C and F the force at the origin,
//
//     F = K v_0 + R_0,        rate C v_j = K (beta_j v_{j-1} + alpha_j v_j + v_{j+1}) + R_{j+1}.
//
// By a time t the solution moves by the sum of Re(weight (sC + A)^-1 F) over the contour's nodes, with s = z / t. As
// sC + A = K - sigma rate C, each of those systems is tridiagonal in the basis, and leaves the residual
//
//     R_0 + sigma (the sum of y_j R_{j+1}) + sigma y_{m-1} K v_m.
//
// Where A is symmetric, the spectral theorem bounds what that costs.
import { TERM_ERROR, UNDERFLOW } from "@rb/network";
import { CONTOUR, CONTOUR_ERROR } from "./contour.js";

export const MAX_BASIS = 32;

/** 256 roundings: more than a term meets in its vector, its row, the sum over the contour and that over the basis. */
export const EXPANSION_ERROR = 16 * TERM_ERROR;

/** The parts of a bound on ||d||_C. */
export interface ExpansionError {
  /** What the last vector's size counts for. */
  gain: number;
  /** The part that a longer basis would lessen, and the rest. */
  truncation: number;
  rest: number;
}

export class Recurrence {
  /** The vectors so far. All but the last are used. */
  length = 0;
  /** The weight of each vector in the move that was last found. */
  readonly weights = new Float64Array(MAX_BASIS);
  readonly #alphas = new Float64Array(MAX_BASIS);
  readonly #betas = new Float64Array(MAX_BASIS);
  /** Upper bounds on ||v_j||_C and ||R_j||_{C^-1}, and on the rounding that a weight of 1 on v_j brings. */
  readonly #sizes = new Float64Array(MAX_BASIS);
  readonly #defects = new Float64Array(MAX_BASIS);
  readonly #doubts = new Float64Array(MAX_BASIS);
  /** y_j / y_{j-1}. */
  readonly #ratios = { re: new Float64Array(MAX_BASIS), im: new Float64Array(MAX_BASIS) };
  #last: { t: number; slip: number; length: number; error: ExpansionError } | undefined;

  constructor(
    readonly rate: number,
    /** A >= decay C, and it is not negative. */
    private readonly decay: number,
    /** The share of a vector's size that is allowed for rounding. */
    private readonly share: number,
  ) {}

  /** Notes a vector that is its solve less alpha times the last one, and beta times the one before. */
  push(alpha: number, beta: number, size: number, defect: number): void {
    const [j, sizes] = [this.length++, this.#sizes];
    sizes[j] = size;
    this.#defects[j] = defect;
    if (j === 0) return;
    this.#alphas[j - 1] = alpha;
    this.#betas[j - 1] = beta;
    const before = j > 1 ? Math.abs(beta) * sizes[j - 2] : 0;
    this.#doubts[j - 1] = this.share * (size + (1 + Math.abs(alpha)) * sizes[j - 1] + before);
  }

  /** Finds the `weights` of the move by time t, and bounds its error. The exact time may be off by `slip` of t. */
  move(t: number, slip = 0): ExpansionError {
    const { length } = this;
    const last = this.#last;
    if (last?.t === t && last.slip === slip && last.length === length) return last.error;
    this.#last = { t, slip, length, error: this.#integrate(t, slip) };
    return this.#last.error;
  }

  #integrate(t: number, slip: number): ExpansionError {
    const { rate, decay, weights } = this;
    const [alphas, betas, sizes, defects, doubts] = [
      this.#alphas,
      this.#betas,
      this.#sizes,
      this.#defects,
      this.#doubts,
    ];
    const { re: ratioRe, im: ratioIm } = this.#ratios;
    const used = Math.max(this.length - 1, 0);
    // In units of 1 / t.
    const [shift, least] = [rate * t, decay * t];
    let [gain, rest] = [0, (CONTOUR_ERROR + 2 * slip) * Math.max(shift, 1) * (sizes[0] + defects[0] / rate)];
    weights.fill(0);
    for (const node of CONTOUR) {
      const sigmaRe = 1 - node.re / shift;
      const sigmaIm = -node.im / shift;
      // Elimination from the last row. It leaves 1 over the first pivot, which is y_0.
      let yRe = 1;
      let yIm = 0;
      for (let j = used - 1, belowRe = 0, belowIm = 0; j >= 0; j--) {
        const re = alphas[j] + belowRe;
        const pivotRe = 1 - (sigmaRe * re - sigmaIm * belowIm);
        const pivotIm = -(sigmaRe * belowIm + sigmaIm * re);
        const inverse = 1 / (pivotRe * pivotRe + pivotIm * pivotIm);
        if (!(inverse > 1e-200 && inverse < 1e200)) return { gain: Infinity, truncation: Infinity, rest: Infinity };
        yRe = pivotRe * inverse;
        yIm = -pivotIm * inverse;
        ratioRe[j] = sigmaRe * yRe - sigmaIm * yIm;
        ratioIm[j] = sigmaRe * yIm + sigmaIm * yRe;
        belowRe = betas[j] * ratioRe[j];
        belowIm = betas[j] * ratioIm[j];
      }
      const sigma = Math.sqrt(sigmaRe * sigmaRe + sigmaIm * sigmaIm) + TERM_ERROR;
      let [last, defect, doubt] = [1, defects[0], 0];
      for (let j = 0; j < used; j++) {
        if (j > 0) {
          const re = ratioRe[j] * yRe - ratioIm[j] * yIm;
          yIm = ratioRe[j] * yIm + ratioIm[j] * yRe;
          yRe = re;
        }
        weights[j] += node.weightRe * yRe - node.weightIm * yIm;
        const y = Math.abs(yRe) + Math.abs(yIm) + UNDERFLOW;
        last = sigma * y;
        defect += last * defects[j + 1];
        doubt += y * doubts[j];
      }
      // Over all eigenvalues x: the most of 1 / |z + x|, and of (shift + x) / |z + x|.
      const nearest = Math.max(least, -node.re);
      const ofDefect = 1 / Math.sqrt((node.re + nearest) * (node.re + nearest) + node.im * node.im);
      const reach = (shift + nearest) * ofDefect;
      const ofVector = Math.sqrt(1 + reach * reach);
      gain += node.size * ofVector * last;
      rest += node.size * (t * ofDefect * defect + ofVector * ((1 + sigma) * doubt + this.share * sizes[0]));
    }
    return { gain, truncation: gain * sizes[used], rest };
  }
}
