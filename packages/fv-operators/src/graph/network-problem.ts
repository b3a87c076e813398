// Any finite-volume model with two-point flows, given as its nodes and the conductances between them.
import {
  cellCount,
  checked,
  type Field,
  INACTIVE,
  InputError,
  isField,
  type Operator,
  Problem,
  type Requirement,
  rangeOf,
  requireEntries,
  requireKeys,
  requireLoads,
  snapshot,
  snapshotField,
  type Value,
} from "@rb/network";
import { MAX_CELLS } from "../grid/geometry.js";
import {
  changeNodeLoads,
  type NewNodeLoads,
  NODE_KEYS,
  NODE_LOADS,
  type NodeLoads,
  type NodeSpec,
  nodeSpecOf,
  readNodeInputs,
  readNodeLoads,
} from "../nodes/node-keys.js";
import { type GraphInputs, lowerGraph } from "./graph-equation.js";

/** A residual takes about 60 bytes an edge of WebAssembly's 4 GiB. A bracket takes 150 or more, and may be refused later. */
export const MAX_EDGES = 50_000_000;

export const VOLUME: Requirement = {
  wording: "positive and finite (1e-90 to 1e90)",
  accepts: (entry) => entry >= 1e-90 && entry <= 1e90,
};

export interface NetworkSpec extends NodeSpec {
  network: {
    /** Of shape (E, 2): pairs of nodes, counted from 0 in C order. */
    edges: Field;
    conductance: Value;
    volume: Value;
    /** Of the node arrays. Needed only where none gives it. */
    shape?: readonly number[];
  };
  /** The same as `network.shape`. */
  shape?: readonly number[];
}

type GraphOperator = GraphInputs & Operator<NodeLoads>;

const KEYS = ["network", "shape", ...NODE_KEYS];

function shapeOf(spec: NetworkSpec): number[] {
  const { network, source, supply, reaction, active, fixed, capacity, links = {} } = spec;
  const linked = Object.values(links).flatMap((link) => [link?.conductance, link?.value]);
  const field = [network.volume, source, supply, reaction, active, fixed?.where, capacity, ...linked].find(isField);
  const shape = network.shape ?? spec.shape ?? field?.shape;
  if (!shape) throw new InputError("no input has a value for each node, so give network.shape", "network.shape");
  if (shape.length === 0 || !shape.every((size) => Number.isInteger(size) && size > 0)) {
    throw new InputError(`network.shape must list whole numbers from 1, but is (${shape.join(", ")})`, "network.shape");
  }
  if (cellCount(shape) <= MAX_CELLS) return [...shape];
  throw new InputError(
    `${cellCount(shape)} nodes are over the limit of ${MAX_CELLS}; use a coarser network`,
    "network",
  );
}

function readEdges(edges: Field): Field {
  if (!isField(edges) || edges.shape.length !== 2 || edges.shape[1] !== 2) {
    const found = isField(edges) ? `, but has shape (${edges.shape.join(", ")})` : "";
    const remedy = isField(edges) && edges.shape[0] === 2 ? "; transpose it" : "";
    throw new InputError(`network.edges must be pairs of nodes, of shape (E, 2)${found}${remedy}`, "network.edges");
  }
  if (edges.shape[0] <= MAX_EDGES) return snapshotField("network.edges", edges, [...edges.shape]);
  throw new InputError(
    `${edges.shape[0]} edges are over the limit of ${MAX_EDGES}; use a coarser network`,
    "network.edges",
  );
}

export class NetworkProblem extends Problem<GraphOperator, NodeLoads> {
  static create(spec: NetworkSpec): NetworkProblem {
    requireKeys("a problem on a network", spec, KEYS, "network");
    requireKeys("network", spec.network, ["edges", "conductance", "volume", "shape"]);
    const shape = shapeOf(spec);
    const nodes = readNodeInputs(spec, shape, cellCount(shape));
    const edges = readEdges(spec.network.edges);
    const conductance = snapshot("network.conductance", spec.network.conductance, [edges.shape[0]]);
    const volume = snapshot("network.volume", spec.network.volume, shape);
    const isInactive = (i: number): boolean => nodes.roles?.of[i] === INACTIVE;
    requireEntries("network.volume", volume, VOLUME, isInactive);
    const operator: GraphOperator = {
      shape,
      nodes,
      edges,
      conductance,
      volume,
      smallestVolume: rangeOf(volume, isInactive).least,
      lower: (workspace) => lowerGraph(workspace, operator),
    };
    return checked(new NetworkProblem(operator, readNodeLoads(nodes, spec, 0)));
  }

  override get spec(): NetworkSpec {
    return this.show("", ({ shape, nodes, edges, conductance, volume }, loads) => ({
      network: { shape, edges, conductance, volume },
      ...nodeSpecOf(nodes, loads),
    }));
  }

  override withLoads(loads: NewNodeLoads): NetworkProblem {
    requireLoads(loads, NODE_LOADS);
    return checked(new NetworkProblem(this, changeNodeLoads(this.ownOperator.nodes, this.ownLoads, loads)));
  }
}
