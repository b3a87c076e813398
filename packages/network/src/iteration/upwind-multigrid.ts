// The hierarchies of an M-matrix without symmetry; see assembly/transport.
import { type Address, NOWHERE, type TransportKernels, type Vector } from "@rb/kernels";
import type { Transport } from "../equation/term.js";
import type { Slot } from "../memory.js";
import type { Edges } from "../network/edges.js";
import { NO_RUN, type Nodes } from "../nodes/nodes.js";

/** M = the edges' Laplacian + the transport + diag(ground). The ground may have either sign. */
export interface UpwindMatrix {
  nodes: Nodes;
  edges: Edges;
  transport: Transport | undefined;
  ground: Vector;
}

/** A hierarchy and its Krylov directions, in the workspace. */
export interface UpwindMultigrid {
  kernels: TransportKernels;
  address: number;
  /** What rounding may add to a step's residual, for each unit of the step. */
  noise: number;
  isSturdy: boolean;
}

/** Each mode that the cycle misses takes up a direction. An even lattice has few such modes, and a huge one little room. */
const DIRECTIONS = { few: 8, many: 20 };
const HUGE = 4e6;
/** Single precision serves up to about this condition number. */
const MAX_SINGLE_STIFFNESS = 4e6;
/** The lattice's sweeps take this many cells of a row at a time. */
const SHORTEST_ROW = 4;

/** Each is built when it is first wanted. */
export class UpwindMultigrids {
  /** About the matrix's largest entry. */
  readonly unit: number;
  readonly #slots: Record<"cheap" | "sturdy", Slot<UpwindMultigrid>> = { cheap: {}, sturdy: {} };

  constructor(readonly matrix: UpwindMatrix) {
    const { nodes, edges, transport, ground } = matrix;
    const { least, most } = nodes.memory.workspace.exact.range(ground, nodes.count);
    this.unit = Math.max(edges.largest, transport?.largest ?? 0, -least, most) || 1;
  }

  /**
   * Halving is several times as fast as aggregates, but is blind to thin walls and high contrasts. Once one task has
   * needed aggregates, the next starts with them.
   */
  get(kind: "cheap" | "sturdy"): UpwindMultigrid {
    const { nodes, edges } = this.matrix;
    const { shape } = nodes;
    const canHalve = edges.faces !== NOWHERE && shape.length > 1 && shape[shape.length - 1] >= SHORTEST_ROW;
    return kind === "cheap" && canHalve && !nodes.memory.has(this.#slots.sturdy)
      ? nodes.memory.keep(this.#slots.cheap, () => this.#byHalving())
      : nodes.memory.keep(this.#slots.sturdy, () => this.#byAggregates());
  }

  /** For the kernels' three axes, of which the missing ones come first. */
  #fluxes(): [Vector, Vector, Vector] {
    return [NOWHERE, NOWHERE, NOWHERE, ...(this.matrix.transport?.faces ?? [])].slice(-3) as [Vector, Vector, Vector];
  }

  #listed(): [Address, number] {
    const { address, count } = this.matrix.transport?.list ?? NO_RUN;
    return [address, count];
  }

  #byHalving(): UpwindMultigrid {
    const { nodes, edges, ground } = this.matrix;
    const { workspace, count } = nodes.memory;
    const grounded = Math.abs(workspace.exact.sum(ground, count));
    const isSingle = Math.max(edges.profile.diameter ** 2, (count * this.unit) / grounded) < MAX_SINGLE_STIFFNESS;
    const kernels = workspace.transport(isSingle ? "single" : "double");
    const address = kernels.buildByHalving(
      edges.faces,
      ...this.#fluxes(),
      ...this.#listed(),
      ground,
      this.unit,
      edges.profile.isEven || count > HUGE ? DIRECTIONS.few : DIRECTIONS.many,
    );
    return { kernels, address: address >>> 0, noise: this.unit * (isSingle ? 2 ** -23 : 2 ** -52), isSturdy: false };
  }

  #byAggregates(): UpwindMultigrid {
    const { nodes, edges, ground } = this.matrix;
    const kernels = nodes.memory.workspace.transport("double");
    const address = kernels.buildByAggregates(
      nodes.count,
      edges.faces,
      ...this.#fluxes(),
      edges.list.address,
      edges.list.count,
      ...this.#listed(),
      ground,
      this.unit,
      DIRECTIONS.many,
    );
    return { kernels, address: address >>> 0, noise: this.unit * 2 ** -52, isSturdy: true };
  }
}
