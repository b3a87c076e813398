// The resistance of some path from each cell to ground, which bounds the cell's entry on the diagonal of K^-1.
import { report } from "../host";
import { latticeAt } from "../lattice";
import { spreadAt } from "../spread";

/** Offers a neighbour the path through `face`. True if it must join the queue. @inline */
function offer(paths: usize, queued: usize, cell: usize, from: f64, face: f64): bool {
  // Only a path under half as long is taken, which bounds the number of visits by the range of the exponents.
  if (!(2 * (from * face + 1) < load<f64>(paths + cell * 8) * face)) return false;
  store<f64>(paths + cell * 8, from + 1 / face);
  if (load<u8>(queued + cell)) return false;
  store<u8>(queued + cell, 1);
  return true;
}

/**
 * Writes the root of each cell's path resistance to `paths`, and 0 in cells with no volume. `scratch` needs
 * 5 bytes a cell and 4 more. Reports the largest root, the sum of volume times resistance, and the first cell that
 * reaches no ground, or -1.
 */
export function findPaths(address: usize, ground: usize, volume: usize, paths: usize, scratch: usize): void {
  const lattice = latticeAt(address);
  const cells = lattice.cells;
  const queue = scratch;
  const queued = scratch + (cells + 1) * 4;
  let head: usize = 0;
  let tail: usize = 0;
  for (let i: usize = 0; i < cells; i++) {
    const g = load<f64>(ground + i * 8);
    store<f64>(paths + i * 8, g > 0 ? 1 / g : Infinity);
    store<u8>(queued + i, g > 0 ? 1 : 0);
    if (g > 0) store<usize>(queue + tail++ * 4, i);
  }
  const firstAxis: usize = lattice.n0 > 1 ? 0 : 1;
  while (head !== tail) {
    const i = load<usize>(queue + head * 4);
    head = head === cells ? 0 : head + 1;
    store<u8>(queued + i, 0);
    const from = load<f64>(paths + i * 8);
    for (let axis = firstAxis; axis < 3; axis++) {
      const stride = axis === 2 ? 1 : axis === 1 ? lattice.stride1 : lattice.stride0;
      const faces = (axis === 2 ? lattice.t2 : axis === 1 ? lattice.t1 : lattice.t0) + i * 8;
      if (offer(paths, queued, i + stride, from, load<f64>(faces))) {
        store<usize>(queue + tail * 4, i + stride);
        tail = tail === cells ? 0 : tail + 1;
      }
      if (offer(paths, queued, i - stride, from, load<f64>(faces - stride * 8))) {
        store<usize>(queue + tail * 4, i - stride);
        tail = tail === cells ? 0 : tail + 1;
      }
    }
  }
  let largest: f64 = 0;
  let trace: f64 = 0;
  let stranded: f64 = -1;
  for (let i: usize = 0; i < cells; i++) {
    const weight = spreadAt(volume, i * 8);
    const resistance = weight > 0 ? load<f64>(paths + i * 8) : 0;
    if (resistance === Infinity && stranded < 0) stranded = <f64>i;
    store<f64>(paths + i * 8, Math.sqrt(resistance));
    if (resistance > largest) largest = resistance;
    trace += weight * resistance;
  }
  report(0, Math.sqrt(largest));
  report(1, trace);
  report(2, stranded);
}
