// From a problem's grid, scheme, k, sides and masks to conductances. Only this file knows what a scheme means.
import type { Workspace } from "@rb/kernels";
import { type Requirement, requireEntries, type Value } from "./field.js";
import type { Geometry, Wall } from "./geometry.js";
import type { Problem } from "./problem.js";
import { FREE, INACTIVE, type Roles } from "./roles.js";
import { ruleOf } from "./schemes.js";
import { filmOf, type Side } from "./sides.js";

/** The layout of assembly/link.ts. */
export const LINK = { bytes: 32, conductance: 0, value: 1, inflow: 2, offset: 6 };

const CONDUCTIVITY: Requirement = {
  wording: "positive and finite (1e-60 to 1e60)",
  accepts: (entry) => entry >= 1e-60 && entry <= 1e60,
};

export interface Range {
  least: number;
  most: number;
}

/** A run of links in the network's list. */
export interface Links {
  address: number;
  count: number;
}

export interface WallLinks extends Links {
  wall: Wall;
  /** Each link's area; 0 where its cell is not free. */
  areas: number;
}

/** K, as addresses in the workspace. Cells that are not free have no conductance and no volume. */
export interface Conductances {
  /** The layout of assembly/lattice.ts. */
  lattice: number;
  /** For each axis, the conductance from each cell to the next; 0 in the last. */
  faces: number[];
  /** A spread. */
  volume: number;
  /** A spread: reaction times volume. */
  sink: number;
  links: Links;
  walls: WallLinks[];
  /** The links to held cells, which follow the walls' links, and the held cell behind each. */
  heldLinks: Links & { behind: number[] };
  heldVolumes: number[];
  /** Lists of i32 cells. */
  inactive: Links;
  held: Links;
  /** For each axis, over the active cells. */
  kRanges: Range[];
  /** No face's conductance is larger. */
  largestFace: number;
}

/** A cell array with the margins that a stencil needs. Its cells are not cleared. */
export function reserveCells(workspace: Workspace, { cells, axes }: Geometry): number {
  const margin = 2 * Math.ceil((axes.find((axis) => axis.size > 1)?.stride ?? 0) / 2) + 6;
  const start = workspace.reserve((cells + 2 * margin + 2) * 8);
  workspace.exact.clear(start, margin);
  workspace.exact.clear(start + (margin + cells) * 8, margin);
  return start + margin * 8;
}

export function spreadOf(workspace: Workspace, value: Value): number {
  return typeof value === "number" ? workspace.uniform(value) : workspace.copy(value.data);
}

function listCells(workspace: Workspace, cells: ArrayLike<number> = []): Links {
  const address = workspace.reserve(cells.length * 4);
  if (cells.length > 0) workspace.u32.set(cells, address / 4);
  return { address, count: cells.length };
}

/** Copies k in, with an active cell's value in the inactive ones, and checks it. */
function loadConductivity(workspace: Workspace, problem: Problem, k: Value, at: number, inactive: Links): Range {
  const { geometry, roles } = problem.operator;
  if (typeof k === "number") workspace.view(at, geometry.cells).fill(k);
  else workspace.f64.set(k.data, at / 8);
  if (roles && inactive.count > 0) {
    const someActive = roles.of.findIndex((role) => role !== INACTIVE);
    workspace.exact.assign(at, inactive.address, inactive.count, workspace.f64[at / 8 + someActive]);
  }
  workspace.exact.range(at, geometry.cells);
  const range = { least: workspace.f64[0], most: workspace.f64[1] };
  if (CONDUCTIVITY.accepts(range.least) && CONDUCTIVITY.accepts(range.most)) return range;
  requireEntries("k", k, CONDUCTIVITY, (i) => roles?.of[i] === INACTIVE);
  return range;
}

/** Turns each face between a free cell and a held one into a link, at the top of the workspace. */
function linkHeldCells(workspace: Workspace, { axes }: Geometry, roles: Roles, faces: number[]): number[] {
  const behind: number[] = [];
  for (const cell of roles.held) {
    for (let way = 0; way < 2 * axes.length; way++) {
      const { size, stride } = axes[way >> 1];
      const neighbour = way & 1 ? cell + stride : cell - stride;
      const conductance = size > 1 ? workspace.f64[faces[way >> 1] / 8 + Math.min(cell, neighbour)] : 0;
      if (conductance === 0 || roles.of[neighbour] !== FREE) continue;
      const link = workspace.reserve(LINK.bytes);
      workspace.exact.clear(link, LINK.bytes / 8);
      workspace.f64[link / 8 + LINK.conductance] = conductance;
      workspace.u32[link / 4 + LINK.offset] = neighbour * 8;
      behind.push(cell);
    }
  }
  return behind;
}

