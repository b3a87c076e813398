/** An edge of a mesh. Symmetric matrices on the mesh are sums of weight * (x_from - x_to)^2, and a diagonal. */
@unmanaged
export class MeshEdge {
  /** The byte offsets of its two nodes in an array of f64, the lower first. */
  from: usize;
  to: usize;
  /** In the operator. It may be negative. */
  weight: f64;
  /** At least the distance of `weight` from its exact value. */
  error: f64;
  /** In the network that lies under the exact operator. It is positive. */
  conductance: f64;
}

/** The unit roundoff, 2^-53. */
export const EPSILON: f64 = 1.1102230246251565e-16;

/** Taken off every conductance, 2^-20 of it covers the rounding of all that goes into the network. */
export const SHRINK: f64 = 1 - 1.0 / 1048576;

export const MESH_EDGE_BYTES: usize = 32;

/** @inline */
export function meshEdgeAt(address: usize): MeshEdge {
  return changetype<MeshEdge>(address);
}

/** An entry of a table of i32: a simplex's corners, or the addresses of its edges, which run 01, 02, 12, 03, 13, 23. @inline */
export function entry(table: usize, index: usize): usize {
  return load<usize>(table + index * 4);
}

/** @inline */
export function addAt(address: usize, term: f64): void {
  store<f64>(address, load<f64>(address) + term);
}

/** Adds to an entry, and gives what it was. @inline */
export function take(table: usize, index: usize, amount: usize = 1): usize {
  const value = entry(table, index);
  store<usize>(table + index * 4, value + amount);
  return value;
}

/** Turns counts into the starts of runs. */
export function accumulate(table: usize, count: usize): void {
  let start: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const length = entry(table, i);
    store<usize>(table + i * 4, start);
    start += length;
  }
}

/** The doubles at two addresses. @inline */
export function loadPair(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}
