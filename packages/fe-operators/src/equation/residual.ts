// b - A w on a mesh, and its rounding. Elements read all their nodes, so both are taken in the held nodes too.
import type { Spread, Vector } from "@rb/kernels";
import {
  addTerm,
  type Exchange,
  type Network,
  type Nodes,
  type ResidualSizes,
  type RightSide,
  rootAbove,
  type TermSizes,
  UNDERFLOW,
} from "@rb/network";
import type { Supply } from "./loads.js";
import type { Matrix } from "./matrix.js";

/** A vector has these values in the held nodes for as long as `use` runs. */
export function withHeld<T>(nodes: Nodes, w: Vector, values: Float64Array | undefined, use: () => T): T {
  const { held, memory } = nodes;
  const { f64, u32 } = memory.workspace;
  const [first, listed] = [w >>> 3, held.address >>> 2];
  for (let i = 0; values && i < held.count; i++) f64[first + u32[listed + i]] = values[i];
  const result = use();
  nodes.keepFree(w);
  return result;
}

export class Residual {
  constructor(
    private readonly matrix: Matrix,
    private readonly network: Network,
    private readonly supply: Supply,
    private readonly sumError: number,
  ) {}

  /** Writes it to s, and prices its rounding by a reach. */
  evaluate(w: Vector, s: Vector, reach: Spread, rightSide: RightSide): ResidualSizes {
    const { matrix, sumError: gamma } = this;
    const { list } = matrix.elements;
    return this.#withValues(w, rightSide, () => {
      const own = this.#throughNodes(w, s, reach, rightSide);
      const along = matrix.memory.workspace.exact.throughMeshEdges(list.address, list.count, w, reach, s);
      const exposed = matrix.nodeError * own.exposure + (Number.EPSILON / 2) * along.exposure;
      const rounding = rootAbove(along.errorCost, 2 * gamma) + exposed * (1 + 4 * gamma) + UNDERFLOW;
      return { energy: own.energy + along.energy, rounding };
    });
  }

  /** Bounds the rounding of each entry. */
  boundByNode(w: Vector, rounding: Vector, rightSide: RightSide): void {
    const { memory, elements, sink, deficit, nodeError } = this.matrix;
    const { exact } = memory.workspace;
    const { count } = memory;
    const { zero } = this.network;
    this.#withValues(w, rightSide, () => {
      exact.nodeSizes(count, w, rightSide.isLinked ? this.supply.magnitudes : zero, sink, memory.clear(rounding));
      for (const supply of rightSide.supplies) exact.nodeSizes(count, w, supply, zero, rounding);
      if (deficit) exact.nodeSizes(count, w, zero, deficit, rounding);
      exact.toRounding(rounding, 2 * nodeError, elements.volumes, count);
      exact.addMeshEdgeErrors(elements.list.address, elements.list.count, w, nodeError, rounding);
    });
  }

  /** A node's source, reaction, inflow and film count as one flow, and what a held node takes away as another. */
  exchange(w: Vector, rightSide: RightSide): Exchange {
    const { memory, nodes, zero } = this.network;
    const { workspace } = memory;
    const release = memory.mark();
    const [s, net] = [memory.vector(), memory.vector()];
    this.boundByNode(w, s, rightSide);
    const rounding = 2 * workspace.exact.sum(s, nodes.count);
    this.evaluate(w, s, zero, rightSide);
    this.#withValues(w, rightSide, () => this.#throughNodes(w, net, zero, rightSide));
    const taken = workspace.exact.dot(workspace.uniform(1), net, nodes.count);
    for (const node of nodes.roles?.held ?? []) addTerm(taken, -workspace.f64[s / 8 + node]);
    release();
    const [inflow, outflow] = [(taken.mass + taken.value) / 2, (taken.mass - taken.value) / 2];
    return { inflow, outflow, rounding: rounding + 2 * this.sumError * taken.mass };
  }

  #withValues<T>(w: Vector, { isLinked }: RightSide, use: () => T): T {
    const { nodes } = this.network;
    return withHeld(nodes, w, isLinked ? nodes.heldValues : undefined, use);
  }

  /** s = b - diagonal w. */
  #throughNodes(w: Vector, s: Vector, reach: Spread, { supplies, isLinked }: RightSide): TermSizes {
    const { memory, sink, deficit } = this.matrix;
    const { exact } = memory.workspace;
    const { count } = memory;
    const { zero } = this.network;
    let { energy, exposure } = exact.throughNodes(count, zero, w, isLinked ? this.supply.values : zero, sink, reach, s);
    if (isLinked) exposure += exact.dot(reach, this.supply.magnitudes, count).value;
    for (const supply of supplies) exposure += exact.throughNodes(count, s, w, supply, zero, reach, s).exposure;
    if (deficit) {
      const grown = exact.throughNodes(count, s, w, zero, deficit, reach, s);
      energy += grown.energy;
      exposure += grown.exposure;
    }
    return { energy, exposure };
  }
}
