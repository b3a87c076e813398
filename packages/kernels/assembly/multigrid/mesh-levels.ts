// The levels under the graph of a mesh whose elements are about one size: a lattice that is laid over it, and its own.
import { reserve } from "../host";
import { SIZE } from "../lanes";
import { Lattice } from "../lattice";
import { addSmoother, newBuilder, TWICE_EVERY } from "./builder";
import { newEmbedding, sumIntoLattice } from "./embedding";
import { buildOnLattice, Coarsening } from "./lattice-levels";
import { at, Level } from "./level";
import { narrow } from "./vectors";

/** A face has the mean of its two points' weights, unless one of them lies outside the mesh. */
function fillFaces(faces: usize, weights: usize, points: usize, size: usize, stride: usize, factor: f64): void {
  for (let first: usize = 0; first < points; first += size * stride) {
    for (let i = first, end = first + (size - 1) * stride; i < end; i++) {
      const own = at(weights, i * SIZE);
      const next = at(weights, (i + stride) * SIZE);
      store<f64>(faces + i * 8, own > 0 && next > 0 ? 0.5 * factor * <f64>(own + next) : 0);
    }
  }
}

/**
 * `lattice` has its sizes, and faces of zeros; so has `ground`. `conductivity` is the integral of k against each node's basis
 * function, and `spacings` has the lattice's three, outermost first. `unit` is the conductance that is 1 in `top`.
 */
export function buildUnderMesh(
  top: Level,
  unit: f64,
  sites: usize,
  conductivity: usize,
  lattice: Lattice,
  spacings: usize,
  ground: usize,
): void {
  addSmoother(newBuilder(top, TWICE_EVERY), top);
  top.embedding = changetype<usize>(newEmbedding(sites, lattice.n0, lattice.n1, lattice.n2));
  const points = lattice.cells;
  const sums = reserve(points * SIZE);
  const inner = load<f64>(spacings, 16);
  narrow(top, conductivity, 1 / (unit * inner * inner), top.work);
  sumIntoLattice(top, top.work, sums);
  const outer = inner / load<f64>(spacings);
  const middle = inner / load<f64>(spacings, 8);
  if (lattice.n0 > 1) fillFaces(lattice.t0, sums, points, lattice.n0, lattice.stride0, outer * outer);
  fillFaces(lattice.t1, sums, points, lattice.n1, lattice.n2, middle * middle);
  fillFaces(lattice.t2, sums, points, lattice.n2, 1, 1);
  sumIntoLattice(top, top.ground, sums);
  // An obtuse element gives a negative weight to ground.
  for (let i: usize = 0; i < points; i++)
    store<f64>(ground + i * 8, at(sums, i * SIZE) > 0 ? <f64>at(sums, i * SIZE) : 0);
  const coarse = buildOnLattice(lattice, ground, 1, Coarsening.Inspected);
  coarse.firstX = coarse.stencilVector();
  coarse.firstKx = coarse.vector();
  top.next = changetype<usize>(coarse);
}
