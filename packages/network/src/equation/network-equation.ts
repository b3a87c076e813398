import type { Spread, Vector } from "@rb/kernels";
import type { Range } from "../input/field.js";
import { solverWithTerms, upwindSolver } from "../iteration/linearised.js";
import type { Slot } from "../memory.js";
import { multigridsOf } from "../multigrid/of-network.js";
import { multigridSolver } from "../multigrid/refinement.js";
import type { TermSizes } from "../network/edges.js";
import type { RightSide } from "../network/network.js";
import { rootAbove, TERM_ERROR, UNDERFLOW } from "../rounding.js";
import { linearBarrier } from "./barrier.js";
import { type Capacity, Equation, type Exchange, type ResidualSizes } from "./equation.js";
import type { Solver } from "./proposer.js";

const SOLVER: Slot<Solver> = {};
const DIAGONAL: Slot<Vector> = {};
const SIZE: Slot<Vector> = {};
const NET: Slot<Vector> = {};
const ONE: Slot<Spread> = {};

/**
 * Bounds ||computed residual - exact residual|| in the norm of N^-1. The error of each edge's flow is itself a flow,
 * and costs its energy; the error of each node's sum is priced by the node's reach.
 */
export function residualRounding({ energy, exposure }: TermSizes, gamma: number): number {
  return TERM_ERROR * (rootAbove(energy, gamma) + exposure * (1 + 2 * gamma)) + UNDERFLOW;
}

export function diagonalCapacity({ memory }: Equation, lumped: Vector): Capacity {
  const multiply = (x: Vector, out: Vector): void => memory.workspace.exact.multiply(out, lumped, x, memory.count);
  return { lumped, error: TERM_ERROR, least: 1, multiply };
}

/** An equation whose symmetric matrix is its network, as in any scheme with two-point flows. */
export abstract class NetworkEquation<Loads = unknown> extends Equation<Loads> {
  /** No node's residual sums more terms than this, besides those of `addedTerms`. */
  protected abstract get termsInNode(): number;

  /** Sinks only add to what the network proves. Growth takes from it, and so may a velocity that converges. */
  override get coercivity(): number {
    const terms = this.addedTerms;
    return terms.length === 0 || (!terms.some(({ isLinear }) => isLinear) && this.network.isGrounded()) ? 1 : 0;
  }

  override get asymmetry(): number {
    return this.addedTerms.length === 0 ? 0 : Number.POSITIVE_INFINITY;
  }

  override get isMMatrix(): boolean {
    return true;
  }

  override get hasEnergy(): boolean {
    return this.addedTerms.length === 0;
  }

  /** With sinks and no ground, or with growth, that depends on the solution, and is left to the certificate. */
  override requireWellPosed(): void {
    if (this.coercivity > 0) this.firstReach();
    else if (this.isLinear) linearBarrier(this);
  }

  override residual(w: Vector, s: Vector, reach: Spread, rightSide: RightSide = this.rightSide): ResidualSizes {
    const sizes = this.network.residual(w, rightSide, reach, s);
    if (this.addedTerms.length > 0) {
      const { memory } = this;
      const { exact } = memory.workspace;
      const size = this.#subtractTerms(w, s, memory.clear(memory.shared(SIZE)), rightSide);
      // A running total in a node is at most its last value and the sizes of all that was taken off.
      if (reach !== this.network.zero) {
        sizes.exposure += 2 * exact.dot(reach, size, memory.count).mass + exact.dot(reach, s, memory.count).mass;
      }
    }
    return { energy: sizes.energy, rounding: residualRounding(sizes, this.sumError) };
  }

  override residualByNode(w: Vector, s: Vector, rounding: Vector, rightSide: RightSide = this.rightSide): void {
    const { network, memory } = this;
    network.residual(w, rightSide, network.zero, s);
    network.addSizes(w, rightSide, memory.clear(rounding));
    this.#subtractTerms(w, s, rounding, rightSide);
    const share = 2 * TERM_ERROR + (this.termsInNode + 16 * this.addedTerms.length) * Number.EPSILON;
    memory.workspace.exact.toRounding(rounding, share, this.nodes.volume, memory.count);
  }

