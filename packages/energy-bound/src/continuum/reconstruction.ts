import type { Field } from "@rb/fv-operators";
import { forEachHeldVertex, type Mesh, type Wall } from "./mesh.js";

/** A continuous multilinear field and a lowest-order Raviart-Thomas flow, on a mesh's lattice. */
export interface FieldAndFlow {
  field: Float64Array;
  /** Per axis, the flow through each face, positive along the axis. */
  flows: Float64Array[];
}

/** Reads cell values as a continuous field: each vertex takes the mean, weighted by k, of the cells around it. */
export function readAsContinuous(mesh: Mesh, u: Field): Float64Array {
  return toVertices(mesh, mesh.lattice.gather(mesh.lattice.embed(u, mesh.weights)));
}

/**
 * The two-point flows of a discrete solution, and a field that fits them. Each cell follows its own flows out to its
 * corners before the mean is taken, which keeps second order on graded cells and at walls that let flow through.
 */
export function reconstruct(mesh: Mesh, solution: Field): FieldAndFlow {
  const { lattice, weights } = mesh;
  const values = lattice.embed(solution, mesh.active);
  const sums = lattice.gather(lattice.embed(solution, weights));
  const halves = new Float64Array(lattice.size);
  const rises = new Float64Array(lattice.size);
  const flows = mesh.conductances.map((conductances, axis) => {
    const stride = lattice.strides[axis];
    const flow = new Float64Array(lattice.size);
    // The resistance of half a cell. Outside the active cells it is infinite, and lets nothing flow.
    for (let i = 0; i < halves.length; i++) halves[i] = 0.5 / conductances[i];
    for (let i = stride; i < flow.length; i++)
      flow[i] = (values[i - stride] - values[i]) / (halves[i - stride] + halves[i]);
    for (const wall of mesh.walls) if (wall.axis === axis) setWallFlows(flow, wall, values, conductances);

    rises.fill(0);
    for (let i = 0; i < rises.length; i++) {
      if (conductances[i] === 0) continue;
      const perFlow = weights[i] * halves[i];
      rises[i] += perFlow * flow[i];
      rises[i + stride] -= perFlow * flow[i + stride];
    }
    lattice.gather(rises, axis);
    for (let i = 0; i < sums.length; i++) sums[i] += rises[i];
    return flow;
  });
  return { field: toVertices(mesh, sums), flows };
}

function setWallFlows(flow: Float64Array, wall: Wall, values: Float64Array, conductances: Float64Array): void {
  const { side, lattice, areas, open, films } = wall;
  const given =
    "inflow" in side
      ? lattice.embed(side.inflow, areas)
      : lattice.embed("ambient" in side ? side.ambient : side.value, open);
  for (let face = 0; face < open.length; face++) {
    if (open[face] === 0) continue;
    const cell = wall.vertices[face] + wall.toCell;
    const resistance = 0.5 / conductances[cell] + (films ? 1 / films[face] : 0);
    const outflow = "inflow" in side ? -given[face] : (values[cell] - given[face]) / resistance;
    flow[wall.vertices[face]] = wall.outward * outflow;
  }
}

/** In place, divides weighted sums by their weights, and imposes the fixed wall values. */
function toVertices(mesh: Mesh, sums: Float64Array): Float64Array {
  const { totals } = mesh;
  for (let i = 0; i < sums.length; i++) sums[i] = totals[i] > 0 ? sums[i] / totals[i] : 0;
  forEachHeldVertex(mesh, (vertex, value) => {
    sums[vertex] = value;
  });
  return sums;
}
