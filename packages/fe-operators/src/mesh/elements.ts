import { type Address, NOWHERE, offsetBy, type Spread, type Vector, type Workspace } from "@rb/kernels";
import { InputError, type Memory, type Run, type Value } from "@rb/network";
import type { Mesh } from "./mesh.js";

/** The layout of assembly/mesh-edge.ts: indices into an edge's u32s, and into its doubles. */
export const MESH_EDGE = { bytes: 32, from: 0, to: 1, weight: 1, error: 2 };

/** Elements or facets in the workspace. */
export interface Simplices {
  nodes: Address;
  count: number;
  corners: number;
  /** The length, area or volume of each. */
  sizes: Address;
  /** The addresses of each one's edges. */
  edges: Address;
  /** No node is in more of them. */
  valence: number;
}

/** A mesh of no more nodes than this fits in the cache, in any order. */
const CACHED_NODES = 20_000;

const edgesIn = (corners: number): number => (corners * (corners - 1)) / 2;

function copyIntegers(workspace: Workspace, values: Int32Array): Address {
  const address = workspace.reserve(4 * values.length);
  workspace.u32.set(values, address / 4);
  return address;
}

export function spreadOf(workspace: Workspace, value: Value): Spread {
  return typeof value === "number" ? workspace.uniform(value) : workspace.copy(value.data);
}

/** `places` has where each of the mesh's elements went, and `order` lists the nodes. Both are NOWHERE if nothing moved. */
function placeCells(workspace: Workspace, mesh: Mesh, points: Address): Record<"cells" | "places" | "order", Address> {
  const { nodeCount, elementCount, dimension } = mesh;
  if (nodeCount <= CACHED_NODES) return { cells: copyIntegers(workspace, mesh.cells), places: NOWHERE, order: NOWHERE };
  const [cells, places, order] = [mesh.cells.length, elementCount, nodeCount].map((n) => workspace.reserve(4 * n));
  const given = copyIntegers(workspace, mesh.cells);
  const scratch = workspace.reserve(2 * nodeCount + 16384);
  workspace.exact.sortByBox(points, nodeCount, given, elementCount, dimension + 1, cells, places, order, scratch);
  workspace.top = given;
  return { cells, places, order };
}

/** A mesh in a workspace, with its stiffness on its edges. */
export class Elements implements Simplices {
  readonly nodes: Address;
  readonly count: number;
  readonly corners: number;
  readonly sizes: Address;
  readonly edges: Address;
  /** The edges themselves. */
  readonly list: Run;
  /** The row sums of the mass matrix; 0 at a node that is in no element. */
  readonly volumes: Vector;
  /** The same with k for a density, and the largest k over the least. Only a solver reads these. */
  readonly conductivity: Vector;
  readonly contrast: number;
  /** No size is further from exact, in proportion. */
  readonly sizeError: number;
  readonly valence: number;
  readonly points: Address;
  readonly #firstEdge: Address;
  readonly #places: Address;

