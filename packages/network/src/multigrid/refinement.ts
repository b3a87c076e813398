import { type Address, type Vector, WorkspaceFullError } from "@rb/kernels";
import type { Proposer, Solver, Task } from "../equation/proposer.js";
import type { Flow } from "../network/edges.js";
import type { Multigrid, Multigrids } from "./multigrid.js";

/** The share of the squared error that the first step is guessed to leave. */
const FIRST_RATE = 0.02;

/** The cheap hierarchy is given up when one window of steps gains more than this share of the window before. */
const SLOW = { window: 8, rate: 0.02 };

/** From this contrast on, a constant is tried as the first field. That costs half a step. */
const HIGH_CONTRAST = 30;

/** At such a contrast the first step removes a ripple, and seems faster than any later one. None leaves less than this. */
const BEST_RATE = 0.01;

/** A constant's error is smooth, and so slower to go. It must be smaller by this factor, in squared energy. */
const MUCH_NEARER = 1000;

/** For a matrix that is no network: how to get flows on the network that lies under it. */
interface FlowSource {
  multigrids: Multigrids;
  /** Rewrites a flow on the matrix as one on the network, which saves a hierarchy. False if it costs too much there. */
  carry: ((flow: Flow) => boolean) | undefined;
}

export function multigridSolver(
  corrections: Multigrids,
  multigrids?: Multigrids,
  carry?: (flow: Flow) => boolean,
): Solver {
  const flows = multigrids && { multigrids, carry };
  return { propose: (task) => new Refinement(task, corrections, flows) };
}

function flowOf({ kernels, address, size }: Multigrid): Flow {
  return { scale: kernels.balanceResidual(address), drops: (kernels.drops(address) >>> 0) as Address, size };
}

/** Flexible conjugate gradients, a multigrid cycle at a time. */
class Refinement implements Proposer {
  field: Vector;
  steps = 0;
  gained = 0;
  remaining = Number.POSITIVE_INFINITY;
  exhausted = false;
  readonly #task: Task;
  readonly #multigrids: Multigrids;
  readonly #flows: FlowSource | undefined;
  #multigrid: Multigrid;
  #isSturdy = false;
  /** Whether it refines a prediction at a high contrast. */
  #isHighContrast = false;
  #stoodStill = false;
  #lastGain = 0;
  /** The first gain since the last refresh, and the one before that, if drift forced the refresh. */
  #openingGain = 0;
  #openingBefore = Number.POSITIVE_INFINITY;
  #windowGain = 0;
  #windowBefore = Number.POSITIVE_INFINITY;

  constructor(task: Task, multigrids: Multigrids, flows: FlowSource | undefined) {
    this.#task = task;
    this.#multigrids = multigrids;
    this.#flows = flows;
    this.field = task.start;
    this.#multigrid = multigrids.get("cheap");
  }

  step(): void {
    if (this.steps === 0) this.#begin();
    const { kernels, address, noise } = this.#multigrid;
    const to = this.#task.field;
    const gain = kernels.step(address, this.field, to);
    this.steps++;
    if (!(gain > 0)) {
      this.#standStill(Number.isNaN(gain));
      return;
    }
    this.#stoodStill = false;
    this.field = to;
    this.gained += gain;
    const rate = this.#lastGain > 0 ? Math.min(gain / this.#lastGain, 1) : FIRST_RATE;
    this.remaining = gain * (this.#isHighContrast ? Math.max(rate, BEST_RATE) : rate);
    this.#lastGain = gain;
    this.#windowGain += gain;
    if (this.#openingGain === 0) {
      this.#openingGain = gain;
      if (gain > this.#openingBefore / 4) this.stall();
    } else if (gain < this.#openingGain * Math.min(Math.max(16 * noise, 1e-20), 1e-3)) {
      // The recurrence's residual has drifted by about as much as is left.
      const opening = this.#openingGain;
      this.#refresh(true);
      this.#openingBefore = opening;
    }
    if (this.steps % SLOW.window === 0) {
      if (this.#windowGain > SLOW.rate * this.#windowBefore) this.#becomeSturdy();
      this.#windowBefore = this.#windowGain;
      this.#windowGain = 0;
    }
  }

  balance(s: Vector): Flow {
    this.#takeResidual(s, true);
    if (!this.#flows) return flowOf(this.#multigrid);
    const { multigrids, carry } = this.#flows;
    const own = carry && flowOf(this.#multigrid);
    if (own && carry(own)) return own;
    const other = multigrids.get(this.#isSturdy ? "sturdy" : "cheap");
    other.kernels.setResidual(other.address, s, 0);
    return flowOf(other);
  }

  restart(): void {
    this.#refresh(false);
  }

  /** Steps have stopped helping: either the hierarchy is to blame, or the field's own last digit. */
  stall(): void {
    if (!this.#becomeSturdy()) this.exhausted = true;
  }

  /**
   * At a high contrast, a slight ripple where k is large can make a good prediction farther from the solution, in
   * energy, than a constant is. The move from u to w gains (w - u)'(r + s).
   */
  #begin(): void {
    const { start, startResidual, field, residual, flatten } = this.#task;
    const { memory, contrast } = this.#multigrids;
    if (flatten && contrast > HIGH_CONTRAST) {
      this.#isHighContrast = true;
      flatten();
      const { exact } = memory.workspace;
      const along = (r: Vector): number => exact.gain(start, field, r, r, memory.count).value / 2;
      const [far, near] = [along(startResidual), along(residual)];
      if (far > MUCH_NEARER * Math.abs(near)) {
        this.field = field;
        this.gained = far + near;
      }
    }
    this.#takeResidual(this.field === start ? startResidual : residual, false);
  }

  /** Recomputes the field's residual in double precision, and goes on from that. */
  #refresh(resume: boolean): void {
    this.#task.refresh(this.field);
    this.#takeResidual(this.#task.residual, resume);
  }

  #takeResidual(s: Vector, resume: boolean): void {
    this.#multigrid.kernels.setResidual(this.#multigrid.address, s, resume ? 1 : 0);
    this.#openingGain = 0;
    this.#openingBefore = Number.POSITIVE_INFINITY;
  }

  #standStill(overflowed: boolean): void {
    if (overflowed) {
      this.#multigrids.memory.isStale = true;
      this.stall();
    } else if (this.#stoodStill) {
      // Not even a fresh direction gains anything: the residual is zero.
      this.remaining = 0;
      this.exhausted = true;
    } else {
      this.#stoodStill = true;
      this.restart();
    }
  }

  #becomeSturdy(): boolean {
    if (this.#isSturdy || this.#isAtLastDigit()) return false;
    this.#isSturdy = true;
    const { workspace } = this.#multigrids.memory;
    const { top } = workspace;
    try {
      this.#multigrid = this.#multigrids.get("sturdy");
    } catch (error) {
      if (!(error instanceof WorkspaceFullError)) throw error;
      workspace.top = top;
      return false;
    }
    this.restart();
    return true;
  }

  #isAtLastDigit(): boolean {
    const { memory, matrix } = this.#multigrids;
    const { least, most } = memory.workspace.exact.range(this.field, memory.count);
    const digit = Number.EPSILON * Math.max(-least, most);
    return this.#lastGain > 0 && this.#lastGain < digit * digit * memory.count * matrix.edges.largest;
  }
}
