import { Workspace } from "@rb/kernels";
import { type Problem, requireProblem } from "./checked-problem.js";
import { FINITE, type Field, requireEntries, requireShape, type Value } from "./field.js";
import { type Frame, LINK, layFrame, reserveCells } from "./frame.js";
import { type Conductances, lower, spreadOf } from "./lowering.js";
import { type Reach, reachAlongLines, reachAlongPaths } from "./reach.js";
import { FREE, heldValue, INACTIVE, WALL_NODE } from "./roles.js";
import { inflowOf, outerValueOf, type Side } from "./sides.js";

/** What a residual's rounding depends on; see assembly/exact/residual.ts. */
export interface ResidualSizes {
  energy: number;
  exposure: number;
}

/** A right-hand side other than the problem's: a supply in each cell, and 1 or 0 behind each link. */
export interface UnitLoads {
  supply?: Field;
  /** The index of the wall whose links, or wall nodes, stand at 1. */
  raisedWall?: number;
}

/**
 * K = D' T D + diag(g) and one problem's loads, in the workspace. Every address that it hands out is good until
 * `networkOf` is called for a problem with another K.
 */
export class Network {
  readonly workspace: Workspace;
  readonly frame: Frame;
  readonly conductances: Conductances;
  readonly cells: number;
  /** The cheapest bound on the distance to ground that this network has. */
  readonly reach: Reach;
  problem: Problem;
  /** Set when something kept here can no longer be trusted to start a query afresh. */
  spoilt = false;
  /** A spread: b without the links. */
  supply = 0;
  /** Whether `problem`'s loads are the ones in the workspace. */
  #isLoaded = false;
  #kept: Map<string, unknown> | undefined;

  constructor(workspace: Workspace, frame: Frame, problem: Problem) {
    this.workspace = workspace;
    this.frame = frame;
    this.problem = problem;
    this.cells = problem.operator.geometry.cells;
    this.conductances = lower(workspace, frame, problem);
    this.reach = reachAlongLines(this) ?? reachAlongPaths(this, false);
  }

  /** Makes something once for this K. */
  keep<T>(name: string, make: () => T): T {
    this.#kept ??= new Map();
    let kept = this.#kept.get(name) as T | undefined;
    if (kept === undefined) {
      kept = make();
      this.#kept.set(name, kept);
    }
    return kept;
  }

  reserveCells(): number {
    return reserveCells(this.workspace, this.problem.operator.geometry);
  }

  /** A cell array that all callers who use this name share. */
  vector(name: string): number {
    return this.keep(name, () => this.reserveCells());
  }

  /** A bound that costs a few steps, and is much sharper where some cells conduct badly. */
  paths(): Reach {
    return this.keep("paths", () => reachAlongPaths(this, true));
  }

  /** g: each cell's whole conductance to ground. */
  ground(): number {
    return this.keep("ground", () => {
      const { sink, links } = this.conductances;
      const ground = this.reserveCells();
      const start = ground / 8;
      if (sink === this.frame.zero) this.workspace.f64.fill(0, start, start + this.cells);
      else this.workspace.f64.copyWithin(start, sink / 8, sink / 8 + this.cells);
      this.workspace.exact.gatherGround(links.address, links.count, ground);
      return ground;
    });
  }

  /** The value at which a fixed cell or wall node is held. */
  heldValue(cell: number): number {
    const { operator, sides, fixed } = this.problem;
    return heldValue(cell, operator.roles?.of[cell] ?? FREE, operator.geometry, sides, fixed?.value ?? 0);
  }

  /** Copies a field to `address`, with 0 in the cells that are not free. */
  write(name: string, field: Field, address: number): number {
    const { workspace, conductances } = this;
    requireShape(name, field, this.frame.geometry.shape);
    workspace.f64.set(field.data, address / 8);
    if (!this.problem.operator.roles) return address;
    for (const list of [conductances.inactive, conductances.held]) {
      workspace.exact.assign(address, list.address, list.count, 0);
    }
    return address;
  }

  /** Throws at the first active cell that is not finite. Call it when a sum over the field was not. */
  requireFinite(name: string, value: Value): void {
    const roles = this.problem.operator.roles?.of;
    requireEntries(name, value, FINITE, (i) => roles?.[i] === INACTIVE);
  }

  /** A copy of the array at `address`. */
  read(address: number): Field {
    return { shape: [...this.problem.shape], data: this.workspace.view(address, this.cells).slice() };
  }

