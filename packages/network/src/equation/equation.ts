import type { Spread, Vector } from "@rb/kernels";
import type { Field, Range } from "../input/field.js";
import { InputError } from "../input/input-error.js";
import type { Memory, Slot } from "../memory.js";
import type { Network, RightSide } from "../network/network.js";
import type { Reach } from "../network/reach.js";
import type { Nodes } from "../nodes/nodes.js";
import { meanOutput, nodeOutput, type Output, type OutputSpec, weightsOutput } from "./outputs.js";
import type { Proposer, Solver } from "./proposer.js";
import { type Known, type Survey, surveyHeld } from "./survey.js";
import type { Term } from "./term.js";
import { ZeroMean } from "./zero-mean.js";

export interface ResidualSizes {
  /** w'Aw, with each link's jump taken to its value. */
  energy: number;
  /** Bounds ||computed residual - exact residual|| in the norm of N^-1. */
  rounding: number;
}

/** C, the matrix before u'. */
export interface Capacity {
  /** Its row sums on the free nodes, each within the relative `error` of its exact value. */
  lumped: Vector;
  error: number;
  /** least * lumped <= C <= lumped, as matrices. It is 1 where C is diagonal. */
  least: number;
  /** out = C x. Each entry is within `error` times that of C |x|. */
  multiply(x: Vector, out: Vector): void;
}

/** The flows that enter and leave the domain, each within `rounding` of its exact value. */
export interface Exchange {
  inflow: number;
  outflow: number;
  rounding: number;
}

/** The vectors of a refinement. Two can be kept at once: the solution's, and that of an output's weights. */
export type Purpose = "solution" | "adjoint";

const VECTORS: Record<
  Purpose,
  { field: Slot<Vector>; residual: Slot<Vector>; shift: Slot<Vector>; centred: Slot<Vector> }
> = {
  solution: { field: {}, residual: {}, shift: {}, centred: {} },
  adjoint: { field: {}, residual: {}, shift: {}, centred: {} },
};
const ZEROS: Slot<Vector> = {};
const NO_TERMS: Term[] = [];

export const UNLOADED: RightSide = { supplies: [], isLinked: false };

/**
 * C u' + F(u) = 0, for one operator in a workspace and one problem's loads. It is all that a certificate sees.
 * Its addresses are good until another problem's equation is asked for.
 */
export abstract class Equation<Loads = unknown> {
  readonly memory: Memory;
  readonly nodes: Nodes;
  /** Set where the solution is the one of zero mean. */
  readonly zeroMean: ZeroMean | undefined;
  /** The loaded problem's. */
  rightSide: RightSide = UNLOADED;
  /** The parts of F beyond its symmetric matrix. */
  addedTerms: readonly Term[] = NO_TERMS;
  #loads: Loads | undefined;

  constructor(
    /** (F(x) - F(y))'(x - y) >= coercivity ||x - y||_N^2. */
    readonly network: Network,
    /** Where a prediction and its residual go. */
    readonly start: Vector = network.memory.vector(),
    readonly startResidual: Vector = network.memory.vector(),
  ) {
    this.memory = network.memory;
    this.nodes = network.nodes;
    this.zeroMean = network.floats ? new ZeroMean(network) : undefined;
  }

  /** From 0, where the network proves nothing, to 1. */
  get coercivity(): number {
    return 1;
  }

  /** |x'Ay - y'Ax| <= asymmetry ||x||_N ||y||_N. It is infinite where F is not linear. */
  get asymmetry(): number {
    return 0;
  }

  /** A rate for which A + rate C is positive semidefinite, where the coefficients alone show one. */
  get reactionRate(): number | undefined {
    return undefined;
  }

  /** Whether A has no positive entry off its diagonal, so that a barrier can certify it. */
  get isMMatrix(): boolean {
    return false;
  }

  /** Whether F(u) = N u - b, with nothing more. */
  get isNetwork(): boolean {
    return false;
  }

  get isLinear(): boolean {
    return this.addedTerms.length === 0 || this.addedTerms.every(({ isLinear }) => isLinear);
  }

