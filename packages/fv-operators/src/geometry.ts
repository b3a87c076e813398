import { cellCount, sameShape } from "./field.js";
import { InputError } from "./input-error.js";
import type { Layout } from "./schemes.js";

/** The box's length along each axis, or each cell's width. */
export type Grid = { size: number[] } | { widths: ArrayLike<number>[] };

/** A grid as it may really arrive, with the other key present but undefined. */
export interface GridKeys {
  size?: number[];
  widths?: ArrayLike<number>[];
}

export type SideName = "x-" | "x+" | "y-" | "y+" | "z-" | "z+";

export const SIDE_NAMES: readonly SideName[] = ["x-", "x+", "y-", "y+", "z-", "z+"];

/** 4096 x 4096 is 16.8 million cells; this many still fit in WebAssembly's 4 GiB. */
export const MAX_CELLS = 17_000_000;

/** Inside this range no volume or conductance leaves the range of a double. */
const WIDTHS = { least: 1e-30, most: 1e30 };

export interface Axis {
  size: number;
  /** In cells. */
  stride: number;
  widths: Float64Array;
  /** From each unknown to the faces towards its neighbours. */
  halves: Float64Array;
  length: number;
  narrowest: number;
  widest: number;
}

export interface Wall {
  name: SideName;
  axis: number;
  /** The grid's shape without that axis. */
  shape: number[];
  /** The cells along the wall, in C order. */
  cells: Int32Array;
  /** From those cells' unknowns to where the wall's value applies. */
  distance: number;
}

export interface Geometry {
  shape: number[];
  cells: number;
  isUniform: boolean;
  smallestVolume: number;
  largestVolume: number;
  layout: Layout;
  axes: Axis[];
  walls: Wall[];
}

function axisWidths(size: number, axis: number, grid: GridKeys | undefined, layout: Layout): Float64Array {
  if (grid?.widths) {
    if (layout === "node") throw new InputError("a node scheme needs a uniform grid; give grid.size", "grid");
    const given = grid.widths[axis].length;
    if (given === size) return Float64Array.from(grid.widths[axis]);
    throw new InputError(`grid.widths has ${given} widths along ${"xyz"[axis]}, but the fields have ${size}`, "grid");
  }
  const length = grid?.size ? grid.size[axis] : 1;
  if (layout !== "node") return new Float64Array(size).fill(length / size);
  if (size < 2) throw new InputError(`a node scheme needs 2 or more nodes along ${"xyz"[axis]}`, "scheme");
  const widths = new Float64Array(size).fill(length / (size - 1));
  widths[0] /= 2;
  widths[size - 1] /= 2;
  return widths;
}

function axisOf(shape: number[], axis: number, grid: GridKeys | undefined, layout: Layout): Axis {
  const widths = axisWidths(shape[axis], axis, grid, layout);
  const bad = widths.find((width) => !(width >= WIDTHS.least && width <= WIDTHS.most));
  if (bad !== undefined) {
    const range = `positive, from ${WIDTHS.least} to ${WIDTHS.most}`;
    throw new InputError(`grid: cell widths must be ${range}, but one along ${"xyz"[axis]} is ${bad}`, "grid");
  }
  return {
    size: shape[axis],
    stride: cellCount(shape.slice(axis + 1)),
    widths,
    halves: widths.map((width) => (layout === "node" ? widths[0] : width / 2)),
    length: widths.reduce((sum, width) => sum + width),
    narrowest: widths.reduce((a, b) => Math.min(a, b)),
    widest: widths.reduce((a, b) => Math.max(a, b)),
  };
}

function wallOf(side: number, shape: number[], axes: Axis[], layout: Layout): Wall {
  const axis = side >> 1;
  const { size, stride, halves } = axes[axis];
  const position = side & 1 ? size - 1 : 0;
  const cells = new Int32Array(cellCount(shape) / size);
  for (let i = 0; i < cells.length; i++) cells[i] = (Math.floor(i / stride) * size + position) * stride + (i % stride);
  const distance = { cell: 1, ghost: 2, node: 0 }[layout] * halves[position];
  return { name: SIDE_NAMES[side], axis, shape: shape.toSpliced(axis, 1), cells, distance };
}

function requireGrid(shape: number[], grid: GridKeys | undefined): void {
  if (shape.length < 1 || shape.length > 3 || !shape.every((size) => Number.isInteger(size) && size > 0)) {
    throw new InputError(`a grid has 1 to 3 axes of 1 or more cells, but the shape is (${shape.join(", ")})`, "shape");
  }
  if (cellCount(shape) > MAX_CELLS) {
    throw new InputError(`${shape.join(" x ")} is over the limit of ${MAX_CELLS} cells; use a coarser grid`, "shape");
  }
  const given = (grid?.widths ?? grid?.size)?.length;
  if (grid && given !== shape.length) {
    throw new InputError(`grid must give a size or widths for each of the fields' ${shape.length} axes`, "grid");
  }
}

/** Queries come in runs on one grid, and on a small grid its geometry costs more than a bound. */
let recent: { geometry: Geometry; size: number[] | undefined } | undefined;

export function geometryOf(givenShape: readonly number[], grid: GridKeys | undefined, layout: Layout): Geometry {
  if (grid && !grid.size === !grid.widths) throw new InputError("grid needs either size or widths", "grid");
  const graded = Boolean(grid?.widths);
  const size = grid?.size ?? undefined;
  if (recent && !graded && recent.geometry.layout === layout && sameShape(recent.geometry.shape, givenShape)) {
    if (size && recent.size ? sameShape(size, recent.size) : size === recent.size) return recent.geometry;
  }
  const shape = [...givenShape];
  requireGrid(shape, grid);
  const axes = shape.map((_, axis) => axisOf(shape, axis, grid, layout));
  const walls = Array.from({ length: 2 * shape.length }, (_, side) => wallOf(side, shape, axes, layout));
  const geometry = {
    shape,
    cells: cellCount(shape),
    isUniform: axes.every((axis) => axis.narrowest === axis.widest),
    smallestVolume: axes.reduce((product, axis) => product * axis.narrowest, 1),
    largestVolume: axes.reduce((product, axis) => product * axis.widest, 1),
    layout,
    axes,
    walls,
  };
  if (!graded) recent = { geometry, size: size && [...size] };
  return geometry;
}
