import { InputError, requireKeys } from "@rb/network";
import { areBelow, scanRange } from "./scan.js";

/** Rows of numbers, in C order. */
export interface Table {
  shape: readonly number[];
  data: ArrayLike<number>;
}

/** A named part of a mesh. Nodes and elements are counted from 0. */
export interface GroupSpec {
  elements?: ArrayLike<number> | Table;
  /** The nodes of lines (F, 2) in a 2-D mesh, or of triangles (F, 3) in a 3-D one. */
  facets?: Table;
  nodes?: ArrayLike<number> | Table;
}

export interface MeshSpec {
  /** (nodes, 2) or (nodes, 3). Triangles may have three coordinates, if one of them is the same everywhere. */
  points: Table;
  /** The nodes of triangles (elements, 3) or tetrahedra (elements, 4), in either orientation. */
  cells: Table;
  groups?: Record<string, GroupSpec>;
}

export interface Group {
  elements: Int32Array;
  facets: Int32Array;
  nodes: Int32Array;
}

/** A flat mesh's third coordinate may vary by this part of its extent, as rounding leaves it after a rotation. */
const FLATNESS = 1e-12;

function requireTable(name: string, table: Table, widths: readonly number[], remedy: string): void {
  const { shape, data } = table ?? {};
  if (!Array.isArray(shape) || typeof data?.length !== "number") {
    throw new InputError(`${name} must be { shape, data }, with the rows end to end in data`, name);
  }
  if (shape.length !== 2 || !widths.includes(shape[1])) {
    throw new InputError(`${name} has shape (${shape.join(", ")}), but ${remedy}`, name);
  }
  if (data.length !== shape[0] * shape[1]) {
    throw new InputError(`${name} has ${data.length} values, but its shape needs ${shape[0] * shape[1]}`, name);
  }
}

/** A copy of some numbers of nodes or elements, which come `width` to a row. */
function indices(
  name: string,
  given: ArrayLike<number>,
  what: string,
  count: number,
  row: string,
  width = 1,
): Int32Array {
  const copy = new Int32Array(given);
  if (areBelow(copy, count) && (given instanceof Int32Array || areSame(copy, given))) return copy;
  const stray = copy.findIndex((index, i) => index >>> 0 >= count || index !== given[i]);
  const at = Math.floor(stray / width);
  const remedy = given[stray] === count ? "; if they count from 1, subtract 1" : "";
  const range = `${what}s are whole numbers from 0 to ${count - 1}${remedy}`;
  throw new InputError(`${name}: ${row} ${at} has ${what} ${given[stray]}, but ${range}`, name, [at]);
}

function areSame(copy: Int32Array, given: ArrayLike<number>): boolean {
  for (let i = 0; i < copy.length; i++) if (copy[i] !== given[i]) return false;
  return true;
}

/** The axis along which triangles in space have no extent. Nodes that are in no element do not count. */
function flatAxis(points: Float64Array, cells: Int32Array): number {
  const extents = [0, 1, 2].map((axis) => {
    let [least, most] = [Infinity, -Infinity];
    for (const node of cells) {
      least = Math.min(least, points[3 * node + axis]);
      most = Math.max(most, points[3 * node + axis]);
    }
    return most - least;
  });
  const axis = extents.findLastIndex((extent) => extent <= FLATNESS * Math.max(...extents));
  if (axis >= 0) return axis;
  throw new InputError(
    "mesh: its triangles do not lie in a plane of constant x, y or z, and curved surfaces are not covered. " +
      "If they bound a body, save its tetrahedra too (in Gmsh, mesh with -3, and put the volume in a physical group)",
    "mesh",
  );
}

/** Copies the other two axes to `flat`, and tells whether the dropped one is the same in every node. */
function dropAxis(points: Float64Array, dropped: number, flat: Float64Array): boolean {
  const [first, second, level] = [dropped === 0 ? 1 : 0, dropped === 2 ? 1 : 2, points[dropped]];
  let isLevel = true;
  for (let from = 0, to = 0, end = flat.length; to < end; from += 3, to += 2) {
    flat[to] = points[from + first];
    flat[to + 1] = points[from + second];
    if (points[from + dropped] !== level) isLevel = false;
  }
  return isLevel;
}

/** Triangles in a plane, or tetrahedra, with checked copies of all arrays. Users never see one. */
export class Mesh {
  readonly dimension: 2 | 3;
  readonly nodeCount: number;
  readonly elementCount: number;
  /** `dimension` coordinates a node. */
  readonly points: Float64Array;
  readonly cells: Int32Array;
  /** In the order given. */
  readonly groups = new Map<string, Group>();
  /** Of a flat mesh that came with three coordinates: the one that was left out, and its value. */
  readonly plane: { axis: number; at: number } | undefined;
  #spec: MeshSpec | undefined;

