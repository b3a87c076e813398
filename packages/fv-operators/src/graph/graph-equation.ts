import type { Workspace } from "@rb/kernels";
import {
  cellCount,
  cutEdges,
  type Field,
  Graph,
  INACTIVE,
  InputError,
  Memory,
  Network,
  type Range,
  type Run,
  type Value,
  valueAt,
  ZERO_OR_POSITIVE,
} from "@rb/network";
import { FiniteVolumeEquation } from "../nodes/finite-volume-equation.js";
import type { NodeInputs, NodeLoads } from "../nodes/node-keys.js";
import { addNamedLinks, floats, lowerNodes, type NodeLinks } from "../nodes/node-lowering.js";
import type { VolumeTerm } from "../terms/volume-term.js";

export interface GraphInputs {
  nodes: NodeInputs;
  edges: Field;
  conductance: Value;
  volume: Value;
  smallestVolume: number;
}

const GROUNDING = { field: "links", remedy: "give it a link, a fixed node or a reaction, or make it inactive" };

class GraphEquation extends FiniteVolumeEquation<NodeLoads> {
  #degree: number | undefined;

  constructor(
    network: Network,
    private readonly graph: GraphInputs,
    links: NodeLinks,
    terms: VolumeTerm[],
    private readonly range: Range,
  ) {
    super(network, graph.nodes, links, terms);
  }

  protected override get termsInNode(): number {
    if (this.#degree === undefined) {
      const degrees = new Int32Array(this.nodes.count);
      for (const node of this.graph.edges.data) degrees[node]++;
      this.#degree = degrees.reduce((most, degree) => Math.max(most, degree));
    }
    return this.#degree + this.links.named.length + 4;
  }

  override unsolvable(steps: number): InputError {
    const range = `network.conductance runs from ${this.range.least} to ${this.range.most}`;
    const message = `the solver did not converge in ${steps} steps: ${range}, which may be beyond double precision`;
    return new InputError(`${message}; narrow that range`, "network.conductance");
  }
}

/** The range of the conductances between active nodes, which must be valid. */
function checkedRange({ edges, conductance, nodes }: GraphInputs): Range {
  const range = { least: Number.POSITIVE_INFINITY, most: 0 };
  for (let edge = 0; edge < edges.shape[0]; edge++) {
    const ends = [edges.data[2 * edge], edges.data[2 * edge + 1]];
    const value = valueAt(conductance, edge);
    if (value === 0 || ends.some((node) => nodes.roles?.of[node] === INACTIVE)) continue;
    if (!ZERO_OR_POSITIVE.accepts(value)) {
      const found = `edge ${edge}, between nodes ${ends.join(" and ")}, has ${value}`;
      const remedy = value < 0 ? '; a conductance is minus the matrix\'s entry, and "system" takes any matrix' : "";
      throw new InputError(
        `network.conductance must be ${ZERO_OR_POSITIVE.wording}, but ${found}${remedy}`,
        "network.conductance",
        [edge],
      );
    }
    range.least = Math.min(range.least, value);
    range.most = Math.max(range.most, value);
  }
  return range;
}

function listEdges(workspace: Workspace, graph: GraphInputs, nodes: number): { list: Run; range: Range } {
  const { edges, conductance } = graph;
  const [count] = edges.shape;
  const address = workspace.copy(edges.data);
  const { top } = workspace;
  const values = typeof conductance === "number" ? workspace.uniform(conductance) : workspace.copy(conductance.data);
  const { areNodes, least, most } = workspace.exact.listEdges(address, values, count, nodes);
  workspace.top = top;
  if (!areNodes) {
    const stray = edges.data.findIndex((node) => !(Number.isInteger(node) && node >= 0 && node < nodes));
    const found = `edge ${stray >> 1} names node ${edges.data[stray]}, but the nodes are 0 to ${nodes - 1}`;
    throw new InputError(`network.edges: ${found}; count them from 0, in C order`, "network.edges", [stray >> 1]);
  }
  const isValid = ZERO_OR_POSITIVE.accepts(least) && ZERO_OR_POSITIVE.accepts(most);
  return { list: { address, count }, range: isValid ? { least, most } : checkedRange(graph) };
}

export function lowerGraph(workspace: Workspace, graph: GraphInputs): GraphEquation {
  const inputs = graph.nodes;
  workspace.reset();
  const memory = new Memory(workspace, cellCount(inputs.shape));
  const { list, range } = listEdges(workspace, graph, memory.count);
  const first = workspace.top;
  const behind: number[] = [];
  if (inputs.roles) cutEdges(workspace, list, inputs.roles, behind);
  const links = addNamedLinks(memory, inputs, first, first, behind);
  const volume = memory.vector();
  if (typeof graph.volume === "number") memory.view(volume).fill(graph.volume);
  else memory.view(volume).set(graph.volume.data);
  const { nodes, sink, terms } = lowerNodes(memory, inputs, volume, graph.smallestVolume);
  const edges = new Graph(memory, list, range.most);
  const network = new Network({ nodes, edges, links: links.all, sink, floats: floats(inputs), grounding: GROUNDING });
  return new GraphEquation(network, graph, links, terms, range);
}
