// From a problem's k, sides and masks to conductances.
import type { Workspace } from "@rb/kernels";
import type { Operator, Problem } from "./checked-problem.js";
import { type Requirement, requireEntries, type Value } from "./field.js";
import { type Frame, LINK, type Run, reserveCells } from "./frame.js";
import { FREE, INACTIVE, type Roles } from "./roles.js";
import { ruleOf } from "./schemes.js";
import { filmOf, type Side } from "./sides.js";

const CONDUCTIVITY: Requirement = {
  wording: "positive and finite (1e-60 to 1e60)",
  accepts: (entry) => entry >= 1e-60 && entry <= 1e60,
};

export interface Range {
  least: number;
  most: number;
}

/** What the cells that are not free leave behind. */
export interface Cutouts {
  /** Lists of i32 cells. */
  inactive: Run;
  held: Run;
  heldVolumes: number[];
  /** The links to held cells, and the held cell behind each. */
  heldLinks: Run;
  behind: number[];
}

/** K, as addresses in the workspace. Cells that are not free have no conductance and no volume. */
export interface Conductances extends Cutouts {
  /** Spreads. The sink is the reaction times the volume. */
  volume: number;
  sink: number;
  /** The walls' links, and then the held cells'. */
  links: Run;
  /** For each axis, over the active cells. */
  kRanges: Range[];
  /** No face's conductance is larger. */
  largestFace: number;
}

const NONE: Run = { address: 0, count: 0 };
const NO_CUTOUTS: Cutouts = { inactive: NONE, held: NONE, heldVolumes: [], heldLinks: NONE, behind: [] };

/** A field is copied to the top of the workspace, and a number goes in `reused`. */
export function spreadOf(workspace: Workspace, value: Value, reused?: number): number {
  return typeof value === "number" ? workspace.uniform(value, reused) : workspace.copy(value.data);
}

function listCells(workspace: Workspace, cells: Int32Array): Run {
  const address = workspace.reserve(cells.length * 4);
  workspace.u32.set(cells, address / 4);
  return { address, count: cells.length };
}

/** Copies a value to `at`, with an active cell's entry in the inactive ones. Both ends are NaN if an entry is not finite. */
export function loadAndRange(workspace: Workspace, { geometry, roles }: Operator, value: Value, at: number): Range {
  if (typeof value === "number") workspace.view(at, geometry.cells).fill(value);
  else workspace.f64.set(value.data, at / 8);
  if (roles?.inactive.length) {
    const someActive = roles.of.findIndex((role) => role !== INACTIVE);
    const { address, count } = listCells(workspace, roles.inactive);
    workspace.exact.assign(at, address, count, workspace.f64[at / 8 + someActive]);
    workspace.top = address;
  }
  workspace.exact.range(at, geometry.cells);
  return { least: workspace.f64[0], most: workspace.f64[1] };
}

function loadConductivity(workspace: Workspace, { operator }: Problem, k: Value, at: number): Range {
  const range = loadAndRange(workspace, operator, k, at);
  if (CONDUCTIVITY.accepts(range.least) && CONDUCTIVITY.accepts(range.most)) return range;
  requireEntries("k", k, CONDUCTIVITY, (i) => operator.roles?.of[i] === INACTIVE);
  return range;
}

/** Fills the frame's faces and walls as if every cell were free. */
function conduct(workspace: Workspace, frame: Frame, problem: Problem): Range[] {
  const { lattice, widths, halves, start: k } = frame;
  const harmonic = ruleOf(problem.scheme).harmonic ? 1 : 0;
  const missing = 3 - halves.length;
  const kRanges: Range[] = [];
  for (let axis = 0; axis < halves.length; axis++) {
    const isLoaded = axis > 0 && problem.k[axis] === problem.k[axis - 1];
    kRanges.push(isLoaded ? kRanges[axis - 1] : loadConductivity(workspace, problem, problem.k[axis], k));
    workspace.exact.lowerFaces(lattice, missing + axis, harmonic, k, widths[0], widths[1], widths[2], halves[axis]);
    for (let side = 2 * axis; side < 2 * axis + 2; side++) {
      const { wall, address, count, areas } = frame.walls[side];
      const h = spreadOf(workspace, filmOf(problem.sides[wall.name] as Side), frame.spare);
      workspace.exact.lowerWall(address, count, areas, k, wall.distance, h);
    }
  }
  workspace.top = frame.end;
  return kRanges;
}