  /** Whether the energy norm is one of this equation's measures. */
  get hasEnergy(): boolean {
    return true;
  }

  /** The relative error of any sum over the nodes, and of the few operations that follow it. */
  get sumError(): number {
    return this.network.sumError;
  }

  /** Undefined if the problem was given no `capacity`. */
  abstract capacity(): Capacity | undefined;

  /** s = -F(w), whose rounding is priced by a reach of the network. */
  abstract residual(w: Vector, s: Vector, reach: Spread, rightSide?: RightSide): ResidualSizes;

  /** The same s, and a bound on the rounding of each of its entries. It needs no ground. */
  abstract residualByNode(w: Vector, s: Vector, rounding: Vector, rightSide?: RightSide): void;

  /**
   * For A + rate C, or by Newton's method for F + rate C where F has sinks. Only the steady one, of rate 0, is kept:
   * free the others with `memory.mark`.
   */
  abstract solver(rate?: number): Solver;

  /** For A + diag(extra), where A is an M-matrix. It is not kept. */
  linearSolver(_extra: Vector): Solver {
    throw new Error("only an equation with an M-matrix is asked for this");
  }

  /** The diagonal of A; 0 in the nodes that are not free. */
  abstract diagonal(): Vector;

  /** Undefined where the equation conserves nothing that it can name. */
  abstract exchange(w: Vector): Exchange | undefined;

  /** The range that a maximum principle allows the solution, if one holds. An end that does not apply is infinite. */
  abstract allowedRange(): Range | undefined;

  /** Puts a problem's loads in the workspace, the held values among them. */
  protected abstract place(loads: Loads): RightSide;

  /** What leaves by the side, group or link of this name, if there is one. */
  protected abstract flow(name: string): Output | undefined;

  /** The names that `flow` knows. */
  abstract get flowNames(): string[];

  /** Of those, the sides of the domain. */
  get sideNames(): string[] {
    return [];
  }

  /** The value at a point in space. */
  protected probe(label: string, _point: readonly number[]): Output {
    throw new InputError(`${label}: this problem's nodes have no coordinates; give "node" in place of "at"`, label);
  }

  /** The error to throw when no proposer can solve the problem. */
  abstract unsolvable(steps: number): InputError;

  /** The error to throw when neither a network nor a barrier lies under the problem. */
  unproven(): InputError {
    return this.unsolvable(0);
  }

  /** Throws unless the steady problem is proven to have one solution. */
  requireWellPosed(): void {
    this.firstReach();
  }

  /** For an equation that is no network, but can itself show that span^2 <= (max u_h - base) / rate. */
  leastSource?(): { base: number; rate: number } | undefined;

  /** The reach that a certificate starts from. A rough one will do where the solution may prove a better one. */
  firstReach(): Reach {
    return this.isNetwork ? this.network.roughReach() : this.network.reach();
  }

