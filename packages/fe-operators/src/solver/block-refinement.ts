// Flexible conjugate gradients in double precision. The preconditioner solves a block of nodes exactly, before and after
// a cycle on the network. Outside the slivers, the network is close to the matrix.
import type { Spread, Vector } from "@rb/kernels";
import type { Flow, Multigrids, Network, Proposer, Slot, Task } from "@rb/network";
import type { Listed } from "../equation/matrix.js";
import { balancedFlow } from "./balanced-flow.js";
import type { BlockSolve } from "./block.js";

const VECTORS: Slot<Vector>[] = [{}, {}, {}, {}];

export interface BlockSystem {
  network: Network;
  matrix: Listed;
  flows: Multigrids;
  solveBlock: BlockSolve;
  /** Whether the block has every free node, so that no cycle is needed. */
  isWhole: boolean;
}

export class BlockRefinement implements Proposer {
  field: Vector;
  steps = 0;
  gained = 0;
  remaining = Number.POSITIVE_INFINITY;
  exhausted = false;
  /** p'Ap of the last direction; 0 where there is none. */
  #curvature = 0;
  #lastGain = Number.POSITIVE_INFINITY;

  constructor(
    private readonly system: BlockSystem,
    private readonly task: Task,
  ) {
    this.field = task.start;
  }

  step(): void {
    const { network, solveBlock, isWhole, flows } = this.system;
    const { memory } = network;
    const { exact } = memory.workspace;
    const { count } = memory;
    const { field, residual: r, refresh } = this.task;
    const [z, left, p, image] = VECTORS.map((slot) => memory.shared(slot));
    const dot = (a: Vector, b: Vector): number => exact.dot(a, b, count).value;
    refresh(this.field);
    solveBlock(r, memory.clear(z));
    if (!isWhole) {
      const { kernels, address } = flows.get("sturdy");
      kernels.setResidual(address, this.#less(r, z, left), 0);
      kernels.step(address, z, z);
      solveBlock(this.#less(r, network.nodes.keepFree(z), left), z);
    }
    // `image` is -A p.
    if (this.#curvature > 0) exact.addScaled(p, z, dot(z, image) / this.#curvature, p, count);
    else memory.copy(z, p);
    this.#curvature = -dot(p, this.#less(network.zero, p, image));
    const slope = dot(p, r);
    const gain = (slope * slope) / this.#curvature;
    this.steps++;
    if (!(gain > 0 && gain < Infinity)) {
      this.exhausted = true;
      if (slope === 0) this.remaining = 0;
      return;
    }
    exact.addScaled(field, this.field, slope / this.#curvature, p, count);
    this.field = field;
    this.gained += gain;
    // An exact solve that gains no less than the last has met rounding.
    this.exhausted = isWhole && gain > this.#lastGain / 2;
    this.remaining = gain * Math.min(this.steps === 1 ? 0.1 : gain / this.#lastGain, 1);
    this.#lastGain = gain;
  }

  balance(s: Vector): Flow {
    return balancedFlow(this.system.flows.get("sturdy"), s);
  }

  restart(): void {
    this.#curvature = 0;
  }

  stall(): void {
    this.exhausted = true;
  }

  /** out = r - A x. */
  #less(r: Spread, x: Vector, out: Vector): Vector {
    const { matrix, network } = this.system;
    matrix.edges.residual(x, r, matrix.ground, network.zero, out);
    return out;
  }
}
