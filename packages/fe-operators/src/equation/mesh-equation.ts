import type { Spread, Vector } from "@rb/kernels";
import {
  type Capacity,
  Equation,
  type Exchange,
  type Field,
  InputError,
  type Known,
  multigridsOf,
  Network,
  NO_RUN,
  Nodes,
  type Output,
  type OutputSpec,
  type Range,
  type Reach,
  type ResidualSizes,
  type RightSide,
  rangeOf,
  type Slot,
  type Solver,
  type Survey,
  UNDERFLOW,
  type Value,
  valueAt,
  weightedSum,
} from "@rb/network";
import type { Elements } from "../mesh/elements.js";
import { locate } from "../mesh/locate.js";
import { meshSolver } from "../solver/mesh-solver.js";
import { type Boundary, BY_FIXED } from "./boundary.js";
import { coercivityOf } from "./coercivity.js";
import { flowOf } from "./flows.js";
import { type CheckedLoads, leastRate, placeLoads, type Supply } from "./loads.js";
import { type Matrix, NEAR_SHARE } from "./matrix.js";
import { meanOverElements } from "./mean.js";
import { Residual, withHeld } from "./residual.js";

const SOLVER: Slot<Solver> = {};
const CAPACITY: Slot<Capacity> = {};
const DIAGONAL: Slot<Vector> = {};
const COERCIVITY: Slot<number> = {};
const SCRATCH: Slot<Vector> = {};

const LOADED: RightSide = { supplies: [], isLinked: true };

export interface MeshTerms {
  k: Value;
  reaction: Value;
  capacity: Value | undefined;
  floats: boolean;
}

function networkOf({ elements, network }: Matrix, { roles, smallestVolume }: Boundary, floats: boolean): Network {
  const { memory, volumes } = elements;
  const nodes = new Nodes(memory, [memory.count], roles, memory.copy(volumes, memory.vector()), smallestVolume);
  const grounding = {
    field: "boundary",
    remedy: "give that part of the mesh a value or a film, or fix one of its nodes",
  };
  return new Network({
    nodes,
    edges: network.edges,
    links: NO_RUN,
    sink: nodes.keepFree(network.ground),
    floats,
    grounding,
  });
}

/** P1 Galerkin with exact integrals. Its mass matrices lie between their lumped forms over d + 2, and those forms. */
export class MeshEquation extends Equation<CheckedLoads> {
  readonly elements: Elements;
  readonly supply: Supply;
  /** The loaded problem's. */
  loads!: CheckedLoads;
  readonly #residual: Residual;
  /** The prediction's values in the held nodes, which `start` lacks. */
  readonly #startHeld: Float64Array;

  constructor(
    readonly matrix: Matrix,
    readonly boundary: Boundary,
    private readonly terms: MeshTerms,
  ) {
    super(networkOf(matrix, boundary, terms.floats));
    const { memory } = this;
    this.elements = matrix.elements;
    this.supply = { values: memory.vector(), magnitudes: memory.vector() };
    this.#residual = new Residual(matrix, this.network, this.supply, this.sumError);
    this.#startHeld = new Float64Array(boundary.roles.held.length);
  }

  override get coercivity(): number {
    return this.memory.keep(COERCIVITY, () => coercivityOf(this.matrix, this.network, this.sumError));
  }

  /** The reaction and the capacity weight the same mass matrix in each element. */
  override get reactionRate(): number | undefined {
    const { reaction, capacity } = this.terms;
    if (capacity === undefined) return undefined;
    let rate = -Infinity;
    for (let e = 0; e < this.elements.count; e++) rate = Math.max(rate, -valueAt(reaction, e) / valueAt(capacity, e));
    return rate + Number.EPSILON * Math.abs(rate);
  }

  override get hasEnergy(): boolean {
    return !this.matrix.deficit;
  }

  override get sumError(): number {
    return (
      this.network.sumError + this.matrix.nodeError + (this.elements.count + this.elements.list.count) * Number.EPSILON
    );
  }

  /** Those that add up to the whole. A group that lies on them has a flow too. */
  override get flowNames(): string[] {
    const { kinds } = this.boundary;
    return [...kinds.keys(), ...(this.boundary.heldBy(BY_FIXED).length > 0 && !kinds.has("fixed") ? ["fixed"] : [])];
  }

  override firstReach(): Reach {
    return this.matrix.isNetwork && this.nodes.freeVolume > 0 ? this.network.roughReach() : this.network.reach();
  }

  /** The span that this proves is that of A, which N's exceeds by little. */
  override leastSource(): { base: number; rate: number } | undefined {
    const { matrix, nodes } = this;
    if (!matrix.isNetwork || this.zeroMean) return undefined;
    const { least } = this.heldRange();
    const base = least < Infinity ? least : 0;
    const rate = NEAR_SHARE * leastRate(matrix, nodes, this.supply, base);
    return rate * nodes.smallestVolume > UNDERFLOW && rate < Infinity ? { base, rate } : undefined;
  }

  override requireWellPosed(): void {
    this.firstReach();
    if (this.coercivity > 0) return;
    throw new InputError(
      "reaction is too negative for this problem to be proven well posed: it is past the first eigenvalue, or too close " +
        "to it. No bracket can be guaranteed; use a calibration, which gives a statistical bound",
      "reaction",
    );
  }

