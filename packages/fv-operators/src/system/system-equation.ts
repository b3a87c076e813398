import type { Vector, Workspace } from "@rb/kernels";
import {
  type Capacity,
  diagonalCapacity,
  type Equation,
  type Field,
  Graph,
  InputError,
  type Known,
  Memory,
  multigridSolver,
  multigridsOf,
  Network,
  NetworkEquation,
  NO_RUN,
  Nodes,
  notWellPosed,
  type Output,
  type OutputSpec,
  type Reach,
  type RightSide,
  rangeOf,
  type Slot,
  type Solver,
  type Sum,
  TERM_ERROR,
  type Term,
  UNDERFLOW,
  type Value,
  valueAt,
} from "@rb/network";
import { splitOffGrowth } from "../terms/growth.js";
import { type Detours, negativeEdges } from "./detours.js";
import { largestOf, listPairs } from "./pairs.js";
import { slipOf } from "./penalty.js";
import { ASSEMBLY_ERROR, firstRealFlux, type Split } from "./split.js";

export interface SystemInputs {
  shape: number[];
  parts: Split;
  volume: Value;
  capacity: Value | undefined;
  floats: boolean;
  /** With these, the network is the positive edges alone. They are for a steady problem. */
  detours?: Detours;
}

/** A flow certifies a matrix while its negative sums take less than this share of its network. */
const MAX_DEFICIT = 0.5;
/** Beyond this, what is not symmetric would keep the energy's bracket wide. */
const MAX_ASYMMETRY = 1e-2;

/** A rough reach serves while it puts both under this, which it does where they are only rounding. */
const NEGLIGIBLE = 1e-2;

/** Under this load, the negative edges are only rounding, and the network's own multigrid serves. */
const NEAR_NETWORK = 1e-6;

const CAPACITY: Slot<Capacity> = {};
const SOLVER: Slot<Solver> = {};

export const GROUNDING = {
  field: "system.matrix",
  remedy: "fix one of its unknowns by a row that holds only its diagonal",
};

function vectorOf(memory: Memory, values: Value | Float64Array): Vector {
  const vector = memory.vector();
  if (typeof values === "number") memory.view(vector).fill(values);
  else memory.view(vector).set("data" in values ? values.data : values);
  return vector;
}

/** A u = rhs. Its certificates hold for an M-matrix, or with detours. Any other A gets only its residual from here. */
export class SystemEquation extends NetworkEquation<Value> {
  readonly #inputs: SystemInputs;
  /** The right side, what the held unknowns add to it, and the sizes of the terms in that. */
  readonly #rhs: Vector;
  readonly #coupled: Vector;
  readonly #coupledSize: Vector;
  #premise: { coercivity: number; asymmetry: number } | undefined;
  /** How far an unknown that a penalty holds may be from its held value. */
  #slip = 0;

  constructor(workspace: Workspace, inputs: SystemInputs) {
    const { shape, parts, volume, floats, detours } = inputs;
    workspace.reset();
    const memory = new Memory(workspace, shape[0]);
    const nodes = new Nodes(memory, shape, parts.roles, vectorOf(memory, volume), rangeOf(volume).least);
    const own = detours?.positive ?? parts.edges;
    // The solver reads these two lists as one.
    const list = listPairs(workspace, own);
    const negative = detours ? [listPairs(workspace, detours.negative)] : [];
    const edges = new Graph(memory, list, largestOf(own.values));
    const sink = vectorOf(memory, parts.ground);
    const growth = workspace.exact.range(sink, memory.count).least < 0 ? [splitOffGrowth(memory, sink)] : [];
    super(new Network({ nodes, edges, links: NO_RUN, sink, floats, grounding: GROUNDING }));
    this.#inputs = inputs;
    this.#rhs = memory.vector();
    this.#coupled = memory.zeros();
    this.#coupledSize = memory.zeros();
    this.addedTerms = [
      ...growth,
      ...negative.map((run) => negativeEdges(memory, run, parts.degree)),
      this.#remainder(),
    ];
  }

  override get isMMatrix(): boolean {
    return !this.#inputs.detours;
  }

  override get coercivity(): number {
    this.#premise ??= this.#measure();
    return this.#premise.coercivity;
  }

  override get asymmetry(): number {
    this.#premise ??= this.#measure();
    return this.#premise.asymmetry;
  }

  override get hasEnergy(): boolean {
    return this.coercivity > 0;
  }

  override get flowNames(): string[] {
    return [];
  }

  protected override get termsInNode(): number {
    return 2 * this.#inputs.parts.degree + 4;
  }

  override firstReach(): Reach {
    return this.network.roughReach();
  }

