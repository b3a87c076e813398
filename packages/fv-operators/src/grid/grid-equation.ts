import type { Vector, Workspace } from "@rb/kernels";
import {
  addTerm,
  type Equation,
  FIXED,
  type Field,
  InputError,
  type Known,
  linkFlow,
  ON_SIDE,
  type Output,
  type Range,
  type RightSide,
  type Sum,
  type Survey,
  valueAt,
} from "@rb/network";
import { FiniteVolumeEquation } from "../nodes/finite-volume-equation.js";
import { advection } from "../terms/advection.js";
import { radiation } from "../terms/radiation.js";
import { type Box, type Frame, layFrame } from "./frame.js";
import { placeAcross } from "./geometry.js";
import type { GridInputs, GridLoads } from "./grid-inputs.js";
import { type LoweredGrid, lower, spreadOf } from "./lowering.js";
import { probe } from "./probe.js";
import { inflowOf, outerValueOf, sideOf } from "./sides.js";
import { forEachWallValue, givenPeak, surveyWalls } from "./walls.js";

/** Each gives its term if the problem has the keys for it. */
const GRID_TERMS = [advection, radiation];

export class GridEquation extends FiniteVolumeEquation<GridLoads> {
  /** For each axis, over the active cells. */
  readonly kRanges: readonly Range[];
  readonly #grid: GridInputs;
  readonly #frame: Frame;
  #loads!: GridLoads;

  private constructor(grid: GridInputs, frame: Frame, { network, links, terms, kRanges }: LoweredGrid) {
    for (const termOf of GRID_TERMS) {
      const term = termOf(network.nodes, grid, frame);
      if (term) terms.unshift(term);
    }
    super(network, grid.nodes, links, terms, frame.start, frame.startResidual);
    this.kRanges = kRanges;
    this.#grid = grid;
    this.#frame = frame;
  }

  static lower(workspace: Workspace, previous: Equation | undefined, grid: GridInputs): GridEquation {
    const isSameGrid = previous instanceof GridEquation && previous.#grid.geometry === grid.geometry;
    const frame = isSameGrid ? previous.#frame : layFrame(workspace, grid.geometry);
    return new GridEquation(grid, frame, lower(workspace, frame, grid));
  }

  override get sideNames(): string[] {
    return [...this.#grid.geometry.sideNames];
  }

  /** Set on a uniform grid of cells with a value on every side and nothing but k in it, which sines diagonalise. */
  get plainBox(): Box | undefined {
    const { geometry, nodes, contact, sides } = this.#grid;
    const isBare =
      !nodes.roles && nodes.reaction === 0 && nodes.links.length === 0 && !contact && this.addedTerms.length === 0;
    if (!isBare || geometry.layout !== "cell" || !geometry.isUniform || geometry.periodic) return undefined;
    for (const wall of geometry.walls) if (!("value" in sideOf(sides, wall))) return undefined;
    return this.#frame.box;
  }

  protected override get termsInNode(): number {
    return 16 + this.links.named.length;
  }

  override unsolvable(steps: number): InputError {
    const least = Math.min(...this.kRanges.map((range) => range.least));
    const most = Math.max(...this.kRanges.map((range) => range.most));
    const cause = `k runs from ${least} to ${most}, which may be beyond double precision`;
    return new InputError(`the solver did not converge in ${steps} steps: ${cause}; narrow that range`, "k");
  }

  override known(u: Field): Known {
    const known = super.known(u);
    known.peak = Math.max(known.peak, givenPeak(this.#grid, this.#loads.sides, this.nodes));
    return known;
  }

  override survey(w: Vector): Survey {
    const survey = super.survey(w);
    surveyWalls(this.#grid, this.#loads.sides, this.nodes, w, survey);
    return survey;
  }

  /** The values of w on one wall; NaN beside inactive cells. */
  wallValues(w: Vector, name: string): Field {
    const { nodes } = this;
    const wall = this.#grid.geometry.walls.find((other) => other.name === name);
    if (!wall) throw new InputError(`this grid has no side "${name}" that is a wall`, "side");
    const side = sideOf(this.#loads.sides, wall);
    const data = new Float64Array(wall.cells.length).fill(Number.NaN);
    forEachWallValue(this.#grid, side, wall, nodes, w, (index, value) => {
      data[index] = value;
    });
    return { shape: [...wall.shape], data };
  }

  protected override heldValue(loads: GridLoads, cell: number): number {
    const role = this.nodes.roleOf(cell);
    if (role === FIXED) return super.heldValue(loads, cell);
    const { walls, axes } = this.#grid.geometry;
    const wall = walls[role - ON_SIDE];
    return valueAt(outerValueOf(sideOf(loads.sides, wall)), placeAcross(axes[wall.axis], cell));
  }

  protected override place(loads: GridLoads): RightSide {
    this.#loads = loads;
    if (this.#frame.loadedSides !== loads.sides) this.#placeSides(loads);
    return super.place(loads);
  }

  protected override probe(label: string, point: readonly number[]): Output {
    return probe(this.#grid.geometry, this.nodes, () => this.#loads.sides, label, point);
  }

  /** What leaves through a wall: by its links, or by way of its nodes, which add their own net source. */
  protected override flow(name: string): Output | undefined {
    const index = this.sideNames.indexOf(name);
    if (index < 0) return super.flow(name);
    const { roles, heldVolumes, heldValues } = this.nodes;
    const addOwnNodes = (sum: Sum): void => {
      for (const [i, cell] of roles?.held.entries() ?? []) {
        if (roles?.of[cell] !== ON_SIDE + index) continue;
        addTerm(sum, heldVolumes[i] * valueAt(this.#loads.source, cell));
        addTerm(sum, valueAt(this.#loads.supply, cell));
        addTerm(sum, -heldVolumes[i] * valueAt(this.inputs.reaction, cell) * heldValues[i]);
        for (const term of this.ownTerms) addTerm(sum, -heldVolumes[i] * (term.density?.(cell, heldValues[i]) ?? 0));
      }
    };
    const runs = [{ run: this.#frame.walls[index] }, this.linksTo(ON_SIDE + index)];
    const isZero = (): boolean => {
      const side = sideOf(this.#loads.sides, this.#frame.walls[index].wall);
      return "inflow" in side && side.inflow === 0 && !this.#grid.velocity;
    };
    return { ...this.withTerms(linkFlow(this.nodes, runs, addOwnNodes), ON_SIDE + index), isZero };
  }

  #placeSides({ sides }: GridLoads): void {
    const { workspace } = this.memory;
    const frame = this.#frame;
    frame.loadedSides = undefined;
    for (const { wall, address, count } of frame.walls) {
      const side = sideOf(sides, wall);
      const { top } = workspace;
      const value = spreadOf(workspace, outerValueOf(side));
      workspace.exact.loadLinks(address, count, frame.areas[wall.axis], value, spreadOf(workspace, inflowOf(side)));
      if (this.nodes.roles) workspace.exact.muteLinks(address, count, this.nodes.volume as Vector);
      workspace.top = top;
    }
    frame.loadedSides = sides;
  }
}