  constructor(
    readonly memory: Memory,
    readonly mesh: Mesh,
    k: Value,
  ) {
    const { workspace } = memory;
    const { exact } = workspace;
    const { nodeCount, elementCount: count } = mesh;
    const corners = mesh.dimension + 1;
    const withRepeats = count * edgesIn(corners);
    this.count = count;
    this.corners = corners;
    this.points = workspace.copy(mesh.points);
    const { cells, places, order } = placeCells(workspace, mesh, this.points);
    this.nodes = cells;
    this.#places = places;
    this.sizes = workspace.reserve(8 * count);
    this.edges = workspace.reserve(4 * withRepeats);
    this.#firstEdge = workspace.reserve(4 * nodeCount);
    this.volumes = memory.zeros();
    this.conductivity = memory.zeros();
    const { sizes, edges, volumes, conductivity } = this;
    // The edges are not counted yet. Pages that they do not reach cost nothing.
    const address = workspace.reserve(MESH_EDGE.bytes * (withRepeats + 1));
    const scratch = workspace.reserve(8 * nodeCount + 4 * withRepeats);
    const { listed, valence } = exact.listMeshEdges(
      cells,
      count,
      corners,
      nodeCount,
      order,
      address,
      this.#firstEdge,
      edges,
      scratch,
    );
    this.list = { address, count: listed };
    this.valence = valence;
    const end = offsetBy(address, MESH_EDGE.bytes * (listed + 1));
    workspace.top = end;
    const spread = this.spread(k);
    const found = exact.assembleStiffness(
      this.points,
      nodeCount,
      cells,
      count,
      corners,
      spread,
      valence,
      edges,
      sizes,
      volumes,
      conductivity,
    );
    const { least, most } = typeof k === "number" ? { least: k, most: k } : exact.range(spread as Vector, count);
    this.contrast = most / least;
    workspace.top = end;
    if (found.flat >= 0) throw flatElement(mesh, this.#elementAt(found.flat));
    this.sizeError = found.sizeError;
  }

  /** x'Mx and (x - y)'M(x - y), for the mass matrix M. */
  squares(x: Vector, y: Vector): { whole: number; difference: number } {
    const { nodes, count, corners, sizes, volumes, memory } = this;
    const { workspace } = memory;
    const scratch = workspace.reserve(16 * memory.count);
    workspace.top = scratch;
    return workspace.exact.massSquares(nodes, count, corners, sizes, volumes, memory.count, x, y, scratch);
  }

  /** A number, or a field on the mesh's elements. */
  spread(value: Value): Spread {
    const { workspace } = this.memory;
    if (typeof value === "number" || !this.#places) return spreadOf(workspace, value);
    const sorted = workspace.reserve(8 * this.count) as Vector;
    const given = workspace.copy(value.data);
    workspace.exact.moveToPlaces(given, this.#places, this.count, sorted);
    workspace.top = given;
    return sorted;
  }

  #elementAt(place: number): number {
    const start = this.#places / 4;
    return this.#places ? this.memory.workspace.u32.indexOf(place, start) - start : place;
  }

  /** `label` names them in messages. */
  placeFacets(label: string, facets: Int32Array): Simplices {
    const { workspace } = this.memory;
    const corners = this.corners - 1;
    const count = facets.length / corners;
    const nodes = copyIntegers(workspace, facets);
    const [sizes, edges] = [workspace.reserve(8 * count), workspace.reserve(4 * count * edgesIn(corners))];
    const stray = workspace.exact.measureFacets(this.points, nodes, count, corners, this.#firstEdge, edges, sizes);
    if (stray >= 0) {
      const place = this.mesh.placeOf(facets.subarray(stray * corners, (stray + 1) * corners));
      const remedy = "mesh the group with the body (in Gmsh, embed it, and put the whole body in physical groups)";
      throw new InputError(`${label}: its facet ${stray}, at ${place}, is on no element; ${remedy}`, label, [stray]);
    }
    const scratch = workspace.reserve(4 * this.mesh.nodeCount);
    const valence = workspace.exact.largestValence(nodes, facets.length, this.mesh.nodeCount, scratch);
    workspace.top = scratch;
    return { nodes, count, corners, sizes, edges, valence };
  }

  /** The nodes of the facets that lie on one element only. */
  outerFacets(): Int32Array {
    const { workspace } = this.memory;
    const { exact } = workspace;
    const { nodes, count, corners, edges, list } = this;
    const { nodeCount } = this.mesh;
    const scratch = workspace.reserve(4 * (nodeCount + list.count + 4 * count));
    const out = workspace.reserve(4 * count * corners * (corners - 1));
    const found =
      corners === 3
        ? exact.listOuterLines(edges, count, list.address, list.count, out, scratch)
        : exact.listOuterFaces(nodes, edges, count, nodeCount, list.address, list.count, out, scratch);
    workspace.top = scratch;
    return new Int32Array(workspace.u32.buffer, out, found * (corners - 1)).slice();
  }
}

function flatElement(mesh: Mesh, element: number): InputError {
  const nodes = mesh.cornersOf(element);
  const [first, ...rest] = Array.from(nodes, (node) => mesh.pointOf(node));
  const length = Math.max(...rest.map((point) => Math.hypot(...point.map((x, axis) => x - first[axis]))));
  const which = `mesh: element ${element}, of nodes ${nodes.join(", ")} at ${mesh.placeOf(nodes)},`;
  if (length > 0 && !(length > 1e-30 && length < 5e29)) {
    const found = `is ${length.toPrecision(2)} long, outside 1e-30 to 1e30; use another unit of length`;
    return new InputError(`${which} ${found}`, "mesh", [element]);
  }
  const found =
    mesh.dimension === 2
      ? "has no area, and so no volume: its nodes lie on a line"
      : "has no volume: its nodes lie in a plane. If it is a quadrangle, split it into two triangles";
  return new InputError(`${which} ${found}. Leave it out, or mesh again`, "mesh", [element]);
}
