import type { Spread, Vector } from "@rb/kernels";
import { cellOf } from "../input/field.js";
import { InputError } from "../input/input-error.js";
import type { Memory, Slot } from "../memory.js";
import type { Nodes, Run } from "../nodes/nodes.js";
import { FREE } from "../nodes/roles.js";
import { rootAbove } from "../rounding.js";
import { type Edges, type Flow, NO_FLOW, type TermSizes, type Weight } from "./edges.js";
import { type Reach, reachByForest, reachByScans, reachByTree, uniformReach } from "./reach.js";

/** The b of a residual b - A u. */
export interface RightSide {
  /** What enters each node is their sum. They are kept apart, so that none can cancel another's rounding. */
  supplies: readonly Spread[];
  /** Whether the links have their values and inflows, or else 0. */
  isLinked: boolean;
}

export interface NetworkParts {
  nodes: Nodes;
  edges: Edges;
  links: Run;
  /** Each node's conductance to a value of 0, such as a reaction times the volume. */
  sink: Spread;
  /** Set where there is no ground, and fields are taken to have a mean of zero. */
  floats?: boolean;
  /** A reach that costs no pass over the nodes, if the domain knows one. */
  knownReach?(): Reach | undefined;
  /** For a region that reaches no ground: the key to blame, and what to give it. */
  grounding: { field: string; remedy: string };
}

/** N = D' T D + diag(g), with no conductance below 0. */
export class Network {
  readonly memory: Memory;
  readonly nodes: Nodes;
  readonly edges: Edges;
  readonly links: Run;
  readonly sink: Spread;
  readonly floats: boolean;
  /** The relative error of any sum over the network, and of the few operations that follow it. */
  readonly sumError: number;
  /** A spread of zeros. */
  readonly zero: Spread;
  readonly #parts: NetworkParts;
  readonly #ground: Slot<Vector> = {};
  readonly #reach: Slot<Reach> = {};
  readonly #isGrounded: Slot<boolean> = {};
  readonly #roughReach: Slot<Reach> = {};
  readonly #fromAnyMean: Slot<Reach | null> = {};
  readonly #paths: Slot<Reach> = {};

  constructor(parts: NetworkParts) {
    this.#parts = parts;
    this.memory = parts.nodes.memory;
    this.nodes = parts.nodes;
    this.edges = parts.edges;
    this.links = parts.links;
    this.sink = parts.sink;
    this.floats = parts.floats ?? false;
    this.sumError = (parts.nodes.count + parts.edges.list.count + parts.links.count + 64) * Number.EPSILON;
    this.zero = this.memory.workspace.uniform(0);
  }