/** Turns each face between a free cell and a held one into a link, at the top of the workspace. */
function linkHeldCells(workspace: Workspace, { geometry, faces }: Frame, roles: Roles): number[] {
  const behind: number[] = [];
  for (const cell of roles.held) {
    for (let way = 0; way < 2 * faces.length; way++) {
      const { size, stride } = geometry.axes[way >> 1];
      const neighbour = way & 1 ? cell + stride : cell - stride;
      const conductance = size > 1 ? workspace.f64[faces[way >> 1] / 8 + Math.min(cell, neighbour)] : 0;
      if (conductance === 0 || roles.of[neighbour] !== FREE) continue;
      const link = workspace.reserve(LINK.bytes);
      workspace.f64[link / 8 + LINK.conductance] = conductance;
      workspace.f64[link / 8 + LINK.inflow] = 0;
      workspace.u32[link / 4 + LINK.offset] = neighbour * 8;
      behind.push(cell);
    }
  }
  return behind;
}

/** Takes the cells that are not free out of the faces, the walls and the volumes. */
function cutOut(workspace: Workspace, frame: Frame, roles: Roles, behind: number[], volume: number): Cutouts {
  const heldVolumes = Array.from(roles.held, (cell) => workspace.f64[volume / 8 + cell]);
  const [inactive, held] = [listCells(workspace, roles.inactive), listCells(workspace, roles.held)];
  for (const { address, count } of [inactive, held]) {
    workspace.exact.assign(volume, address, count, 0);
    workspace.exact.cutCells(frame.lattice, address, count);
  }
  for (const { address, count } of frame.walls) workspace.exact.muteLinks(address, count, volume);
  return { inactive, held, heldVolumes, heldLinks: { address: frame.end, count: behind.length }, behind };
}

function sinkOf(workspace: Workspace, frame: Frame, reaction: Value, volume: number, inactive: Run): number {
  if (reaction === 0) return frame.zero;
  const sink = reserveCells(workspace, frame.geometry);
  const { top } = workspace;
  workspace.exact.multiply(sink, spreadOf(workspace, reaction), volume, frame.geometry.cells);
  workspace.exact.assign(sink, inactive.address, inactive.count, 0);
  workspace.top = top;
  return sink;
}

/** Frees all that lies above the frame. */
export function lower(workspace: Workspace, frame: Frame, problem: Problem): Conductances {
  const { geometry, roles } = problem.operator;
  workspace.top = frame.end;
  const kRanges = conduct(workspace, frame, problem);
  const behind = roles ? linkHeldCells(workspace, frame, roles) : NO_CUTOUTS.behind;
  const links = { address: frame.walls[0].address, count: (workspace.top - frame.walls[0].address) / LINK.bytes };
  let volume = frame.uniformVolume;
  if (roles || !geometry.isUniform) {
    volume = reserveCells(workspace, geometry);
    workspace.exact.lowerVolumes(frame.lattice, frame.widths[0], frame.widths[1], frame.widths[2], volume);
  }
  const { inactive, held, heldVolumes, heldLinks } = roles
    ? cutOut(workspace, frame, roles, behind, volume)
    : NO_CUTOUTS;
  const sink = sinkOf(workspace, frame, problem.reaction, volume, inactive);
  let largestFace = 0;
  for (let axis = 0; axis < kRanges.length; axis++) {
    const { widest, narrowest } = geometry.axes[axis];
    largestFace = Math.max(largestFace, (kRanges[axis].most * geometry.largestVolume) / (widest * narrowest));
  }
  return { inactive, held, heldVolumes, heldLinks, behind, volume, sink, links, kRanges, largestFace };
}
