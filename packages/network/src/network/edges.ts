import { type Address, type MultigridKernels, NOWHERE, type Spread, type Vector } from "@rb/kernels";
import type { Run } from "../nodes/nodes.js";

/** What the rounding of a residual depends on; see assembly/exact/residual.ts. */
export interface TermSizes {
  energy: number;
  exposure: number;
}

/** A flow through a network: each conductance times `scale` times a drop. See assembly/exact/flow.ts. */
export interface Flow {
  /** Where five addresses are: of the drops along a lattice's three axes, to ground, and along the listed edges. */
  drops: Address;
  /** Of one drop, in bytes. */
  size: 4 | 8;
  scale: number;
}

/** Leaves the whole residual where it is. Only `Network.weigh` takes it. */
export const NO_FLOW: Flow = { drops: NOWHERE, size: 8, scale: 0 };

/** Upper bounds on what a flow costs, and on how far it is from carrying the residual to ground. */
export interface Weight {
  /** The root of the sum of flow squared over conductance. */
  cost: number;
  /** The 2-norm of what it leaves in the nodes, as computed... */
  left: number;
  /** ...and of the rounding in that. */
  leftRounding: number;
  /** The 2-norm of what it leaves over the root of each node's volume, rounding included. */
  leftByVolume?: number;
}

/** What helps to choose a multigrid. No bound rests on it. */
export interface Profile {
  /** About the most edges that lie between two nodes. */
  diameter: number;
  /** Whether neighbours' conductances are alike everywhere. */
  isEven: boolean;
  /** The share of the whole contrast that is typical: 1 for two phases, and tiny for a log-normal field. */
  typicalShare(): number;
}

/** The conductances between nodes: a lattice's, which run in SIMD, or a graph's. Nodes that are not free have none. */
export interface Edges {
  /** The faces, in the layout of assembly/lattice.ts. A graph has NOWHERE. */
  readonly faces: Address;
  /** A graph's edges, or a periodic lattice's seams. */
  readonly list: Run;
  /** No conductance is larger. */
  readonly largest: number;
  readonly profile: Profile;
  /** r = supply - sink u - what leaves each node along the edges. */
  residual(u: Vector, supply: Spread, sink: Spread, reach: Spread, r: Vector): TermSizes;
  weigh(flow: Flow, ground: Vector, s: Vector, gamma: number): Weight;
  /** Adds each node's conductances to its entry. */
  addDiagonal(sums: Vector): void;
  /** Calls `visit` once for each edge that conducts. */
  forEach(visit: (from: number, to: number, conductance: number) => void): void;
  /** Returns the address of the hierarchy's solver. */
  buildMultigrid(kernels: MultigridKernels, ground: Vector, unit: number, coarsening: number): number;
}
