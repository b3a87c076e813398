import { FileError } from "../file-error.js";

/** Rows of node numbers, counted from 0. */
export interface Simplices {
  shape: number[];
  data: Int32Array;
}

/** A named part of a mesh. */
export interface MeshGroup {
  /** Rows of `cells`. */
  elements?: Int32Array;
  /** Lines of a 2-D mesh, or triangles of a 3-D one. */
  facets?: Simplices;
  /** The nodes of its points, and in 3-D of its lines. */
  nodes?: Int32Array;
}

/** Nodes and elements are in the file's order. */
export interface Mesh {
  /** Of shape (nodes, 3), for a flat mesh too. */
  points: { shape: number[]; data: Float64Array };
  /** Triangles or tetrahedra. */
  cells: Simplices;
  groups: Record<string, MeshGroup>;
}

export function notSimplex(label: string, element: string, kind: string): FileError {
  const remedy = /order/.test(kind)
    ? "Mesh it at first order (in Gmsh, Mesh.ElementOrder = 1)"
    : "Mesh it with those alone (in Gmsh, without Recombine)";
  return new FileError(
    `${label}: ${element} is a ${kind}, but only linear triangles and tetrahedra can be used. ${remedy}.`,
  );
}

/** A list of whole numbers that grows. */
export class IntegerList {
  #data = new Int32Array(16);
  length = 0;

  /** Makes room for more at the end, and gives the array to write them in, which is good until the next call. */
  extend(count: number): Int32Array {
    if (this.length + count > this.#data.length) {
      const larger = new Int32Array(Math.max(2 * this.length, this.length + count));
      larger.set(this.#data);
      this.#data = larger;
    }
    this.length += count;
    return this.#data;
  }

  push(value: number): void {
    this.extend(1)[this.length - 1] = value;
  }

  at(index: number): number {
    return this.#data[index];
  }

  toArray(): Int32Array {
    return this.length === this.#data.length ? this.#data : this.#data.slice(0, this.length);
  }
}

const byDimension = <T>(make: () => T): T[] => Array.from({ length: 4 }, make);

/** Gathers points, lines, triangles and tetrahedra. Those of the highest dimension become the elements. */
export class MeshBuilder {
  /** By dimension: each simplex's nodes, end to end. */
  readonly nodes: IntegerList[] = byDimension(() => new IntegerList());
  /** By dimension and number. A group with no name goes by its number. */
  readonly names: Map<number, string>[] = byDimension(() => new Map());
  readonly #members: Map<number, IntegerList>[] = byDimension(() => new Map());

  get dimension(): number {
    return this.nodes.findLastIndex((list) => list.length > 0);
  }

  count(dimension: number): number {
    return this.nodes[dimension].length / (dimension + 1);
  }

  /** Puts the last simplices of this dimension into a group. */
  join(dimension: number, group: number, count = 1): void {
    let members = this.#members[dimension].get(group);
    if (!members) {
      members = new IntegerList();
      this.#members[dimension].set(group, members);
    }
    const [entries, end, all] = [members.extend(count), members.length, this.count(dimension)];
    for (let back = count; back > 0; back--) entries[end - back] = all - back;
  }

  build(label: string, points: Float64Array): Mesh {
    const top = this.dimension;
    if (top < 2) {
      throw new FileError(
        `${label} holds no triangles or tetrahedra. Gmsh saves only the elements of physical groups, ` +
          "so put the surfaces or volumes into one as well.",
      );
    }
    const cells = { shape: [this.count(top), top + 1], data: this.nodes[top].toArray() };
    return { points: { shape: [points.length / 3, 3], data: points }, cells, groups: this.#groups(top) };
  }

  #groups(top: number): Record<string, MeshGroup> {
    const groups = new Map<string, MeshGroup>();
    for (let dimension = top; dimension >= 0; dimension--) {
      for (const [number, list] of [...this.#members[dimension]].sort(([a], [b]) => a - b)) {
        const name = this.names[dimension].get(number);
        const group = groups.get(name ?? `${number}`) ?? {};
        groups.set(name ?? `${number}`, group);
        if (dimension === top) group.elements = joined(group.elements, list.toArray());
        else if (dimension === top - 1) {
          const data = joined(group.facets?.data, this.#nodesOf(dimension, list));
          group.facets = { shape: [data.length / top, top], data };
        } else if (name !== undefined || !(group.facets || group.nodes)) {
          // Each dimension numbers its groups afresh: point 1 is no part of curve 1.
          group.nodes = joined(group.nodes, this.#nodesOf(dimension, list));
        }
      }
    }
    return Object.fromEntries(groups);
  }

  #nodesOf(dimension: number, members: IntegerList): Int32Array {
    const [size, nodes] = [dimension + 1, this.nodes[dimension]];
    return new Int32Array(members.length * size).map((_, i) =>
      nodes.at(members.at(Math.floor(i / size)) * size + (i % size)),
    );
  }
}

function joined(first: Int32Array | undefined, second: Int32Array): Int32Array {
  if (!first) return second;
  const both = new Int32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
