// A node's edges, on a graph or on a lattice. `onLattice` is a constant at each call, so each reads its own layout.
import { Real, SIZE } from "../lanes";
import { indexAt, Level, realAt, setReal } from "./level";

@unmanaged
export class Edge {
  effective: Real;
  summed: Real;
  to: i32;
}

export const EDGE_BYTES: usize = 3 * SIZE;

/** @inline */
export function edgeAt(edges: usize, k: i32): Edge {
  return changetype<Edge>(edges + <usize>k * EDGE_BYTES);
}

/** One of the four or six ways out of a lattice's cell. A lattice that is aggregated lists them in `edges`. */
@unmanaged
class Direction {
  faces: usize;
  drops: usize;
  step: i32;
  scale: Real;
}

export const DIRECTION_BYTES: usize = 32;

/** @inline */
function direction(level: Level, k: i32): Direction {
  return changetype<Direction>(level.edges + <usize>k * DIRECTION_BYTES);
}

export function listAxis(level: Level, k: i32, faces: usize, drops: usize, stride: usize, scale: Real): void {
  for (let back = 0; back < 2; back++) {
    const way = direction(level, k + back);
    const shift = back ? stride * SIZE : 0;
    way.faces = faces - shift;
    way.drops = drops - shift;
    way.step = back ? -(<i32>stride) : <i32>stride;
    way.scale = scale;
  }
}

/** @inline */
export function firstEdge(onLattice: bool, level: Level, i: i32): i32 {
  return onLattice ? 0 : indexAt(level.rows, i);
}

/** @inline */
export function endEdge(onLattice: bool, level: Level, i: i32): i32 {
  return onLattice ? (level.n0 > 1 ? 6 : 4) : indexAt(level.rows, i + 1);
}

/** Meaningless where the conductance is 0. @inline */
export function neighbour(onLattice: bool, level: Level, i: i32, k: i32): i32 {
  return onLattice ? i + direction(level, k).step : edgeAt(level.edges, k).to;
}

/** @inline */
export function summed(onLattice: bool, level: Level, i: i32, k: i32): Real {
  return onLattice ? realAt(direction(level, k).faces, i) : edgeAt(level.edges, k).summed;
}

/** @inline */
export function effective(onLattice: bool, level: Level, i: i32, k: i32): Real {
  return onLattice ? summed(true, level, i, k) * direction(level, k).scale : edgeAt(level.edges, k).effective;
}

/** Records the drop from i along its edge k. @inline */
export function setDrop(onLattice: bool, level: Level, i: i32, k: i32, drop: Real): void {
  if (onLattice) setReal(direction(level, k).drops, i, k & 1 ? -drop : drop);
  else setReal(level.edgeDrops, k, drop);
}
