// From the keys that grids and networks share to links, sinks and volumes in the workspace.
import type { Address, Spread } from "@rb/kernels";
import { addLink, FREE, type HeldLinks, linksFrom, type Memory, Nodes, type Run } from "@rb/network";
import { splitOffGrowth } from "../terms/growth.js";
import { powerSink } from "../terms/power-sink.js";
import type { VolumeTerm } from "../terms/volume-term.js";
import type { NodeInputs } from "./node-keys.js";

/** The links that every finite-volume network may have. */
export interface NodeLinks {
  held: HeldLinks;
  /** In the order of the operator's links. */
  named: Run[];
  /** These and, before them, any of the domain's own. */
  all: Run;
}

/** The links to held nodes must be the last thing in the workspace, from `heldStart` on. */
export function addNamedLinks(
  { workspace, count }: Memory,
  { links, roles }: NodeInputs,
  first: Address,
  heldStart: Address,
  behind: number[],
): NodeLinks {
  const named = links.map(({ conductance }) => {
    const start = workspace.top;
    const data = typeof conductance === "number" ? undefined : conductance.data;
    for (let node = 0; node < count; node++) {
      const value = data ? data[node] : (conductance as number);
      if (value !== 0 && (roles?.of[node] ?? FREE) === FREE) addLink(workspace, node, value);
    }
    return linksFrom(workspace, start);
  });
  return { held: { address: heldStart, count: behind.length, behind }, named, all: linksFrom(workspace, first) };
}

/** A reaction is a sink of the network where it is positive, and a term where it is negative. */
export function lowerNodes(
  memory: Memory,
  inputs: NodeInputs,
  volume: Spread,
  smallestVolume: number,
): { nodes: Nodes; sink: Spread; terms: VolumeTerm[] } {
  const nodes = new Nodes(memory, inputs.shape, inputs.roles, volume, smallestVolume);
  const terms: VolumeTerm[] = inputs.sink ? [powerSink(nodes, inputs.sink)] : [];
  if (inputs.reaction === 0) return { nodes, sink: memory.workspace.uniform(0), terms };
  const sink = nodes.integrate("reaction", inputs.reaction, memory.vector());
  if (memory.workspace.exact.range(sink, nodes.count).least < 0) terms.push(splitOffGrowth(memory, sink));
  return { nodes, sink, terms };
}

/** A gauge is for the steady problem alone. */
export function floats({ gauge, capacity }: NodeInputs): boolean {
  return gauge !== undefined && capacity === undefined;
}
