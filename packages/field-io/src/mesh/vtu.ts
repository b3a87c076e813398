// VTK's unstructured grid. Cells of lower dimension than the elements, as meshio keeps from Gmsh, are boundary parts.
import type { InputFile } from "../bytes/input-file.js";
import type { Numbers } from "../dtypes.js";
import type { Floats } from "../field.js";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { type Contents, notReal } from "../formats/stored-array.js";
import { type Mesh, MeshBuilder, notSimplex } from "./mesh.js";
import { type MeshData, meshContents } from "./mesh-data.js";
import { type Element, VtkXml } from "./vtk-xml.js";

/** By dimension, the cell types that are linear simplices if they have just that many nodes, and one. */
const SIMPLEX_TYPES = [
  [1, 2],
  [3, 4, 68],
  [5, 6, 7, 69],
  [10, 71],
];
const DIMENSIONS = Int8Array.from({ length: 256 }, (_, type) => SIMPLEX_TYPES.findIndex((all) => all.includes(type)));
const OTHER_TYPES: Record<number, string> = {
  2: "set of vertices",
  4: "polyline",
  6: "triangle strip",
  7: "polygon",
  8: "pixel",
  9: "quadrangle",
  11: "voxel",
  12: "hexahedron",
  13: "wedge",
  14: "pyramid",
  21: "second-order line",
  22: "second-order triangle",
  24: "second-order tetrahedron",
  42: "polyhedron",
};
/** The cell data in which meshio, and Gmsh's own export, keep the numbers of physical groups. */
const GROUP_ARRAYS = ["gmsh:physical", "CellEntityIds"];

const arraysOf = (parent: Element | undefined, section: string): Element[] => parent?.[section]?.[0].DataArray ?? [];
const componentsOf = (array: Element): number => Number(array.$?.NumberOfComponents || 1);

class Grid {
  readonly xml: VtkXml;
  readonly piece: Element;
  readonly nodes: number;
  readonly cells: number;

  constructor(file: InputFile) {
    this.xml = new VtkXml(file);
    const { root, label } = this.xml;
    const pieces = root.UnstructuredGrid?.[0].Piece ?? [];
    if (pieces.length !== 1) {
      const what = pieces.length > 1 ? `has ${pieces.length} pieces` : `is a VTK ${excerpt(root.$?.type ?? "file")}`;
      throw new FileError(`${label} ${what}. Save it as a .vtu file of one piece (in ParaView, after Clean to Grid).`);
    }
    [this.piece] = pieces;
    this.nodes = Number(this.piece.$?.NumberOfPoints);
    this.cells = Number(this.piece.$?.NumberOfCells);
  }

  read(section: string, name: string | undefined, count: number): Numbers {
    const array = arraysOf(this.piece, section).find(({ $ }) => name === undefined || $?.Name === name);
    if (!array) throw corrupt(this.xml.label, `it lacks the array of ${name ?? "points"}`);
    return this.xml.read(array, count);
  }

  /** Takes out the rows of cells that are of a lower dimension than others. */
  onElements(values: Floats, components: number): Floats {
    const dimensions = new Int8Array(this.read("Cells", "types", this.cells)).map((type) => DIMENSIONS[type & 255]);
    if (dimensions.includes(-1)) return values;
    const top = dimensions.includes(3) ? 3 : 2;
    let kept = 0;
    for (let cell = 0; cell < dimensions.length; cell++) {
      for (let i = 0; i < components && dimensions[cell] === top; i++) values[kept++] = values[cell * components + i];
    }
    return values.subarray(0, kept);
  }
}

function firstStray(nodes: Numbers, start: number, end: number, count: number): number {
  for (let at = start; at < end; at++) if (!(nodes[at] >= 0 && nodes[at] < count)) return at;
  return -1;
}

export function vtuMesh(file: InputFile): Mesh {
  const grid = new Grid(file);
  const { label } = file;
  const [types, ends] = ["types", "offsets"].map((name) => grid.read("Cells", name, grid.cells));
  const connectivity = grid.read("Cells", "connectivity", ends[grid.cells - 1] ?? 0);
  const groupArray = GROUP_ARRAYS.find((name) => arraysOf(grid.piece, "CellData").some(({ $ }) => $?.Name === name));
  const groups = groupArray === undefined ? undefined : grid.read("CellData", groupArray, grid.cells);
  const builder = new MeshBuilder();
  // Cells come in long runs of one type and one group.
  for (let first = 0, end = 0; first < grid.cells; first = end) {
    const [type, group, start] = [types[first], groups?.[first] ?? 0, first > 0 ? ends[first - 1] : 0];
    const dimension = DIMENSIONS[type] ?? -1;
    const corners = dimension + 1;
    do {
      if (dimension < 0 || ends[end] !== start + (end + 1 - first) * corners) {
        throw notSimplex(label, `cell ${end}`, OTHER_TYPES[type] ?? `higher-order cell (type ${type})`);
      }
    } while (++end < grid.cells && types[end] === type && (!groups || groups[end] === group));
    const stray = firstStray(connectivity, start, ends[end - 1], grid.nodes);
    if (stray >= 0) {
      const found = `cell ${first + Math.floor((stray - start) / corners)} has node ${connectivity[stray]}`;
      throw new FileError(`${label}: ${found}, but there are ${grid.nodes}. Save it again.`);
    }
    const list = builder.nodes[dimension];
    const at = list.length;
    list.extend((end - first) * corners).set(connectivity.subarray(start, ends[end - 1]), at);
    if (group > 0) builder.join(dimension, group, end - first);
  }
  // A group's name, where there is one, is that of a field of two numbers: the group's, and its dimension.
  for (const array of arraysOf(grid.xml.root.UnstructuredGrid?.[0], "FieldData")) {
    const { Name, NumberOfTuples, type = "" } = array.$ ?? {};
    if (!Name || !/int/i.test(type) || Number(NumberOfTuples) * componentsOf(array) !== 2) continue;
    const [number, dimension] = grid.xml.read(array, 2);
    builder.names[dimension]?.set(number, Name);
  }
  return builder.build(label, new Float64Array(grid.read("Points", undefined, 3 * grid.nodes)));
}

export function vtuContents(file: InputFile): Contents {
  const grid = new Grid(file);
  const dataOf = (array: Element, on: MeshData["on"]): MeshData => ({
    name: array.$?.Name ?? "",
    on,
    read: () => {
      const [count, components] = [on === "point" ? grid.nodes : grid.cells, componentsOf(array)];
      if (!grid.xml.dtypeOf(array.$?.type)) return notReal(array.$?.type ?? "untyped", [count]);
      const stored = grid.xml.read(array, count * components);
      const all = stored instanceof Float32Array || stored instanceof Float64Array ? stored : new Float64Array(stored);
      const data = on === "point" ? all : grid.onElements(all, components);
      return { shape: components === 1 ? [data.length] : [data.length / components, components], data };
    },
  });
  return meshContents("VTK .vtu", [
    ...arraysOf(grid.piece, "PointData").map((array) => dataOf(array, "point")),
    ...arraysOf(grid.piece, "CellData").map((array) => dataOf(array, "cell")),
  ]);
}