  /** g: each node's whole conductance to ground. */
  ground(): Vector {
    const { memory } = this;
    return memory.keep(this.#ground, () => {
      const ground = memory.vector();
      memory.workspace.exact.spreadOut(ground, this.sink, memory.count);
      memory.workspace.exact.gatherGround(this.links.address, this.links.count, ground);
      return ground;
    });
  }

  /** The same network with more ground, which is written over. Its residuals would count that as a reaction. */
  withGround(extra: Vector): Network {
    this.memory.workspace.exact.addScaled(extra, extra, 1, this.sink, this.memory.count);
    return new Network({ ...this.#parts, sink: extra });
  }

  /** The cheapest reach that this network has. It throws if a region reaches no ground. */
  reach(): Reach {
    return this.memory.keep(this.#reach, () => {
      const cheap =
        this.#parts.knownReach?.() ?? (this.floats ? undefined : reachByScans(this.nodes, this.edges, this.ground()));
      if (cheap) return cheap;
      // A residual is faster with one reach for all nodes.
      const { largest, span } = this.paths();
      return uniformReach(this.nodes, largest, span);
    });
  }

  /** The same, or on a graph a far larger one that costs far less. */
  roughReach(): Reach {
    if (this.edges.faces || this.floats) return this.reach();
    return this.memory.keep(this.#roughReach, () => reachByTree(this.nodes, this.edges, this.ground()) ?? this.reach());
  }

  /** About the largest resistance from a node to ground. No bound rests on it. */
  resistance(): number {
    const { memory, edges } = this;
    const { largest, isRough } = memory.has(this.#reach) ? this.reach() : this.roughReach();
    if (!isRough) return largest ** 2;
    return largest ** 2 / edges.profile.diameter + 1 / memory.workspace.exact.sum(this.ground(), memory.count);
  }

  /** A reach for any field less a weighted mean of it, by the edges alone. Undefined if the network is in pieces. */
  reachFromAnyMean(): Reach | undefined {
    const { nodes } = this;
    const found = this.memory.keep(this.#fromAnyMean, () => {
      const held = reachByForest(nodes, this.edges, this.#anchor());
      if ("stranded" in held) return null;
      // Any mean is within `largest` of the anchor's value.
      const span = (held.span + held.largest * Math.sqrt(nodes.freeVolume)) * (1 + this.sumError);
      return uniformReach(nodes, 2 * held.largest, span);
    });
    return found ?? undefined;
  }

  /** Whether every region reaches ground. */
  isGrounded(): boolean {
    return this.memory.keep(this.#isGrounded, () => {
      if (!this.floats && this.memory.workspace.exact.sum(this.ground(), this.memory.count) === 0) return false;
      try {
        return this.roughReach() !== undefined;
      } catch (error) {
        if (error instanceof InputError) return false;
        throw error;
      }
    });
  }

  /** A reach that costs a few steps, and is much sharper where some nodes conduct badly. */
  paths(): Reach {
    return this.memory.keep(this.#paths, () => {
      const found = reachByForest(this.nodes, this.edges, this.floats ? this.#anchor() : this.ground());
      if ("stranded" in found) throw this.#strandedError(found.stranded);
      // With a mean of zero, |x_i| <= max |x_i - x_j|, and the L2 norm is at most that of x less the anchor's value.
      return this.floats ? uniformReach(this.nodes, 2 * found.largest, found.span) : found;
    });
  }

  /** r = b - N u. Terms are priced by `reach`. */
  residual(u: Vector, { supplies, isLinked }: RightSide, reach: Spread, r: Vector): TermSizes {
    const { workspace, count } = this.memory;
    let { energy, exposure } = this.edges.residual(u, supplies[0] ?? this.zero, this.sink, reach, r);
    for (let i = 1; i < supplies.length; i++) {
      exposure += workspace.exact.throughNodes(count, r, u, supplies[i], this.zero, reach, r).exposure;
    }
    const linked = workspace.exact.throughLinks(this.links.address, this.links.count, isLinked ? 1 : 0, u, reach, r);
    return { energy: energy + linked.energy, exposure: exposure + linked.exposure };
  }

  /** Adds to `size`, in each node, the sizes of the terms that `residual` sums there. */
  addSizes(u: Vector, { supplies, isLinked }: RightSide, size: Vector): void {
    const { workspace, count } = this.memory;
    const { faces, list } = this.edges;
    if (faces) workspace.exact.faceSizes(faces, u, size);
    workspace.exact.edgeSizes(list.address, list.count, u, size);
    workspace.exact.linkSizes(this.links.address, this.links.count, isLinked ? 1 : 0, u, size);
    workspace.exact.nodeSizes(count, u, supplies[0] ?? this.zero, this.sink, size);
    for (let i = 1; i < supplies.length; i++) workspace.exact.nodeSizes(count, u, supplies[i], this.zero, size);
  }

  /** Measures a flow that is meant to carry s to ground. Nothing is assumed of it. */
  weigh(flow: Flow, s: Vector): Weight {
    const { memory, nodes, sumError: gamma } = this;
    if (flow !== NO_FLOW) return this.edges.weigh(flow, this.ground(), s, gamma);
    const { plain, byVolume } = memory.workspace.exact.residualSquares(s, nodes.volume, memory.count);
    return { cost: 0, left: rootAbove(plain, gamma), leftRounding: 0, leftByVolume: rootAbove(byVolume, gamma) };
  }

  /** Ground that holds one node still: the first free one from about the middle. */
  #anchor(): Vector {
    const { memory, nodes } = this;
    let node = nodes.shape.reduce((index, size) => index * size + (size >> 1), 0);
    while (nodes.roleOf(node) !== FREE) node = (node + 1) % nodes.count;
    const anchor = memory.zeros();
    memory.view(anchor)[node] = Number.POSITIVE_INFINITY;
    return anchor;
  }

  #strandedError(node: number): InputError {
    const cell = cellOf(node, this.nodes.shape);
    const region = `the region around cell (${cell.join(", ")})`;
    if (this.floats) {
      const remedy = "join the regions, or check each as a problem of its own";
      return new InputError(
        `${region} is cut off from the rest, so one mean cannot fix both; ${remedy}`,
        "gauge",
        cell,
      );
    }
    const { field, remedy } = this.#parts.grounding;
    const message = `${region} reaches no ground, so its solution is not unique; ${remedy}`;
    return new InputError(`${message}. If nothing is meant to be grounded, give "gauge": "zero-mean"`, field, cell);
  }
}
