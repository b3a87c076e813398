// How far a network is from ground: the two constants that turn a bound in energy into one in L2 or at a point.
import type { Spread, Vector } from "@rb/kernels";
import type { Nodes } from "../nodes/nodes.js";
import type { Edges } from "./edges.js";

/**
 * For every x, |x_i| <= nodes_i ||x||_N and ||x||_L2 <= span ||x||_N, up to the rounding of a sum.
 * On a network with no ground, x must have a mean of zero.
 */
export interface Reach {
  nodes: Spread;
  largest: number;
  span: number;
  /** Set where these are so far over the truth that short paths are nearly always worth their cost. */
  isRough?: boolean;
}

/** A node that reaches no ground. */
export interface Stranded {
  stranded: number;
}

export function uniformReach({ memory }: Nodes, largest: number, span: number): Reach {
  return { nodes: memory.workspace.uniform(largest), largest, span };
}

/** Costs less than a residual, but serves only a lattice of plain shape. The sum of V R is the trace's bound. */
export function reachByScans(nodes: Nodes, edges: Edges, ground: Vector): Reach | undefined {
  if (!edges.faces) return undefined;
  const { memory } = nodes;
  const release = memory.mark();
  const { resistance, trace } = memory.workspace.exact.scanPaths(edges.faces, ground, nodes.volume, memory.vector());
  release();
  return resistance < Number.POSITIVE_INFINITY
    ? uniformReach(nodes, Math.sqrt(resistance), Math.sqrt(trace))
    : undefined;
}

/** A tree leaves out what conducts under this share of the strongest edge, as the rounding of a user's matrix does. */
const FAINT = 1e-10;

/** For a graph: no node is farther from ground than all edges of a spanning tree in series. */
export function reachByTree(nodes: Nodes, { list, largest: strongest }: Edges, ground: Vector): Reach | undefined {
  const { memory, count, volume } = nodes;
  const { workspace } = memory;
  const parents = workspace.reserve(4 * count + 4);
  const { alongEdges, toGround } = workspace.exact.spanTree(
    list.address,
    list.count,
    count,
    ground,
    volume,
    FAINT * strongest,
    parents,
  );
  workspace.top = parents;
  const largest = Math.sqrt(alongEdges + toGround);
  const span = largest * Math.sqrt(nodes.freeVolume);
  return span > 0 && span < Number.POSITIVE_INFINITY
    ? { ...uniformReach(nodes, largest, span), isRough: true }
    : undefined;
}

/** Serves any network, and a few weak nodes do not spoil it for the rest. */
export function reachByForest(nodes: Nodes, { faces, list }: Edges, ground: Vector): Reach | Stranded {
  const { memory, count, volume } = nodes;
  const { workspace } = memory;
  const paths = memory.vector();
  const scratch = workspace.reserve(36 * count + 8 * list.count + 4);
  const found = workspace.exact.growForest(faces, list.address, list.count, count, ground, volume, paths, scratch);
  workspace.top = scratch;
  if (found.stranded >= 0) return found;
  return { nodes: paths, largest: Math.sqrt(found.resistance), span: Math.sqrt(found.height) };
}
