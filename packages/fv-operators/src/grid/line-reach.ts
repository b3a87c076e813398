// A grid's reach from its lines of cells, at no cost for each cell. A line is a chain whose resistance is at most that
// of the smallest k, with its contacts. Resistances here are times the area.
import { type Nodes, type Range, type Reach, rangeOf, uniformReach } from "@rb/network";
import { floats } from "../nodes/node-lowering.js";
import type { Axis, Wall } from "./geometry.js";
import type { GridInputs } from "./grid-inputs.js";
import { filmOf, sideOf } from "./sides.js";

/** A line along one axis. */
interface Chain {
  resistance: number;
  /** Whether a contact has a share in it, which may then lie anywhere. */
  hasContact: boolean;
}

/**
 * A chain's squared span is at most the height to which a supply of V raises it. `even` is that height, over the
 * length, where supply and resistance are spread evenly; lumping the supply into cells adds a little.
 */
function squaredSpanOf({ length, widest }: Axis, chain: Chain, even: number, anyhow: number): number {
  const lumping = (9 / 8) * chain.resistance * (widest / length) ** 2;
  return length * (chain.hasContact ? anyhow : Math.min(anyhow, even + lumping));
}

/** The most resistance between the box's edge and ground; Infinity where the wall is not grounded. */
function beyond({ sides }: GridInputs, wall: Wall, k: number): number {
  return wall.outside / k + 1 / rangeOf(filmOf(sideOf(sides, wall))).least;
}

/** A cell has at most the whole chain between it and ground, or a quarter of that if both ends are grounded. */
function toGround(nodes: Nodes, grid: GridInputs, kRanges: Range[], chains: Chain[]): Reach | undefined {
  const { axes, smallestVolume } = grid.geometry;
  let eigenvalue = Math.max(rangeOf(grid.nodes.reaction).least, 0);
  let conductance = eigenvalue * smallestVolume;
  for (let axis = 0; axis < axes.length; axis++) {
    const { narrowest, walls } = axes[axis];
    if (walls.length === 0) continue;
    const near = beyond(grid, walls[0], kRanges[axis].least);
    const far = beyond(grid, walls[1], kRanges[axis].least);
    const own = chains[axis].resistance;
    const resistance = Math.min((own + near + far) / 4, own + Math.min(near, far));
    const fromMiddle = 1 / (1 / (near + own / 2) + 1 / (far + own / 2));
    const even = fromMiddle * (1 - own / (2 * (own + near + far)));
    eigenvalue += 1 / squaredSpanOf(axes[axis], chains[axis], even, resistance);
    conductance += smallestVolume / narrowest / resistance;
  }
  return eigenvalue > 0 ? uniformReach(nodes, 1 / Math.sqrt(conductance), 1 / Math.sqrt(eigenvalue)) : undefined;
}

/**
 * Two cells of a line have at most the chain between them, or a quarter of a ring, and a variance is at most a quarter
 * of the range squared. A box's second eigenvalue is the least of its axes'.
 */
function toMean(nodes: Nodes, { geometry }: GridInputs, chains: Chain[]): Reach {
  let across = 0;
  let squaredSpan = 0;
  for (let index = 0; index < chains.length; index++) {
    const axis = geometry.axes[index];
    const resistance = chains[index].resistance / (axis.walls.length === 0 ? 4 : 1);
    across += (resistance * axis.narrowest) / geometry.smallestVolume;
    squaredSpan = Math.max(squaredSpan, squaredSpanOf(axis, chains[index], resistance / 8, resistance / 4));
  }
  return uniformReach(nodes, Math.sqrt(across), Math.sqrt(squaredSpan));
}

export function reachAlongLines(
  nodes: Nodes,
  grid: GridInputs,
  kRanges: Range[],
  contacts?: number[],
): Reach | undefined {
  if (nodes.inactive.count > 0) return undefined;
  const chains = grid.geometry.axes.map(({ length }, axis) => {
    const contact = contacts?.[axis] ?? 0;
    return { resistance: length / kRanges[axis].least + contact, hasContact: contact > 0 };
  });
  return floats(grid.nodes) ? toMean(nodes, grid, chains) : toGround(nodes, grid, kRanges, chains);
}
