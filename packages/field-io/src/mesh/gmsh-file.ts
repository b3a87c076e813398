import { excerpt, FileError } from "../file-error.js";
import { LIMITS } from "../limits.js";
import { type GmshNumbers, Places, type TextNumbers } from "./gmsh-input.js";
import { IntegerList, MeshBuilder, notSimplex } from "./mesh.js";
import type { MeshData } from "./mesh-data.js";

/** Gmsh's numbers for a point, a line, a triangle and a tetrahedron. */
const SIMPLEX_TYPES = [15, 1, 2, 4];
const OTHER_TYPES: Record<number, string> = {
  3: "quadrangle",
  5: "hexahedron",
  6: "prism",
  7: "pyramid",
  8: "second-order line",
  9: "second-order triangle",
  11: "second-order tetrahedron",
};

/** One $NodeData or $ElementData section: rows of a tag and its values. */
interface Rows {
  components: number;
  numbers: Float64Array;
}

/** What has been read of a .msh file, and the sections that its versions share. */
export class GmshFile {
  readonly builder = new MeshBuilder();
  points: Float64Array = new Float64Array(0);
  readonly #elementTags = SIMPLEX_TYPES.map(() => new IntegerList());
  /** By what they lie on, name and time step. A partitioned mesh has several sections to a step. */
  readonly #views = { point: new Map<string, Map<number, Rows[]>>(), cell: new Map<string, Map<number, Rows[]>>() };
  #nodes = new Places([]);

  constructor(
    readonly text: TextNumbers,
    readonly numbers: GmshNumbers,
  ) {}

  setNodes(tags: Float64Array, points: Float64Array): void {
    if (this.points.length > 0) throw this.numbers.error("a second list of nodes ends");
    this.points = points;
    this.#nodes = new Places(tags);
    const repeated = tags.find((tag, place) => this.#nodes.of(tag) !== place);
    if (repeated !== undefined) throw new FileError(`${this.text.label} has two nodes with the tag ${repeated}.`);
  }

  /** Refuses an element that is no simplex. */
  dimensionOf(type: number, element: number): number {
    const dimension = SIMPLEX_TYPES.indexOf(type);
    if (dimension >= 0) return dimension;
    throw notSimplex(this.text.label, `element ${element}`, OTHER_TYPES[type] ?? `higher-order element (type ${type})`);
  }

  placeOfNode(tag: number, element: number): number {
    const place = this.#nodes.of(tag);
    if (place >= 0) return place;
    throw new FileError(`${this.text.label}: element ${element} has node ${tag}, which the file lacks. Save it again.`);
  }

  /** Each of the first `count` rows has an element's tag, and those of its nodes. */
  addElements(dimension: number, rows: Float64Array, count: number): void {
    const [nodeList, tagList] = [this.builder.nodes[dimension], this.#elementTags[dimension]];
    let [node, element] = [nodeList.length, tagList.length];
    const [nodes, tags] = [nodeList.extend(count * (dimension + 1)), tagList.extend(count)];
    for (let at = 0; element < tagList.length; at += dimension + 2) {
      tags[element++] = rows[at];
      for (let i = 1; i <= dimension + 1; i++) nodes[node++] = this.placeOfNode(rows[at + i], rows[at]);
    }
  }

  readNames(): void {
    const { text } = this;
    for (let left = text.count(3); left > 0; left--) {
      const [dimension, number] = [text.number(), text.number()];
      const name = unquoted(text.line());
      if (name !== "") this.builder.names[dimension]?.set(number, name);
    }
  }

  readData(on: MeshData["on"]): void {
    const { text, numbers } = this;
    const [[name = ""], , integers] = [0, 1, 2].map(() => {
      const count = text.count();
      text.line();
      return Array.from({ length: count }, () => text.line());
    });
    const [step, components, count] = integers.map(Number);
    if (!(Number.isInteger(components) && components > 0)) throw text.error(`data claim ${components} components`);
    text.requireRoom(count, 2 * (components + 1));
    const rows = new Float64Array(count * (components + 1));
    for (let i = 0; i < rows.length; i++) rows[i] = i % (components + 1) === 0 ? numbers.int() : numbers.double();
    const steps = this.#views[on].get(unquoted(name)) ?? new Map<number, Rows[]>();
    this.#views[on].set(unquoted(name), steps.set(step, [...(steps.get(step) ?? []), { components, numbers: rows }]));
  }

  /** Each has the axes (time steps, nodes or elements, components), less those of length 1. */
  data(): MeshData[] {
    return (["point", "cell"] as const).flatMap((on) =>
      [...this.#views[on]].map(([name, steps]) => ({ name, on, read: () => this.#gather(name, on, steps) })),
    );
  }

  #gather(name: string, on: MeshData["on"], steps: Map<number, Rows[]>): ReturnType<MeshData["read"]> {
    const tags = on === "cell" ? this.#elementTags[Math.max(0, this.builder.dimension)].toArray() : undefined;
    const [places, count] = tags ? [new Places(tags), tags.length] : [this.#nodes, this.points.length / 3];
    const ordered = [...steps].sort(([a], [b]) => a - b).map(([, sections]) => sections);
    const { components } = ordered[0][0];
    const label = `${this.text.label}:${excerpt(name)}`;
    if (ordered.flat().some((rows) => rows.components !== components)) {
      throw new FileError(`${label} names several views with different components. Give each its own name.`);
    }
    const length = steps.size * count * components;
    if (length > LIMITS.cells) throw new FileError(`${label} has ${length} values; the limit is ${LIMITS.cells}.`);
    const data = new Float64Array(length).fill(NaN);
    for (const [step, sections] of ordered.entries()) {
      for (const { numbers } of sections) {
        for (let at = 0; at < numbers.length; at += components + 1) {
          const place = places.of(numbers[at]);
          if (place < 0) continue;
          for (let c = 0; c < components; c++) data[(step * count + place) * components + c] = numbers[at + 1 + c];
        }
      }
    }
    return { shape: [steps.size, count, components].filter((size, axis) => axis === 1 || size > 1), data };
  }
}

const unquoted = (text: string): string => text.replace(/^"(.*)"$/, "$1");
