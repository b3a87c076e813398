// How far the network is from ground: the two constants that turn a bound in energy into one in L2 or at a point.
import { cellOf, type Value } from "./field.js";
import type { Wall } from "./geometry.js";
import { InputError } from "./input-error.js";
import type { Network } from "./network.js";
import type { Problem } from "./problem.js";
import { filmOf, type Side } from "./sides.js";

/** For every x, |x_i| <= reach_i ||x||_K and ||x||_L2 <= span ||x||_K, up to the rounding of a sum. */
export interface Reach {
  /** A spread. */
  cells: number;
  largest: number;
  span: number;
}

function least(value: Value): number {
  return typeof value === "number" ? value : (value.data as Float64Array).reduce((a, b) => Math.min(a, b));
}

/** The most resistance, per area, between the box's edge and ground; Infinity where the wall is not grounded. */
function beyond({ sides, operator }: Problem, wall: Wall, k: number): number {
  const ghost = operator.geometry.layout === "ghost" ? wall.distance / (2 * k) : 0;
  return ghost + 1 / least(filmOf(sides[wall.name] as Side));
}

/**
 * Costs no pass over the cells. Each grid line that ends at ground is a chain whose resistance is at most that of the
 * smallest k; a cell in it has at most a quarter of that to ground if both ends are grounded.
 */
export function reachAlongLines(network: Network): Reach | undefined {
  const { problem, workspace, conductances } = network;
  const { geometry, roles } = problem.operator;
  if (roles?.inactive.length) return undefined;
  const { axes, walls, smallestVolume } = geometry;
  let eigenvalue = least(problem.reaction);
  let conductance = eigenvalue * smallestVolume;
  for (let axis = 0; axis < axes.length; axis++) {
    const { length, narrowest } = axes[axis];
    const k = conductances.kRanges[axis].least;
    const near = beyond(problem, walls[2 * axis], k);
    const far = beyond(problem, walls[2 * axis + 1], k);
    const resistance = Math.min((length / k + near + far) / 4, length / k + Math.min(near, far));
    eigenvalue += 1 / (resistance * length);
    conductance += smallestVolume / narrowest / resistance;
  }
  if (eigenvalue === 0) return undefined;
  const largest = 1 / Math.sqrt(conductance);
  return { cells: workspace.uniform(largest), largest, span: 1 / Math.sqrt(eigenvalue) };
}

/** Follows a path from each cell, so it serves any network, and a few weak cells do not spoil it for the rest. */
export function reachAlongPaths(network: Network, thorough: boolean): Reach {
  const { workspace, conductances, problem, cells } = network;
  const ground = network.ground();
  const { top } = workspace;
  const paths = network.reserveCells();
  const scratch = workspace.reserve(5 * cells + 4);
  workspace.exact.findPaths(network.frame.lattice, ground, conductances.volume, Number(thorough), paths, scratch);
  // The quick variant keeps only the longest path, as a residual is faster with one reach for all cells.
  workspace.top = thorough ? scratch : top;
  const [largest, trace, stranded] = workspace.f64;
  if (stranded < 0) return { cells: thorough ? paths : workspace.uniform(largest), largest, span: Math.sqrt(trace) };
  const cell = cellOf(stranded, problem.shape);
  throw new InputError(
    `the region around cell (${cell.join(", ")}) reaches no ground, so its solution is not unique; ` +
      "give it a boundary side with a value or with h > 0, a fixed cell or a reaction, or make it inactive",
    "boundary",
    cell,
  );
}