  /** A is a symmetric M-matrix, and is at most N / coercivity. So a solution under a positive supply bounds the span. */
  override leastSource(): { base: number; rate: number } | undefined {
    const { memory, nodes, coercivity } = this;
    if (this.zeroMean || !this.isMMatrix || this.#inputs.parts.fluxes.values.length > 0) return undefined;
    const { exact } = memory.workspace;
    const release = memory.mark();
    const least = memory.vector();
    exact.addScaled(least, this.#rhs, 1, this.#coupled, nodes.count);
    exact.addScaled(least, least, -2 * TERM_ERROR, this.#coupledSize, nodes.count);
    const rate = exact.leastSource(least, nodes.volume, nodes.count) * coercivity * (1 - this.sumError);
    release();
    return rate * nodes.smallestVolume > UNDERFLOW && rate < Infinity ? { base: 0, rate } : undefined;
  }

  override capacity(): Capacity | undefined {
    const { memory, nodes } = this;
    const { capacity } = this.#inputs;
    if (capacity === undefined) return undefined;
    return memory.keep(CAPACITY, () => diagonalCapacity(this, nodes.integrate("capacity", capacity, memory.vector())));
  }

  /** Where all but the network is rounding, its multigrid serves. */
  override solver(rate = 0): Solver {
    const { memory, network } = this;
    const { parts, detours } = this.#inputs;
    const isRounding = (sum: number, row: number): boolean => -sum <= ASSEMBLY_ERROR * Math.abs(parts.diagonal[row]);
    const isNetwork = rate > 0 ? firstRealFlux(parts) < 0 && parts.ground.every(isRounding) : this.coercivity > 0;
    if (!isNetwork) return super.solver(rate);
    const make = (): Solver => {
      const { list, largest } = network.edges;
      const edges = new Graph(memory, { address: list.address, count: parts.edges.values.length }, largest);
      const own = multigridsOf(network, rate, this.capacity()?.lumped, edges, vectorOf(memory, parts.ground));
      if (!detours) return multigridSolver(own);
      const under = multigridsOf(network);
      return detours.load > NEAR_NETWORK ? multigridSolver(own, under) : multigridSolver(under);
    };
    return rate > 0 ? make() : memory.keep(SOLVER, make);
  }

  override diagonal(): Vector {
    const diagonal = super.diagonal();
    this.memory.view(diagonal).set(this.#inputs.parts.diagonal.map(Math.abs));
    return this.nodes.keepFree(diagonal);
  }

  /** A right side does not say which of it is a source, and which comes from a wall. */
  override exchange(): undefined {}

  override allowedRange(): undefined {}

  override known(u: Field): Known {
    const known = super.known(u);
    known.heldRounding = Number.EPSILON * largestOf(this.nodes.heldValues.map(Math.abs)) + this.#slip + 1e-300;
    return known;
  }

  /** The held unknowns' slip counts as rounding of the sum. */
  override output(label: string, spec: OutputSpec): Output {
    const output = super.output(label, spec);
    const { pull, roles } = this.#inputs.parts;
    if (pull === 0 || !roles) return output;
    const weight = "weights" in spec ? roles.held.reduce((sum, node) => sum + Math.abs(spec.weights.data[node]), 0) : 1;
    const at = (w: Vector): Sum => {
      const { value, mass } = output.at(w);
      return { value, mass: mass + (2 * weight * this.#slip) / this.sumError };
    };
    return { ...output, at };
  }

  override unsolvable(steps: number): InputError {
    const { least, most } = rangeOf({ shape: [], data: this.#inputs.parts.diagonal.map(Math.abs) });
    const cause = `the diagonal of system.matrix runs from ${least} to ${most} in size`;
    return new InputError(`the solver did not converge in ${steps} steps: ${cause}; scale the system`, "system.matrix");
  }

  override unproven(): InputError {
    const cause = "system.matrix has no positive entry off its diagonal, but is singular, indefinite, or too nearly so";
    return notWellPosed("system.matrix", cause);
  }

  /** `certified` is the equation that proves this matrix. */
  override place(rhs: Value, certified: Equation = this): RightSide {
    const { memory, nodes } = this;
    const { sign, diagonal, couplings, degree } = this.#inputs.parts;
    const { exact } = memory.workspace;
    nodes.fill("system.rhs", rhs, this.#rhs);
    if (nodes.roles || !Number.isFinite(exact.sum(this.#rhs, nodes.count))) nodes.requireFinite("system.rhs", rhs);
    if (sign < 0) exact.addScaled(this.#rhs, this.#rhs, -2, this.#rhs, nodes.count);
    if (!nodes.roles) return { supplies: [this.#rhs], isLinked: true };
    for (const [index, node] of nodes.roles.held.entries())
      nodes.heldValues[index] = valueAt(rhs, node) / diagonal[node];
    const slip = slipOf(certified, this.#inputs.parts, rhs);
    // A source over a penalty leaves such as 1e-34 where 0 was meant, and reports would call that an offset.
    nodes.heldValues.set(nodes.heldValues.map((value) => (Math.abs(value) < slip ? 0 : value)));
    this.#slip = 2 * slip;
    const coupled = memory.view(this.#coupled).fill(0);
    const sizes = memory.view(this.#coupledSize).fill(0);
    for (const [e, entry] of couplings.values.entries()) {
      const term = entry * (valueAt(rhs, couplings.to[e]) / diagonal[couplings.to[e]]);
      coupled[couplings.from[e]] -= term;
      sizes[couplings.from[e]] += (1 + degree / 16) * Math.abs(term) + (Math.abs(entry) * slip) / TERM_ERROR;
    }
    return { supplies: [this.#rhs, this.#coupled], isLinked: true };
  }

  protected override flow(): undefined {}

  /** The fluxes, and the rounding of the ground and of the held unknowns' part. */
  #remainder(): Term {
    const { memory, network } = this;
    const { exact } = memory.workspace;
    const { fluxes, groundError, degree } = this.#inputs.parts;
    const list = listPairs(memory.workspace, fluxes);
    const doubt = vectorOf(memory, groundError);
    exact.multiply(doubt, doubt, memory.workspace.uniform(1 / TERM_ERROR), memory.count);
    const summed = memory.vector();
    const share = memory.workspace.uniform(degree / 16);
    return {
      isLinear: true,
      transport: list.count > 0 ? { faces: [], list, largest: largestOf(fluxes.values) } : undefined,
      subtract: (w, s, size, isLoaded) => {
        exact.nodeSizes(memory.count, w, isLoaded ? this.#coupledSize : network.zero, doubt, size);
        if (list.count === 0) return;
        // A node may have any number of fluxes, and each addition rounds.
        exact.subtractListedUpwind(list.address, list.count, w, s, memory.clear(summed));
        exact.addScaled(size, size, 1 + degree / 16, summed, memory.count);
        exact.nodeSizes(memory.count, s, network.zero, share, size);
      },
      addSlope: (_, slope) => exact.addScaled(slope, slope, -TERM_ERROR, doubt, memory.count),
    };
  }

  /** Bounds the norm of A less its transpose, by Gershgorin's theorem. */
  get skewNorm(): number {
    const { from, to, values } = this.#inputs.parts.fluxes;
    const sums = new Float64Array(values.length && this.nodes.count);
    for (let e = 0; e < values.length; e++) {
      sums[from[e]] += values[e];
      sums[to[e]] += values[e];
    }
    return largestOf(sums) * (1 + this.sumError);
  }

  /** A's symmetric part is at least (1 - load) N - mu V, where mu V covers each negative sum and half of the fluxes that enter. */
  #measure(): { coercivity: number; asymmetry: number } {
    const { network, nodes, sumError: gamma } = this;
    const { ground, groundError, fluxes } = this.#inputs.parts;
    const unproven = { coercivity: 0, asymmetry: Number.POSITIVE_INFINITY };
    if (!network.floats && !network.isGrounded()) return unproven;
    const { detours } = this.#inputs;
    const deficits = new Float64Array(nodes.count);
    for (let e = 0; e < fluxes.values.length; e++) deficits[fluxes.to[e]] += fluxes.values[e] / 2;
    const { volumes } = nodes;
    for (let i = 0; i < deficits.length; i++) {
      const own = detours ? detours.deficits[i] : (Math.abs(ground[i]) - ground[i]) / 2;
      deficits[i] = (deficits[i] + own + groundError[i]) / volumes[i];
    }
    const mu = largestOf(deficits) * (1 + 2 * gamma);
    const skew = this.skewNorm / nodes.smallestVolume;
    const squareOf = ({ span }: Reach): number => (span * (1 + 2 * gamma)) ** 2;
    const rough = squareOf(network.roughReach());
    const squaredSpan = Math.max(mu, skew) * rough <= NEGLIGIBLE ? rough : squareOf(network.reach());
    const [deficit, asymmetry] = [mu * squaredSpan, skew * squaredSpan];
    const left = detours ? (1 - detours.load) * (1 - gamma) : 1;
    return deficit <= MAX_DEFICIT * left && asymmetry <= MAX_ASYMMETRY
      ? { coercivity: left - deficit, asymmetry }
      : unproven;
  }
}