  override residual(w: Vector, s: Vector, reach: Spread, rightSide: RightSide = this.rightSide): ResidualSizes {
    const sizes = this.#residual.evaluate(w, s, reach, rightSide);
    this.nodes.keepFree(s);
    return sizes;
  }

  override residualByNode(w: Vector, s: Vector, rounding: Vector, rightSide: RightSide = this.rightSide): void {
    this.residual(w, s, this.network.zero, rightSide);
    this.#residual.boundByNode(w, rounding, rightSide);
    this.memory.workspace.exact.toRounding(rounding, 1 + this.sumError, this.nodes.volume, this.nodes.count);
  }

  override solver(rate = 0): Solver {
    const { memory, network, matrix } = this;
    const { capacity } = this.terms;
    if (rate === 0 || capacity === undefined) return memory.keep(SOLVER, () => meshSolver(matrix, network));
    const flows = multigridsOf(network, rate, this.capacity()?.lumped);
    const density =
      typeof capacity === "number"
        ? rate * capacity
        : { ...capacity, data: new Float64Array(capacity.data).map((c) => rate * c) };
    return meshSolver(matrix, network, flows, this.elements.spread(density));
  }

  override capacity(): Capacity | undefined {
    const { capacity } = this.terms;
    if (capacity === undefined) return undefined;
    const { memory, nodes, elements } = this;
    return memory.keep(CAPACITY, () => {
      const density = elements.spread(capacity);
      const [lumped, unused] = [memory.vector(), memory.zeros()];
      const multiply = (x: Spread, out: Vector): void => {
        const { nodes: cells, count, corners, sizes } = elements;
        memory.workspace.exact.addMassProduct(cells, count, corners, sizes, density, x, memory.clear(out), unused);
        nodes.keepFree(out);
      };
      multiply(memory.workspace.uniform(1), lumped);
      return { lumped, error: this.matrix.nodeError, least: 1 / (elements.corners + 1), multiply };
    });
  }

  override diagonal(): Vector {
    return this.memory.keep(DIAGONAL, () => {
      const { edges, ground } = this.matrix.list();
      edges.addDiagonal(ground);
      return this.nodes.keepFree(ground);
    });
  }

  override exchange(w: Vector): Exchange {
    return this.#residual.exchange(w, this.rightSide);
  }

  /** Obtuse elements and consistent mass matrices both let the solution overshoot. */
  override allowedRange(): undefined {
    return undefined;
  }

  override heldRange(): Range {
    const range = super.heldRange();
    for (const [name, { h, given }] of this.loads.sides) {
      for (const node of h > 0 ? this.boundary.facetsOf(name) : []) {
        range.least = Math.min(range.least, valueAt(given, node));
        range.most = Math.max(range.most, valueAt(given, node));
      }
    }
    return range;
  }

  override startFrom(u: Field, reach?: Spread): ResidualSizes {
    const sizes = super.startFrom(u, reach);
    const { held } = this.boundary.roles;
    for (let i = 0; i < held.length; i++) this.#startHeld[i] = u.data[held[i]];
    return sizes;
  }

  /** The mass matrix couples held nodes to free ones, so `survey` has the whole of both squares. */
  override known(u: Field): Known {
    const known = super.known(u);
    // A held value that is not finite still shows.
    return { ...known, change: 0 * known.change, square: 0 };
  }

  override survey(w: Vector): Survey {
    const { memory, nodes, start } = this;
    const found = super.survey(w);
    const u = w === start ? memory.copy(start, memory.shared(SCRATCH)) : start;
    const { whole, difference } = withHeld(nodes, u, this.#startHeld, () =>
      withHeld(nodes, w, nodes.heldValues, () => this.elements.squares(w, u)),
    );
    return { ...found, square: whole, change: difference };
  }

  override squareIntegral({ data }: Field): number {
    const x = this.memory.shared(SCRATCH);
    this.memory.view(x).set(data);
    return this.elements.squares(x, x).whole;
  }

  override output(label: string, spec: OutputSpec): Output {
    const isOnElements = "mean" in spec && spec.mean.data.length === this.elements.count;
    return isOnElements ? meanOverElements(this.elements, this.nodes, label, spec.mean) : super.output(label, spec);
  }

  override unsolvable(steps: number): InputError {
    const { least, most } = rangeOf(this.terms.k);
    const found = `the solver did not converge in ${steps} steps, with k from ${least.toPrecision(3)} to ${most.toPrecision(3)}`;
    return new InputError(`${found}; narrow the range of k, or mesh again without the flattest elements`, "k");
  }

  protected override place(loads: CheckedLoads): RightSide {
    this.loads = loads;
    placeLoads(this.elements, this.boundary, this.nodes, loads, this.supply);
    return LOADED;
  }

  protected override flow(name: string): Output | undefined {
    return flowOf(this, name);
  }

  protected override probe(label: string, point: readonly number[]): Output {
    const { nodes, weights } = locate(this.elements.mesh, label, point);
    return weightedSum(this.nodes, nodes, weights);
  }
}