export function lower(workspace: Workspace, problem: Problem): Conductances {
  const { exact } = workspace;
  const { geometry, roles } = problem.operator;
  const { axes, cells } = geometry;
  // The kernels see three axes: the missing ones come first, with one cell of unit width.
  const missing = 3 - axes.length;
  const one = workspace.uniform(1) - 1;
  const sizes = [1, 1, 1];
  const strides = [0, 0, 0];
  const widths = [one, one, one];
  const faces = axes.map(() => reserveCells(workspace, geometry));
  const lattice = workspace.reserve(24);
  for (let axis = 0; axis < axes.length; axis++) {
    sizes[missing + axis] = axes[axis].size;
    strides[missing + axis] = axes[axis].stride * 8;
    widths[missing + axis] = workspace.copy(axes[axis].widths);
    workspace.u32[lattice / 4 + 3 + missing + axis] = faces[axis];
  }
  for (let axis = 0; axis < 3; axis++) workspace.u32[lattice / 4 + axis] = sizes[axis];
  if (missing === 2) {
    const none = reserveCells(workspace, geometry);
    exact.clear(none, cells);
    workspace.u32[lattice / 4 + 4] = none;
  }

  const inactive = listCells(workspace, roles?.inactive);
  const held = listCells(workspace, roles?.held);
  let volume: number;
  if (!roles && geometry.isUniform) {
    volume = workspace.uniform(geometry.largestVolume);
  } else {
    volume = reserveCells(workspace, geometry);
    exact.lowerVolumes(lattice, widths[0], widths[1], widths[2], volume);
  }
  const heldVolumes = roles ? Array.from(roles.held, (cell) => workspace.f64[volume / 8 + cell]) : [];
  exact.assign(volume, inactive.address, inactive.count, 0);
  exact.assign(volume, held.address, held.count, 0);
  let sink = workspace.uniform(0);
  if (problem.reaction !== 0) {
    sink = reserveCells(workspace, geometry);
    if (typeof problem.reaction === "number") exact.multiply(sink, workspace.uniform(problem.reaction), volume, cells);
    else {
      workspace.f64.set(problem.reaction.data, sink / 8);
      exact.multiply(sink, sink, volume, cells);
      exact.assign(sink, inactive.address, inactive.count, 0);
    }
  }

  const areas = geometry.walls.map((wall) => workspace.reserve(wall.cells.length * 8));
  const links = { address: workspace.top, count: 0 };
  const walls = geometry.walls.map((wall, side) => {
    const count = wall.cells.length;
    return { wall, count, address: workspace.reserve(count * LINK.bytes), areas: areas[side] };
  });
  const heldStart = workspace.top;
  const k = reserveCells(workspace, geometry);
  const harmonic = ruleOf(problem.scheme).harmonic ? 1 : 0;
  const kRanges: Range[] = [];
  for (let axis = 0; axis < axes.length; axis++) {
    const loaded = axis > 0 && problem.k[axis] === problem.k[axis - 1];
    kRanges.push(loaded ? kRanges[axis - 1] : loadConductivity(workspace, problem, problem.k[axis], k, inactive));
    const halves = workspace.copy(axes[axis].halves);
    exact.lowerFaces(lattice, missing + axis, harmonic, k, widths[0], widths[1], widths[2], halves);
    const a = missing + axis === 0 ? 1 : 0;
    const b = missing + axis === 2 ? 1 : 2;
    for (let side = 2 * axis; side < 2 * axis + 2; side++) {
      const { wall, address, count } = walls[side];
      const h = spreadOf(workspace, filmOf(problem.sides[wall.name] as Side));
      const first = wall.cells[0] * 8;
      // biome-ignore format: one line for each of the wall's axes
      exact.lowerWall(
        address, areas[side], first, k, wall.distance, h,
        sizes[a], strides[a], widths[a],
        sizes[b], strides[b], widths[b],
      );
      if (roles) exact.muteLinks(address, count, areas[side], volume);
    }
  }
  workspace.top = heldStart;

  const behind = roles ? linkHeldCells(workspace, geometry, roles, faces) : [];
  links.count = (workspace.top - links.address) / LINK.bytes;
  exact.cutCells(lattice, inactive.address, inactive.count);
  exact.cutCells(lattice, held.address, held.count);
  const heldLinks = { address: heldStart, count: behind.length, behind };
  let largestFace = 0;
  for (let axis = 0; axis < axes.length; axis++) {
    const { widest, narrowest } = axes[axis];
    largestFace = Math.max(largestFace, (kRanges[axis].most * geometry.largestVolume) / (widest * narrowest));
  }
  return { lattice, faces, volume, sink, links, walls, heldLinks, heldVolumes, inactive, held, kRanges, largestFace };
}