  /** As `read`, with the held cells at their values. */
  readSolution(address: number): Field {
    const field = this.read(address);
    for (const cell of this.problem.operator.roles?.held ?? []) field.data[cell] = this.heldValue(cell);
    return field;
  }

  /** r = b - K u under the current loads. */
  residual(u: number, r: number, reach: Reach = this.reach): ResidualSizes {
    const { links, sink } = this.conductances;
    const { lattice } = this.frame;
    this.workspace.exact.residual(lattice, links.address, links.count, u, this.supply, sink, reach.cells, r);
    return { energy: this.workspace.f64[0], exposure: this.workspace.f64[1] };
  }

  /** Puts u and its residual in the frame's `start` and `startResidual`. Only u's free cells are checked. */
  startFrom(u: Field): ResidualSizes {
    const sizes = this.residual(this.write("prediction", u, this.frame.start), this.frame.startResidual);
    if (!Number.isFinite(sizes.energy)) this.requireFinite("prediction", u);
    return sizes;
  }

  load(problem: Problem): void {
    if (this.#isLoaded && this.problem === problem) return;
    this.#isLoaded = false;
    this.problem = problem;
    this.#loadSource(problem.source);
    if (this.frame.loadedSides !== problem.sides) {
      for (const [index, { wall }] of this.frame.walls.entries()) {
        const side = problem.sides[wall.name] as Side;
        this.#loadWall(index, outerValueOf(side), inflowOf(side));
      }
      this.frame.loadedSides = problem.sides;
    }
    if (problem.operator.roles) this.#loadHeld((cell) => this.heldValue(cell));
    this.#isLoaded = true;
  }

  loadUnit({ supply, raisedWall }: UnitLoads): void {
    this.#isLoaded = false;
    this.supply = supply ? this.write("weights", supply, this.vector("supply")) : this.frame.zero;
    for (const index of this.frame.walls.keys()) this.#loadWall(index, index === raisedWall ? 1 : 0, 0);
    const roles = this.problem.operator.roles?.of;
    this.#loadHeld((cell) => (raisedWall !== undefined && roles?.[cell] === WALL_NODE + raisedWall ? 1 : 0));
  }

  #loadSource(source: Value): void {
    const { workspace, cells } = this;
    const { volume } = this.conductances;
    if (typeof source === "number") {
      this.requireFinite("source", source);
      const uniform = workspace.uniformValue(volume);
      this.supply = workspace.uniform(source * (uniform ?? 1), this.frame.spare);
      if (uniform !== undefined) return;
    } else {
      this.supply = this.write("source", source, this.vector("supply"));
      if (!Number.isFinite(workspace.exact.sum(this.supply, cells))) this.requireFinite("source", source);
    }
    const supply = this.vector("supply");
    workspace.exact.multiply(supply, this.supply, volume, cells);
    this.supply = supply;
  }

  #loadWall(index: number, value: Value, inflow: Value): void {
    const { workspace } = this;
    const { address, count, areas } = this.frame.walls[index];
    this.frame.loadedSides = undefined;
    const { top } = workspace;
    workspace.exact.loadLinks(address, count, areas, spreadOf(workspace, value), spreadOf(workspace, inflow));
    if (this.problem.operator.roles) workspace.exact.muteLinks(address, count, this.conductances.volume);
    workspace.top = top;
  }

  #loadHeld(valueAt: (cell: number) => number): void {
    const { heldLinks, behind } = this.conductances;
    for (let i = 0; i < behind.length; i++) {
      this.workspace.f64[(heldLinks.address + i * LINK.bytes) / 8 + LINK.value] = valueAt(behind[i]);
    }
  }
}

// A WebAssembly memory costs far more to make than a small bound does, so a thread has one, and it holds the network
// that was used last. Problems own their arrays: one that was pushed out is lowered again.
let workspace: Workspace | undefined;
let resident: Network | undefined;

export function networkOf(problem: Problem): Network {
  requireProblem(problem);
  workspace ??= new Workspace();
  if (resident?.problem.operator !== problem.operator || resident.spoilt) {
    const { geometry } = problem.operator;
    const frame = resident?.frame.geometry === geometry && !resident.spoilt ? resident.frame : undefined;
    resident = undefined;
    resident = new Network(workspace, frame ?? layFrame(workspace, geometry), problem);
  }
  resident.load(problem);
  return resident;
}
