// What offers better fields and flows. A certificate checks both, so a fault here can cost time and nothing else.
import type { Vector } from "@rb/kernels";
import type { Flow } from "../network/edges.js";

/** One system to solve, and the vectors that may be written to on the way. */
export interface Task {
  /** The first field and its residual. They are left alone, unless they are the two below. */
  start: Vector;
  startResidual: Vector;
  field: Vector;
  residual: Vector;
  /** Writes the residual of w to `residual`. */
  refresh(w: Vector): void;
  /** Writes another field to start from, a constant amid the held values, to `field`, and its residual to `residual`. */
  flatten?(): void;
}

/** Moves a field towards the solution. Its figures are estimates, not bounds. */
export interface Proposer {
  /** The task's `start` before the first step, and then its `field`. */
  readonly field: Vector;
  readonly steps: number;
  /** The fall in the squared error so far, and a guess at what is left; in energy, where the equation has one. */
  readonly gained: number;
  readonly remaining: number;
  /** More steps would not help: rounding is all that is left. */
  readonly exhausted: boolean;
  step(): void;
  /**
   * Takes s as the field's residual, and offers a flow that carries it to ground. That is good until the next step.
   * Unless this `isLast`, it may offer none, and count on further steps to make s small.
   */
  balance(s: Vector, isLast?: boolean): Flow;
  /** Starts afresh from the field, as it must after another task has used the same solver. */
  restart(): void;
  /** Says that steps have stopped helping. */
  stall(): void;
}

/** The set-up that tasks on one matrix share. Only one of them can be under way at a time. */
export interface Solver {
  propose(task: Task): Proposer;
  /** Whether the matrix's pattern alone shows that it has an inverse, so that a failure is the solver's. */
  drains?(): boolean;
}
