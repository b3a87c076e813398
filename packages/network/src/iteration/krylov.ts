// Refines a field under an M-matrix without symmetry, a multigrid cycle at a time.
import { type Vector, WorkspaceFullError } from "@rb/kernels";
import type { Proposer, Solver, Task } from "../equation/proposer.js";
import type { Flow } from "../network/edges.js";
import { drains } from "./drainage.js";
import { type UpwindMatrix, type UpwindMultigrid, UpwindMultigrids } from "./upwind-multigrid.js";

/**
 * A hierarchy is given up when this many steps have not brought the residual's norm down to this share. Each island of
 * high k stalls the cheap one for a few steps, but the sturdy one costs as much as sixty of them.
 */
const PATIENCE = { cheap: { steps: 20, share: 0.2 }, sturdy: { steps: 30, share: 0.5 } };
/** Rounding is all that is left when the residual and the step are within this many last digits of the field. */
const LAST_DIGITS = { residual: 4, step: 1e5 };

export function noFlow(): Flow {
  throw new Error("this equation's certificate takes no flow");
}

/** Its figures are squares of the largest residual for each unit of volume, which is what a barrier weighs. */
export function krylovSolver(matrix: UpwindMatrix): Solver {
  const multigrids = new UpwindMultigrids(matrix);
  // Built now, it is freed with the solver and not with whatever first uses it.
  multigrids.get("cheap");
  return { propose: (task) => new Krylov(multigrids, task), drains: () => drains(matrix) };
}

class Krylov implements Proposer {
  field: Vector;
  steps = 0;
  gained = 0;
  remaining = Number.POSITIVE_INFINITY;
  exhausted = false;
  readonly balance = noFlow;
  #multigrid: UpwindMultigrid;
  /** The residual's norm: now, at the last refresh, and when it had last fallen well. A first step may raise it. */
  #left = 0;
  #refreshed = 0;
  #milestone = { left: Number.POSITIVE_INFINITY, steps: 0 };
  /** How far the recurrence's residual may be from the field's. */
  #drift = 0;
  /** The last step's norm. */
  #length = 0;
  #stalls = 0;
  #minimises = false;

  constructor(
    private readonly multigrids: UpwindMultigrids,
    private readonly task: Task,
  ) {
    this.field = task.start;
    this.#multigrid = multigrids.get("cheap");
    this.#take(task.startResidual);
    this.gained = this.remaining;
  }

  step(): void {
    const { kernels, address, noise, isSturdy } = this.#multigrid;
    const { left, peak, length } = kernels.stepFrom(address, this.field, this.task.field);
    this.steps++;
    if (Number.isNaN(left)) {
      this.#standStill();
      return;
    }
    this.field = this.task.field;
    this.#note({ left, peak });
    this.#length = length;
    this.#drift += noise * length;
    if (left < Math.max(this.#drift, 1e-5 * this.#refreshed)) {
      this.restart();
      if (this.#left > 2 * left && this.#endsAtLastDigit()) return;
    }
    const patience = PATIENCE[isSturdy ? "sturdy" : "cheap"];
    if (this.#left < patience.share * this.#milestone.left) this.#milestone = { left: this.#left, steps: this.steps };
    else if (this.steps >= this.#milestone.steps + patience.steps) this.#giveUp();
  }

  restart(): void {
    this.task.refresh(this.field);
    this.#take(this.task.residual);
  }

  /** The residual does not fall at every step. */
  stall(): void {
    this.restart();
    if (++this.#stalls > 2) this.#giveUp();
  }

  #take(s: Vector): void {
    const { kernels, address } = this.#multigrid;
    this.#note(kernels.startFrom(address, s, this.#minimises ? 1 : 0));
    this.#refreshed = this.#left;
    this.#drift = 0;
  }

  #note({ left, peak }: { left: number; peak: number }): void {
    const { count, freeVolume } = this.multigrids.matrix.nodes;
    this.#left = left;
    this.remaining = ((peak * count) / freeVolume) ** 2;
  }

  /** The residual is zero, or the cycle has overflowed. */
  #standStill(): void {
    if (this.#left === 0) this.exhausted = true;
    else {
      this.multigrids.matrix.nodes.memory.isStale = true;
      this.#giveUp();
    }
  }

  /** Goes on with the sturdy hierarchy, and after that by minimising the residual. */
  #giveUp(): void {
    if (this.#endsAtLastDigit() || this.#minimises) this.exhausted = true;
    else {
      this.#minimises = !this.#becomeSturdy();
      this.restart();
      this.#milestone = { left: Number.POSITIVE_INFINITY, steps: this.steps };
      this.#stalls = 0;
    }
  }

  #becomeSturdy(): boolean {
    if (this.#multigrid.isSturdy) return false;
    const { workspace } = this.multigrids.matrix.nodes.memory;
    const { top } = workspace;
    try {
      this.#multigrid = this.multigrids.get("sturdy");
      return true;
    } catch (error) {
      if (!(error instanceof WorkspaceFullError)) throw error;
      workspace.top = top;
      return false;
    }
  }

  /** At a high contrast the field's own rounding leaves a large residual, so the last step tells what remains. */
  #endsAtLastDigit(): boolean {
    const { workspace, count } = this.multigrids.matrix.nodes.memory;
    const size = Math.sqrt(workspace.exact.dot(this.field, this.field, count).value);
    const digit = Number.EPSILON * size;
    const isRounding = this.#left <= LAST_DIGITS.residual * digit * this.multigrids.unit;
    if (!(isRounding && this.#length <= LAST_DIGITS.step * digit)) return false;
    if (size > 0) this.remaining = Math.min(this.remaining, this.gained * (this.#length / size) ** 2);
    this.exhausted = true;
    return true;
  }
}
