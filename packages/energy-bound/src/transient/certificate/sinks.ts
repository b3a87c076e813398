// With sinks g, the defect over a step is a polynomial, plus n = P - g(w), where P joins the knots' g(w_j) as w joins
// the w_j. n is 0 at both ends, so |n| <= tau (1 - tau) max |n''| / 2, and in each node
//
//     n'' = P'' - g''(w) w'^2 - g'(w) w''
//
// is enclosed by interval arithmetic. A polynomial lies in the hull of its Bernstein coefficients.
import type { Address, Vector } from "@rb/kernels";
import { type Equation, type Intervals, TERM_ERROR, type Term, UNDERFLOW } from "@rb/network";
import type { Knot } from "./knot.js";
import { addSizes, type Norms, noSize, type Sizes } from "./norms.js";
import { MAX_ORDER, type Path } from "./path.js";

/** 32 roundings, of which a coefficient's term meets 2 in its weight, 3 in the differences, and 8 in the sum. */
const HULL_ERROR = 2 * TERM_ERROR;

/** The layout of a hull's table in assembly/exact/time-sinks.ts, in bytes. */
const WIDTH = MAX_ORDER + 1;
const TABLE = { rows: 32, bytes: 32 + 8 * WIDTH * WIDTH };

/** -g(w) at a knot, and a bound on its error. */
interface Drawn {
  values: Vector;
  doubt: Sizes;
}

function fieldsOf({ order }: Path, knots: readonly Knot[]): Vector[] {
  return knots.slice(0, order + 1).map(({ field }) => field);
}

export class Sinks {
  readonly #terms: Term[];
  readonly #drawn = new Map<Knot, Drawn>();
  readonly #table: Address;
  readonly #zeros: Vector;
  readonly #low: Vector;
  readonly #high: Vector;
  readonly #slope: Intervals;
  readonly #curvature: Intervals;
  readonly #bend: Intervals;

  constructor(
    private readonly equation: Equation,
    private readonly norms: Norms,
    knots: readonly Knot[],
  ) {
    const { memory } = equation;
    const intervals = (): Intervals => ({ centre: memory.vector(), radius: memory.vector() });
    this.#terms = equation.addedTerms.filter(({ isLinear }) => !isLinear);
    for (const knot of knots) this.#drawn.set(knot, { values: memory.vector(), doubt: noSize() });
    this.#table = memory.workspace.reserve(TABLE.bytes);
    [this.#zeros, this.#low, this.#high] = [memory.zeros(), memory.vector(), memory.vector()];
    [this.#slope, this.#curvature, this.#bend] = [intervals(), intervals(), intervals()];
  }

  measure(knot: Knot): void {
    const { memory } = this.equation;
    const drawn = this.#drawn.get(knot) as Drawn;
    const size = memory.clear(this.#low);
    memory.clear(drawn.values);
    for (const term of this.#terms) term.subtract(knot.field, drawn.values, size, true);
    drawn.doubt = addSizes({ weighted: UNDERFLOW, largest: UNDERFLOW }, 2 * TERM_ERROR, this.norms.sizeOf(size));
  }

  /** Bounds the sizes of n'' over a step, and the part of that which is owed to the rounding of g. */
  bend(path: Path, knots: readonly Knot[]): { sizes: Sizes; rounding: Sizes } {
    const { memory, nodes } = this.equation;
    const { exact } = memory.workspace;
    const { count } = memory;
    const [low, high, slope, curvature, bend] = [this.#low, this.#high, this.#slope, this.#curvature, this.#bend];
    const fields = fieldsOf(path, knots);
    const drawn = fields.map((_, j) => this.#drawn.get(knots[j]) as Drawn);
    memory.copy(memory.clear(bend.centre), bend.radius);

    this.#hull(path, 0, 1, fields);
    this.#encloseDerivatives();
    this.#hull(path, 1, 1, fields);
    exact.subtractProduct(count, curvature.centre, curvature.radius, low, high, 1, bend.centre, bend.radius);
    this.#hull(path, 2, 1, fields);
    exact.subtractProduct(count, slope.centre, slope.radius, low, high, 0, bend.centre, bend.radius);
    const values = drawn.map((each) => each.values);
    this.#hull(path, 2, -1, values);
    exact.addLargestSize(count, bend.centre, low, high, bend.radius);

    const rounding = noSize();
    for (const { doubt } of drawn) addSizes(rounding, path.largestWeight(2), doubt);
    return { sizes: addSizes(this.norms.sizeOf(nodes.keepFree(bend.radius)), 1, rounding), rounding };
  }

  /** To within one rounding, a lower bound on the slope of g between the path and any field within `margin` of it. */
  leastSlope(path: Path, knots: readonly Knot[], margin: number): Vector {
    this.#hull(path, 0, 1, fieldsOf(path, knots), margin);
    this.#encloseDerivatives();
    return this.norms.sum.add(1, this.#slope.centre).add(-1, this.#slope.radius).into(this.#low);
  }

  /** Of g, from `low` to `high`. */
  #encloseDerivatives(): void {
    const { memory } = this.equation;
    for (const { centre, radius } of [this.#slope, this.#curvature]) memory.copy(memory.clear(centre), radius);
    for (const term of this.#terms) {
      if (!term.addDerivatives) throw new TypeError("a sink must bound its derivatives, to be followed in time");
      term.addDerivatives(this.#low, this.#high, this.#slope, this.#curvature);
    }
  }

  /** Encloses `sign` times a derivative in tau of the polynomial that joins these vectors. */
  #hull(path: Path, derivative: number, sign: number, vectors: Vector[], margin = 0): void {
    const { workspace, count } = this.equation.memory;
    const { f64, u32 } = workspace;
    const table = this.#table;
    const rows = path.order + 1 - derivative;
    f64.fill(0, table / 8, (table + TABLE.bytes) / 8);
    u32.fill(this.#zeros, table / 4, table / 4 + WIDTH).set(vectors, table / 4);
    for (let i = 0; i < rows; i++) {
      const row = (table + TABLE.rows) / 8 + i * WIDTH;
      for (let j = 0; j < vectors.length; j++) f64[row + j] = sign * path.ofKnotIn(derivative, i, j);
    }
    // A straight path has no second derivative, which a row of zeros says.
    workspace.exact.hull(
      table,
      Math.max(rows, 1),
      path.largestWeight(derivative),
      HULL_ERROR,
      margin,
      count,
      this.#low,
      this.#high,
    );
  }
}