  load(loads: Loads): void {
    if (this.#loads === loads) return;
    this.#loads = undefined;
    this.rightSide = this.#balanced(this.place(loads), "solution");
    this.#loads = loads;
  }

  /** The right side that is c and nothing else. */
  suppliedBy(c: Vector): RightSide {
    return this.#balanced({ supplies: [c], isLinked: false }, "adjoint");
  }

  /** Puts u and its residual in `start` and `startResidual`. Only u's free nodes are checked. */
  startFrom(u: Field, reach: Spread = this.firstReach().nodes): ResidualSizes {
    const sizes = this.residual(this.nodes.write("prediction", u, this.start), this.startResidual, reach);
    if (!Number.isFinite(sizes.energy)) this.nodes.requireFinite("prediction", u);
    return sizes;
  }

  /** Where a refinement keeps its residual. */
  residualFor(purpose: Purpose): Vector {
    return this.memory.shared(VECTORS[purpose].residual);
  }

  /** Refines the prediction in `start`, or a field of zeros under any right side. */
  refine(from: "prediction" | "zero", purpose: Purpose = "solution", rightSide: RightSide = this.rightSide): Proposer {
    const field = this.memory.shared(VECTORS[purpose].field);
    const residual = this.residualFor(purpose);
    const refresh = (w: Vector): void => void this.residual(w, residual, this.network.zero, rightSide);
    if (from === "prediction") {
      const { start, startResidual } = this;
      const flatten = (): void => {
        const { least, most } = this.heldRange();
        refresh(this.nodes.fill("", least <= most ? (least + most) / 2 : 0, field));
      };
      return this.solver().propose({ start, startResidual, field, residual, refresh, flatten });
    }
    refresh(this.memory.clear(field));
    return this.solver().propose({ start: field, startResidual: residual, field, residual, refresh });
  }

  /** Makes any proposed field one that the brackets can stand on: 0 in the nodes that are not free, and gauged. */
  admit(w: Vector, purpose: Purpose = "solution"): Vector {
    this.nodes.keepFree(w);
    return this.zeroMean ? this.zeroMean.centre(w, this.memory.shared(VECTORS[purpose].centred)) : w;
  }

  known(u: Field): Known {
    return surveyHeld(this.nodes, u);
  }

  /** Of w against the prediction in `start`. */
  survey(w: Vector): Survey {
    const { volume, count } = this.nodes;
    const { change, square, sum, largestChange, peak } = this.memory.workspace.exact.survey(
      this.start,
      w,
      volume,
      count,
    );
    return { change, square, sum, largestChange, peak, peakError: 0 };
  }

  /** (w - u)'(r + s), for the prediction u in `start` and the two residuals; and the sum of its terms' sizes. */
  gain(w: Vector, s: Vector): { value: number; mass: number } {
    return this.memory.workspace.exact.gain(this.start, w, this.startResidual, s, this.nodes.count);
  }

  /** The integral of a field's square over the active nodes, with no claim on its rounding. */
  squareIntegral({ data }: Field): number {
    const { volumes } = this.nodes;
    let sum = 0;
    for (let i = 0; i < volumes.length; i++) if (volumes[i] > 0) sum += volumes[i] * data[i] * data[i];
    return sum;
  }

  /** The range of the values that hold the solution: behind links, and in held nodes. It is empty if there are none. */
  heldRange(linked: Range = this.linkRanges()): Range {
    let { least, most } = linked;
    for (const term of this.addedTerms) {
      const range = term.heldRange?.();
      least = Math.min(least, range?.least ?? least);
      most = Math.max(most, range?.most ?? most);
    }
    const { heldValues } = this.nodes;
    for (let i = 0; i < heldValues.length; i++) {
      least = Math.min(least, heldValues[i]);
      most = Math.max(most, heldValues[i]);
    }
    return { least, most };
  }

  /** Of the values behind the links that conduct, and of the inflows. */
  protected linkRanges(): Range & { leastInflow: number; mostInflow: number } {
    const { links } = this.network;
    return this.memory.workspace.exact.linkRanges(links.address, links.count);
  }

  /** `label` names the output in messages. */
  output(label: string, spec: OutputSpec): Output {
    if ("weights" in spec) return weightsOutput(this.nodes, label, spec.weights);
    if ("mean" in spec) return meanOutput(this.nodes, label, spec.mean);
    if ("node" in spec) return nodeOutput(this.nodes, label, [spec.node].flat());
    if ("at" in spec) return this.probe(label, spec.at);
    const flow = this.flow(spec.flow);
    if (flow) return flow;
    const remedy = this.flowNames.length > 0 ? `use one of ${this.flowNames.join(", ")}` : 'give "weights" instead';
    throw new InputError(`${label}: this problem has no flow "${spec.flow}"; ${remedy}`, label);
  }

  #balanced(rightSide: RightSide, purpose: Purpose): RightSide {
    const { zeroMean, memory } = this;
    if (!zeroMean || zeroMean.isBalanced(rightSide)) return rightSide;
    const shift = memory.shared(VECTORS[purpose].shift);
    this.residual(
      memory.keep(ZEROS, () => memory.zeros()),
      shift,
      this.network.zero,
      rightSide,
    );
    if (purpose === "solution") zeroMean.requireBalance(shift);
    return zeroMean.balanced(rightSide, shift, shift);
  }
}