  override solver(rate = 0): Solver {
    const make = (): Solver => {
      const capacity = rate > 0 ? this.capacity()?.lumped : undefined;
      if (this.addedTerms.length > 0) return solverWithTerms(this, rate, capacity);
      return multigridSolver(multigridsOf(this.network, rate, capacity));
    };
    return rate > 0 ? make() : this.memory.keep(SOLVER, make);
  }

  override linearSolver(extra: Vector): Solver {
    const { memory, network, nodes } = this;
    const ground = memory.vector();
    memory.workspace.exact.addScaled(ground, network.ground(), 1, extra, memory.count);
    const linear = this.addedTerms.filter(({ isLinear }) => isLinear);
    for (const term of linear) term.addSlope(ground, ground);
    const transport = linear.find((term) => term.transport)?.transport;
    return upwindSolver({ nodes, edges: network.edges, transport, ground }, linear.length === 0);
  }

  override diagonal(): Vector {
    const { memory, network } = this;
    return memory.keep(DIAGONAL, () => {
      const diagonal = memory.copy(network.ground(), memory.vector());
      network.edges.addDiagonal(diagonal);
      return diagonal;
    });
  }

  /** A node's source and sink count as one flow, since moving the datum turns part of one into the other. */
  override exchange(w: Vector): Exchange | undefined {
    // What a velocity carries in and out depends on the datum.
    if (this.addedTerms.some(({ transport }) => transport)) return undefined;
    const { memory, network } = this;
    const { exact } = memory.workspace;
    const { zero, links } = network;
    const { supplies } = this.rightSide;
    const net = memory.shared(NET);
    const one = memory.keep(ONE, () => memory.workspace.uniform(1));
    let sizes = exact.throughNodes(memory.count, zero, w, supplies[0] ?? zero, network.sink, one, net).exposure;
    for (let i = 1; i < supplies.length; i++) {
      sizes += exact.throughNodes(memory.count, net, w, supplies[i], zero, one, net).exposure;
    }
    if (this.addedTerms.length > 0) {
      sizes +=
        2 * exact.sum(this.#subtractTerms(w, net, memory.clear(memory.shared(SIZE)), this.rightSide), memory.count);
    }
    const { inflow, outflow } = exact.exchange(links.address, links.count, w, net, memory.count);
    return { inflow, outflow, rounding: TERM_ERROR * sizes + this.sumError * (inflow + outflow) };
  }

  /**
   * Where nothing is drawn off, the solution cannot fall below the lowest held value, and where nothing is supplied
   * it cannot rise above the highest. A sink holds nodes towards zero.
   */
  override allowedRange(): Range | undefined {
    if (this.zeroMean || this.addedTerms.some(({ isLinear }) => isLinear)) return undefined;
    const linked = this.linkRanges();
    let { least, most } = this.heldRange(linked);
    if (this.memory.rangeOf(this.network.sink).most > 0) {
      least = Math.min(least, 0);
      most = Math.max(most, 0);
    }
    if (least > most) return undefined;
    for (const supply of this.rightSide.supplies) {
      const supplied = this.memory.rangeOf(supply);
      if (!(supplied.least >= 0)) least = -Infinity;
      if (!(supplied.most <= 0)) most = Infinity;
    }
    return { least: linked.leastInflow >= 0 ? least : -Infinity, most: linked.mostInflow <= 0 ? most : Infinity };
  }

  #subtractTerms(w: Vector, s: Vector, size: Vector, { isLinked }: RightSide): Vector {
    for (const term of this.addedTerms) if (isLinked || term.isLinear) term.subtract(w, s, size, isLinked);
    return size;
  }
}
