// The P1 mass matrix of lines, triangles or tetrahedra. On one of m corners it is size * (1 + I) / (m (m + 1)).
import { Address, Spread, Vector } from "../address";
import { report } from "../host";
import { add, get, mul, put, splat } from "../lanes";
import { addAt, EPSILON, entry, meshEdgeAt } from "../mesh-edge";
import { spreadAt } from "../spread";

/** A node's value, and its size. @inline */
function signedAt(x: usize, nodes: usize, corner: usize): v128 {
  const value = spreadAt(x, entry(nodes, corner) * 8);
  return f64x2(value, Math.abs(value));
}

/** @inline */
function addBoth(out: usize, magnitudes: usize, node: usize, terms: v128): void {
  addAt(out + node * 8, f64x2.extract_lane(terms, 0));
  addAt(magnitudes + node * 8, f64x2.extract_lane(terms, 1));
}

/** Adds M x to `out`, and to `magnitudes` what |M| |x| gives. `density` is a spread over the simplices. */
export function addMassProduct(
  simplices: Address,
  count: usize,
  corners: usize,
  sizes: Address,
  density: Spread,
  x: Spread,
  out: Vector,
  magnitudes: Vector,
): void {
  const part = 1 / <f64>(corners * (corners + 1));
  for (let i: usize = 0; i < count; i++) {
    const nodes = simplices + i * corners * 4;
    const own = load<f64>(sizes + i * 8) * spreadAt(density, i * 8) * part;
    const mass = f64x2(own, Math.abs(own));
    const a = signedAt(x, nodes, 0);
    const b = signedAt(x, nodes, 1);
    const c = corners > 2 ? signedAt(x, nodes, 2) : splat(0);
    const d = corners > 3 ? signedAt(x, nodes, 3) : splat(0);
    const sum = add(add(a, b), add(c, d));
    addBoth(out, magnitudes, entry(nodes, 0), mul(mass, add(sum, a)));
    addBoth(out, magnitudes, entry(nodes, 1), mul(mass, add(sum, b)));
    if (corners > 2) addBoth(out, magnitudes, entry(nodes, 2), mul(mass, add(sum, c)));
    if (corners > 3) addBoth(out, magnitudes, entry(nodes, 3), mul(mass, add(sum, d)));
  }
}

/** The sum over the elements of size * (the sum of the corners' values)^2, for two values a node. @inline */
function squaredSums(solid: bool, cells: usize, count: usize, sizes: usize, values: usize): v128 {
  const end = sizes + count * 8;
  let total = splat(0);
  let cell = cells;
  let size = sizes;
  do {
    let sum = add(
      add(get(values + entry(cell, 0) * 16), get(values + entry(cell, 1) * 16)),
      get(values + entry(cell, 2) * 16),
    );
    if (solid) sum = add(sum, get(values + entry(cell, 3) * 16));
    total = add(total, mul(v128.load64_splat(size), mul(sum, sum)));
    cell += solid ? 16 : 12;
    size += 8;
  } while (size < end);
  return total;
}

/**
 * x'Mx and (x - y)'M(x - y), as sums of squares, so that nothing cancels. `scratch` needs 16 bytes a node.
 * @reports whole difference
 */
export function massSquares(
  cells: Address,
  count: usize,
  corners: usize,
  sizes: Address,
  volumes: Vector,
  nodes: usize,
  x: Vector,
  y: Vector,
  scratch: Address,
): void {
  let lumped = splat(0);
  for (let i: usize = 0; i < nodes * 8; i += 8) {
    const both = f64x2(load<f64>(x + i), load<f64>(x + i) - load<f64>(y + i));
    put(scratch + 2 * i, both);
    // A node of no element may hold anything.
    if (load<f64>(volumes + i) > 0) lumped = add(lumped, mul(v128.load64_splat(volumes + i), mul(both, both)));
  }
  const sums =
    corners === 4 ? squaredSums(true, cells, count, sizes, scratch) : squaredSums(false, cells, count, sizes, scratch);
  const m = <f64>corners;
  report(0, (f64x2.extract_lane(lumped, 0) + f64x2.extract_lane(sums, 0) / m) / (m + 1));
  report(1, (f64x2.extract_lane(lumped, 1) + f64x2.extract_lane(sums, 1) / m) / (m + 1));
}

/**
 * Adds a mass matrix to the operator, as its lumped form less a weight on each edge. The lumped form goes to
 * `diagonal` where it is positive, and else to `deficit`. `sizeError` bounds the relative error of a size times a density.
 * The edges may be a copy, `moved` bytes after those that `edgesOf` names.
 *
 * A positive one also lies over its lumped form / (m + 1). The network takes a blend of the two forms, with as much of
 * the first as its conductances can bear, and its diagonal goes to `ground`.
 */
export function addMassTerm(
  simplices: Address,
  count: usize,
  corners: usize,
  sizes: Address,
  density: Spread,
  sizeError: f64,
  edgesOf: Address,
  moved: usize,
  diagonal: Vector,
  ground: Vector,
  deficit: Vector,
): void {
  const edgeCount = (corners * (corners - 1)) / 2;
  const m = <f64>corners;
  for (let i: usize = 0; i < count; i++) {
    const lumped = (load<f64>(sizes + i * 8) * spreadAt(density, i * 8)) / m;
    if (lumped === 0) continue;
    const mass = lumped / (m + 1);
    const own = edgesOf + i * edgeCount * 4;
    let borne = max(mass, 0);
    for (let j: usize = 0; j < edgeCount; j++) {
      const most = 0.25 * meshEdgeAt(moved + entry(own, j)).conductance;
      if (most < borne) borne = most;
    }
    for (let j: usize = 0; j < edgeCount; j++) {
      const edge = meshEdgeAt(moved + entry(own, j));
      edge.weight -= mass;
      edge.error += sizeError * Math.abs(mass) + EPSILON * Math.abs(edge.weight);
      edge.conductance -= borne;
    }
    for (let j: usize = 0; j < corners; j++) {
      const offset = entry(simplices, i * corners + j) * 8;
      addAt((lumped > 0 ? diagonal : deficit) + offset, lumped);
      if (lumped > 0) addAt(ground + offset, mass + m * borne);
    }
  }
}