  constructor(spec: MeshSpec) {
    requireKeys("mesh", spec, ["points", "cells", "groups"]);
    const { points, cells, groups = {} } = spec;
    requireTable("mesh.points", points, [2, 3], "it needs one row of 2 or 3 coordinates for each node");
    const linear = "only linear triangles (elements, 3) and tetrahedra (elements, 4) can be used";
    requireTable("mesh.cells", cells, [3, 4], `${linear}; give one row for each, and mesh at first order`);
    const [[nodeCount, axes], [elementCount, corners]] = [points.shape, cells.shape];
    if (elementCount === 0) throw new InputError("mesh.cells is empty; give at least one element", "mesh.cells");
    if (corners > axes + 1) {
      const found = "4 nodes an element in a plane make quadrangles";
      throw new InputError(`mesh.cells: ${found}, but ${linear}; split each into two triangles`, "mesh.cells");
    }
    this.dimension = corners === 3 ? 2 : 3;
    this.nodeCount = nodeCount;
    this.elementCount = elementCount;
    this.cells = indices("mesh.cells", cells.data, "node", nodeCount, "element", corners);
    const given = points.data instanceof Float64Array ? points.data : new Float64Array(points.data);
    if (Number.isNaN(scanRange(given).most)) {
      const flawed = given.findIndex((x) => !Number.isFinite(x));
      const node = Math.floor(flawed / axes);
      throw new InputError(`mesh.points must be finite, but node ${node} has ${given[flawed]}`, "mesh.points", [node]);
    }
    if (axes === this.dimension) this.points = new Float64Array(given);
    else {
      this.points = new Float64Array(2 * nodeCount);
      const axis = dropAxis(given, 2, this.points) ? 2 : flatAxis(given, this.cells);
      if (axis !== 2) dropAxis(given, axis, this.points);
      this.plane = { axis, at: given[3 * this.cells[0] + axis] };
    }
    for (const [name, group] of Object.entries(groups))
      this.groups.set(name, this.#group(`mesh.groups.${name}`, group));
  }

  get spec(): MeshSpec {
    this.#spec ??= this.#describe();
    return this.#spec;
  }

  #describe(): MeshSpec {
    const { dimension, nodeCount, elementCount } = this;
    const groups = [...this.groups].map(([name, { elements, facets, nodes }]) => [
      name,
      { elements, facets: { shape: [facets.length / dimension, dimension], data: facets }, nodes },
    ]);
    return {
      points: { shape: [nodeCount, dimension], data: this.points },
      cells: { shape: [elementCount, dimension + 1], data: this.cells },
      groups: Object.fromEntries(groups),
    };
  }

  cornersOf(element: number): Int32Array {
    return this.cells.subarray(element * (this.dimension + 1), (element + 1) * (this.dimension + 1));
  }

  pointOf(node: number): number[] {
    return [...this.points.subarray(node * this.dimension, (node + 1) * this.dimension)];
  }

  /** Where the middle of some nodes is, for a message. */
  placeOf(nodes: ArrayLike<number>): string {
    const corners = Array.from(nodes, (node) => this.pointOf(node));
    const middle = corners[0].map((_, axis) => corners.reduce((sum, point) => sum + point[axis], 0) / corners.length);
    return `(${middle.map((x) => Number(x.toPrecision(5))).join(", ")})`;
  }

  /** The names of the groups that have such members, for a message. */
  listGroups(...kinds: (keyof Group)[]): string {
    const names = [...this.groups].filter(([, group]) => kinds.some((kind) => group[kind].length > 0));
    return names.map(([name]) => name).join(", ") || "none";
  }

  #group(name: string, group: GroupSpec): Group {
    requireKeys(name, group, ["elements", "facets", "nodes"]);
    const { dimension, nodeCount, elementCount } = this;
    const { elements = [], facets = { shape: [0, dimension], data: [] }, nodes = [] } = group;
    requireTable(`${name}.facets`, facets, [dimension], `a facet of this mesh has ${dimension} nodes`);
    const listOf = (list: ArrayLike<number> | Table): ArrayLike<number> => ("data" in list ? list.data : list);
    return {
      elements: indices(`${name}.elements`, listOf(elements), "element", elementCount, "entry"),
      facets: indices(`${name}.facets`, facets.data, "node", nodeCount, "facet", dimension),
      nodes: indices(`${name}.nodes`, listOf(nodes), "node", nodeCount, "entry"),
    };
  }
}
