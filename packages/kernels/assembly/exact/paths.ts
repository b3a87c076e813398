// The resistance of some path from each cell to ground, which bounds the cell's entry on the diagonal of K^-1.
import { report } from "../host";
import { add, get, larger, mul, positive, put, splat, total, VECTOR } from "../lanes";
import { Lattice, latticeAt } from "../lattice";
import { spreadAt, spreadMask, spreadStart } from "../spread";

/** Whether going through `face` would halve a path. Nothing less is taken, which bounds the visits to a cell. @inline */
function halves(path: f64, from: f64, face: f64): bool {
  if (path === Infinity) return face > 0 && from < Infinity;
  return 2 * (from * face + 1) < path * face;
}

/** @inline */
function shorter(path: f64, from: f64, face: f64): f64 {
  return halves(path, from, face) ? from + 1 / face : path;
}

/** Extends paths from the cells already passed, upward if `way` is 1 and downward if it is -1. */
function scan(lattice: Lattice, paths: usize, way: isize): void {
  const back0 = lattice.stride0 * 8 * way;
  const back1 = lattice.stride1 * 8 * way;
  const back2 = <usize>(8 * way);
  const t0 = way > 0 ? lattice.t0 - back0 : lattice.t0;
  const t1 = way > 0 ? lattice.t1 - back1 : lattice.t1;
  const t2 = way > 0 ? lattice.t2 - back2 : lattice.t2;
  const bytes = lattice.cells * 8;
  let i: usize = way > 0 ? 0 : bytes - 8;
  let path: f64 = 0;
  do {
    const previous = path;
    path = shorter(load<f64>(paths + i), load<f64>(paths + i - back1), load<f64>(t1 + i));
    if (back0) path = shorter(path, load<f64>(paths + i - back0), load<f64>(t0 + i));
    path = shorter(path, previous, load<f64>(t2 + i));
    store<f64>(paths + i, path);
    i += back2;
  } while (i < bytes);
}

/** Offers a neighbour a path, and returns the new tail of the ring. A flag for each cell in it follows its `end`. @inline */
function offer(paths: usize, ring: usize, end: usize, tail: usize, cell: usize, from: f64, face: f64): usize {
  if (!halves(load<f64>(paths + cell * 8), from, face)) return tail;
  store<f64>(paths + cell * 8, from + 1 / face);
  if (load<u8>(end + cell)) return tail;
  store<u8>(end + cell, 1);
  store<usize>(tail, cell);
  return tail + 4 === end ? ring : tail + 4;
}

/** Follows paths around any corner, until none can be halved. */
function flood(lattice: Lattice, paths: usize, ring: usize): void {
  const cells = lattice.cells;
  const s0 = lattice.stride0;
  const s1 = lattice.stride1;
  const end = ring + (cells + 1) * 4;
  for (let i: usize = 0; i < cells; i++) store<usize>(ring + i * 4, i);
  memory.fill(end, 1, cells);
  let tail = end - 4;
  for (let head = ring; head !== tail; head = head + 4 === end ? ring : head + 4) {
    const i = load<usize>(head);
    const from = load<f64>(paths + i * 8);
    store<u8>(end + i, 0);
    tail = offer(paths, ring, end, tail, i + 1, from, load<f64>(lattice.t2 + i * 8));
    tail = offer(paths, ring, end, tail, i - 1, from, load<f64>(lattice.t2 + i * 8 - 8));
    tail = offer(paths, ring, end, tail, i + s1, from, load<f64>(lattice.t1 + i * 8));
    tail = offer(paths, ring, end, tail, i - s1, from, load<f64>(lattice.t1 + (i - s1) * 8));
    if (!s0) continue;
    tail = offer(paths, ring, end, tail, i + s0, from, load<f64>(lattice.t0 + i * 8));
    tail = offer(paths, ring, end, tail, i - s0, from, load<f64>(lattice.t0 + (i - s0) * 8));
  }
}

function firstStranded(paths: usize, volume: usize, cells: usize): f64 {
  for (let i: usize = 0; i < cells; i++) {
    if (load<f64>(paths + i * 8) === Infinity && spreadAt(volume, i * 8) > 0) return <f64>i;
  }
  return -1;
}

/**
 * Two scans serve a plain shape. `thorough` also looks for ways around weak faces, and leaves in `paths` the root of
 * each cell's resistance, or 0 where it has no volume. `scratch` needs 5 bytes a cell and 4 more.
 * Reports the largest root, the sum of volume times resistance, and the first cell that reaches no ground, or -1.
 */
export function findPaths(
  address: usize,
  ground: usize,
  volume: usize,
  thorough: i32,
  paths: usize,
  scratch: usize,
): void {
  const lattice = latticeAt(address);
  const cells = lattice.cells;
  for (let i: usize = 0; i < cells * 8; i += 8) {
    store<f64>(paths + i, load<f64>(ground + i) > 0 ? 1 / load<f64>(ground + i) : Infinity);
  }
  scan(lattice, paths, 1);
  scan(lattice, paths, -1);
  let stranded = firstStranded(paths, volume, cells);
  if (thorough || stranded >= 0) {
    flood(lattice, paths, scratch);
    stranded = firstStranded(paths, volume, cells);
  }
  let largest = splat(0);
  let trace = splat(0);
  for (let i: usize = 0; i < cells * 8; i += VECTOR) {
    const weight = get(spreadStart(volume) + (i & spreadMask(volume)));
    const resistance = v128.and(get(paths + i), positive(weight));
    if (thorough) put(paths + i, f64x2.sqrt(resistance));
    largest = larger(largest, resistance);
    trace = add(trace, mul(weight, resistance));
  }
  report(0, Math.sqrt(max(f64x2.extract_lane(largest, 0), f64x2.extract_lane(largest, 1))));
  report(1, total(trace));
  report(2, stranded);
}
