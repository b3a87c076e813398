import { type GridProblem, SIDE_NAMES, type Side, type SideName } from "@rb/fv-operators";
import { Lattice } from "./lattice.js";

/** One side of the box, as a lattice of faces. */
export interface Wall {
  name: SideName;
  side: Side;
  axis: number;
  outward: 1 | -1;
  lattice: Lattice;
  /** Where each of the wall's vertices, and so each of its faces, lies in the mesh's lattice. */
  vertices: Int32Array;
  /** From a face's index to that of the cell behind it. */
  toCell: number;
  /** 1 for a face of an active cell, else 0. */
  open: Float64Array;
  areas: Float64Array;
  /** h * area, on a convective wall. */
  films: Float64Array | undefined;
}

/** A problem's cells as boxes of constant k. Every array is 0 outside the active cells. */
export interface Mesh {
  lattice: Lattice;
  active: Float64Array;
  volumes: Float64Array;
  /** The sum of k over the axes. */
  weights: Float64Array;
  /** For each vertex, the sum of the weights of the cells around it. */
  totals: Float64Array;
  /** Per axis, k * area / width: the conductance between a cell's two opposite faces. */
  conductances: Float64Array[];
  walls: Wall[];
  volume: number;
  /** The sum of all conductances, films included: a mismatch of 1 everywhere has this square. */
  stiffness: number;
  /** The largest width^2 / k of any cell, along any axis. */
  slowest: number;
  /** The relative error of any sum over the mesh, and of the few operations that follow it. */
  sumError: number;
}

export function meshOf(problem: GridProblem): Mesh {
  const { shape, widths, k } = problem;
  const lattice = new Lattice(shape);
  const cells = lattice.outerProduct(shape.map((n) => new Float64Array(n).fill(1)));
  const active = problem.active ? lattice.embed(problem.active, cells) : cells;
  const volumes = lattice.outerProduct(widths);
  let volume = 0;
  for (let i = 0; i < active.length; i++) {
    if (active[i] === 0) volumes[i] = 0;
    else active[i] = 1;
    volume += volumes[i];
  }

  let stiffness = 0;
  let slowest = 0;
  const weights = new Float64Array(lattice.size);
  const conductances: Float64Array[] = [];
  for (let axis = 0; axis < shape.length; axis++) {
    const along = lattice.embed(k[axis], active);
    const inverseWidths = widths[axis].map((width) => 1 / width);
    const geometry = lattice.outerProduct(widths.with(axis, inverseWidths));
    for (let i = 0; i < along.length; i++) {
      weights[i] += along[i];
      along[i] *= geometry[i];
      stiffness += along[i];
      if (volumes[i] > slowest * along[i]) slowest = volumes[i] / along[i];
    }
    conductances.push(along);
  }

  const walls = wallsOf(problem, lattice, active);
  for (const { films } of walls) for (const film of films ?? []) stiffness += film;
  const sumError = (lattice.size + 64) * Number.EPSILON;
  const totals = lattice.gather(weights.slice());
  return { lattice, active, volumes, weights, totals, conductances, walls, volume, stiffness, slowest, sumError };
}

function wallsOf({ shape, widths, sides }: GridProblem, lattice: Lattice, active: Float64Array): Wall[] {
  return SIDE_NAMES.slice(0, 2 * shape.length).map((name, index) => {
    const axis = index >> 1;
    const outward = name.endsWith("-") ? -1 : 1;
    const faces = new Lattice(shape.toSpliced(axis, 1));
    const vertices = lattice.layer(axis, outward < 0 ? 0 : shape[axis]);
    const toCell = outward < 0 ? 0 : -lattice.strides[axis];
    const open = new Float64Array(faces.size).map((_, face) => active[vertices[face] + toCell]);
    const areas = faces.outerProduct(widths.toSpliced(axis, 1)).map((area, face) => area * open[face]);
    const side = sides[name] as Side;
    const films = "h" in side ? faces.embed(side.h ?? 0, areas) : undefined;
    return { name, side, axis, outward, lattice: faces, vertices, toCell, open, areas, films };
  });
}

/** The same mesh with other loads on its sides, which keep their kinds and their h. */
export function withSides(mesh: Mesh, sides: GridProblem["sides"]): Mesh {
  return { ...mesh, walls: mesh.walls.map((wall) => ({ ...wall, side: sides[wall.name] as Side })) };
}

/** Visits each corner of each face that is held at a value. */
export function forEachHeldVertex(mesh: Mesh, visit: (vertex: number, value: number, wall: Wall) => void): void {
  for (const wall of mesh.walls) {
    if (!("value" in wall.side)) continue;
    const { value } = wall.side;
    const values = typeof value === "number" ? undefined : wall.lattice.embed(value, wall.open);
    const corners = [0];
    for (const stride of wall.lattice.strides) corners.push(...corners.map((corner) => corner + stride));
    for (let face = 0; face < wall.open.length; face++) {
      if (wall.open[face] === 0) continue;
      for (const corner of corners)
        visit(wall.vertices[face + corner], values ? values[face] : (value as number), wall);
    }
  }
}
