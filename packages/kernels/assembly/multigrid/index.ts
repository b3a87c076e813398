// A solver for each kind of network. No bound relies on anything that these kernels compute.
import { latticeAt } from "../lattice";
import { newSolver } from "./conjugate-gradients";
import { buildUnderGraph } from "./graph-levels";
import { buildOnLattice } from "./lattice-levels";
import { graphOfList } from "./listed";
import { buildUnderMesh } from "./mesh-levels";
import { isScattered, renumber } from "./renumber";

export { balanceResidual, drops, setResidual, step } from "./conjugate-gradients";

export function build(lattice: usize, ground: usize, unit: f64, coarsening: i32): usize {
  return changetype<usize>(newSolver(buildOnLattice(latticeAt(lattice), ground, unit, coarsening), unit));
}

/** Edges may repeat or have no conductance. A node with no edge and no ground never moves. */
export function buildOnGraph(nodes: usize, edges: usize, edgeCount: usize, ground: usize, unit: f64): usize {
  const top = graphOfList(nodes, edges, edgeCount, ground, unit);
  const numbering = isScattered(edges, edgeCount) ? renumber(top) : null;
  buildUnderGraph(top);
  const solver = newSolver(top, unit);
  if (numbering) {
    solver.numbering = numbering;
    solver.dropGround = numbering.dropGround;
    solver.dropListed = numbering.edgeDrops;
  }
  return changetype<usize>(solver);
}

/** The same for a mesh, with the arguments of `buildUnderMesh`. It gives corrections, but no flow. */
export function buildOnMesh(
  nodes: usize,
  edges: usize,
  edgeCount: usize,
  ground: usize,
  unit: f64,
  sites: usize,
  conductivity: usize,
  lattice: usize,
  spacings: usize,
  latticeGround: usize,
): usize {
  const top = graphOfList(nodes, edges, edgeCount, ground, unit);
  buildUnderMesh(top, unit, sites, conductivity, latticeAt(lattice), spacings, latticeGround);
  return changetype<usize>(newSolver(top, unit));
}
