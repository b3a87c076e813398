// A = stiffness + reaction + films, as weights on the edges and a diagonal; and the network that lies under it.
import { type Address, offsetBy, type Spread, type Vector } from "@rb/kernels";
import { EDGE, Graph, type Memory, type Run, type Value } from "@rb/network";
import { OTHERS } from "../input/sides.js";
import { type Elements, MESH_EDGE, type Simplices } from "../mesh/elements.js";
import type { Boundary } from "./boundary.js";

const ROUNDOFF = Number.EPSILON / 2;
/** As in assembly/mesh-edge.ts. */
const SHRINK = 1 - 2 ** -20;
/** What is left to the elements' own networks keeps every conductance well above its weight's rounding. */
const CLOSEST_BLEND = 1 - 2 ** -10;

export const NEAR_SHARE = 0.99;

/** Edges between free nodes, and each node's conductance to ground. */
export interface Listed {
  edges: Graph;
  ground: Vector;
}

export class Matrix {
  readonly memory: Memory;
  /** The diagonal is `sink` + `deficit`. The second comes of a negative reaction, and is never positive. */
  readonly sink: Vector;
  readonly deficit: Vector | undefined;
  /** N. Exactly, A >= N + (1 + `nodeError`) diag(`deficit`). */
  readonly network: Listed;
  /** The relative error of a node's share of any term: an entry of the diagonal, a volume, or a load. */
  readonly nodeError: number;
  /** Whether A is a network itself, as on a Delaunay mesh of triangles. Then N >= NEAR_SHARE A. */
  readonly isNetwork: boolean;
  readonly #roles: Address;

  constructor(
    readonly elements: Elements,
    boundary: Boundary,
    reaction: Value,
    hasDeficit: boolean,
  ) {
    const { memory, list } = elements;
    const { workspace, count } = memory;
    const { exact } = workspace;
    this.memory = memory;
    // A node has at most three edges, and three outer facets, for each of its elements.
    let terms = 4 * elements.valence;
    for (const [name, { load }] of boundary.kinds) {
      if (load !== "value" && name !== OTHERS) terms += boundary.placed(name).valence;
    }
    this.nodeError = elements.sizeError + (terms + 32) * ROUNDOFF;
    this.#roles = boundary.placedRoles;
    this.sink = memory.zeros();
    this.deficit = hasDeficit ? memory.zeros() : undefined;
    const ground = memory.zeros();
    if (reaction !== 0) this.#addMass(elements, elements.spread(reaction), list, this.sink, ground);
    for (const [name, { h }] of boundary.kinds) {
      if (h > 0) this.#addMass(boundary.placed(name), workspace.uniform(h), list, this.sink, ground);
    }

    const { share, arePositive } = exact.largestBlend(list.address, list.count, this.#roles, CLOSEST_BLEND);
    const blended = memory.zeros();
    exact.addScaled(blended, blended, SHRINK * (1 - share), ground, count);
    exact.addScaled(blended, blended, SHRINK * share, this.sink, count);
    const address = workspace.reserve(EDGE.bytes * list.count);
    const { listed, largest } = exact.listNetwork(list.address, list.count, this.#roles, share, address, blended);
    this.network = { edges: new Graph(memory, { address, count: listed }, largest), ground: blended };
    this.isNetwork = Boolean(arePositive) && !hasDeficit;
  }

  /** A + the mass matrix of a density, for a proposer. What `ground` holds in nodes that are not free means nothing. */
  list(density?: Spread): Listed {
    const { memory, elements } = this;
    const { workspace, count } = memory;
    const { exact } = workspace;
    const ground = memory.copy(this.sink, memory.vector());
    if (this.deficit) exact.addScaled(ground, ground, 1, this.deficit, count);
    const address = workspace.reserve(EDGE.bytes * elements.list.count);
    let edges = elements.list;
    if (density) {
      const bytes = MESH_EDGE.bytes * edges.count;
      const copy = workspace.reserve(bytes);
      workspace.f64.copyWithin(copy / 8, edges.address / 8, (edges.address + bytes) / 8);
      edges = { address: copy, count: edges.count };
      this.#addMass(elements, density, edges, ground, memory.zeros());
    }
    const { listed, largest } = exact.listOperator(edges.address, edges.count, this.#roles, address, ground);
    workspace.top = offsetBy(address, EDGE.bytes * listed);
    return { edges: new Graph(memory, { address, count: listed }, largest), ground };
  }

  #addMass(
    { nodes, count, corners, sizes, edges }: Simplices,
    density: Spread,
    list: Run,
    diagonal: Vector,
    ground: Vector,
  ): void {
    const error = this.elements.sizeError + 16 * ROUNDOFF;
    const deficit = this.deficit ?? diagonal;
    const moved = list.address - this.elements.list.address;
    const { exact } = this.memory.workspace;
    exact.addMassTerm(nodes, count, corners, sizes, density, error, edges, moved, diagonal, ground, deficit);
  }
}
