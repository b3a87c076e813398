// The resistance of some path from each cell to ground, which bounds the cell's entry on the diagonal of K^-1.
import { report } from "../host";
import { latticeAt } from "../lattice";
import { spreadAt } from "../spread";

/**
 * Offers a neighbour the path through `face`, and returns the queue's new tail. Only a path under half as long is
 * taken, which bounds the number of visits by the range of the exponents. @inline
 */
function offer(paths: usize, queue: usize, end: usize, tail: usize, cell: usize, from: f64, face: f64): usize {
  if (!(2 * (from * face + 1) < load<f64>(paths + cell * 8) * face)) return tail;
  store<f64>(paths + cell * 8, from + 1 / face);
  if (load<u8>(end + cell)) return tail;
  store<u8>(end + cell, 1);
  store<usize>(tail, cell);
  return tail + 4 === end ? queue : tail + 4;
}

/**
 * Writes the root of each cell's path resistance to `paths`, and 0 in cells with no volume. `scratch` needs
 * 5 bytes a cell and 4 more. Reports the largest root, the sum of volume times resistance, and the first cell that
 * reaches no ground, or -1.
 */
export function findPaths(address: usize, ground: usize, volume: usize, paths: usize, scratch: usize): void {
  const lattice = latticeAt(address);
  const cells = lattice.cells;
  const t0 = lattice.t0;
  const t1 = lattice.t1;
  const t2 = lattice.t2;
  const s0 = lattice.stride0;
  const s1 = lattice.stride1;
  // A ring of cells, and after it a flag for each cell that is in the ring.
  const queue = scratch;
  const end = scratch + (cells + 1) * 4;
  let head = queue;
  let tail = queue;
  memory.fill(end, 0, cells);
  for (let i: usize = 0; i < cells; i++) {
    store<f64>(paths + i * 8, Infinity);
    if (load<f64>(ground + i * 8) > 0) tail = offer(paths, queue, end, tail, i, 0, load<f64>(ground + i * 8));
  }
  while (head !== tail) {
    const i = load<usize>(head);
    head = head + 4 === end ? queue : head + 4;
    store<u8>(end + i, 0);
    const from = load<f64>(paths + i * 8);
    tail = offer(paths, queue, end, tail, i + 1, from, load<f64>(t2 + i * 8));
    tail = offer(paths, queue, end, tail, i - 1, from, load<f64>(t2 + i * 8 - 8));
    tail = offer(paths, queue, end, tail, i + s1, from, load<f64>(t1 + i * 8));
    tail = offer(paths, queue, end, tail, i - s1, from, load<f64>(t1 + (i - s1) * 8));
    if (!s0) continue;
    tail = offer(paths, queue, end, tail, i + s0, from, load<f64>(t0 + i * 8));
    tail = offer(paths, queue, end, tail, i - s0, from, load<f64>(t0 + (i - s0) * 8));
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
