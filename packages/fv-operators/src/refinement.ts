import { WorkspaceFullError } from "@rb/kernels";
import { type Multigrid, multigridOf } from "./multigrid.js";
import type { Network, ResidualSizes } from "./network.js";
import type { Reach } from "./reach.js";

/** The share of the squared error that the first step is guessed to leave. */
const FIRST_RATE = 0.02;

/** The cheap hierarchy is given up when one window of steps gains more than this share of the window before. */
const SLOW = { window: 8, rate: 0.02 };

/** A flow through the network: a conductance times `scale` times a drop. See `weighFlow` in the kernels. */
export interface Flow {
  /** Where the addresses of the drops are: along the kernels' three axes, then to ground. */
  drops: number;
  size: 4 | 8;
  scale: number;
}

/** Two refinements can be kept at once: the solution's, and that of an output's weights. */
export type RefinementName = "field" | "adjoint";

/** Where a refinement of this name keeps its residual. */
export function residualVector(network: Network, name: RefinementName): number {
  return network.vector(name === "field" ? "residual" : "adjoint residual");
}

/** Moves a field towards the solution, a conjugate-gradient step at a time. Its figures are estimates, not bounds. */
export class Refinement {
  /** The current field, and the residual of the last refresh. Before the first step they are the starting ones. */
  field: number;
  residual: number;
  steps = 0;
  /** The fall in the squared energy error so far, and a guess at what is left. */
  gained = 0;
  remaining = Number.POSITIVE_INFINITY;
  /** More steps would not help: rounding is all that is left. */
  exhausted = false;
  readonly #network: Network;
  readonly #name: RefinementName;
  #multigrid: Multigrid;
  #isSturdy = false;
  #stoodStill = false;
  #lastGain = 0;
  /** The first gain since the last refresh, and the one before that, if drift forced the refresh. */
  #openingGain = 0;
  #openingBefore = Number.POSITIVE_INFINITY;
  #windowGain = 0;
  #windowBefore = Number.POSITIVE_INFINITY;

  /** `residual` must be that of `start`; only the vectors of this `name` are written to. */
  constructor(network: Network, name: RefinementName, start: number, residual: number) {
    this.#network = network;
    this.#name = name;
    this.field = start;
    this.residual = residual;
    this.#multigrid = multigridOf(network, "cheap");
    this.#multigrid.kernels.setResidual(this.#multigrid.address, residual, 0);
  }

  step(): void {
    const { kernels, address, noise } = this.#multigrid;
    const to = this.#network.vector(this.#name);
    const gain = kernels.step(address, this.field, to);
    this.steps++;
    if (!(gain > 0)) {
      this.#standStill(Number.isNaN(gain));
      return;
    }
    this.#stoodStill = false;
    this.field = to;
    this.gained += gain;
    this.remaining = gain * (this.#lastGain > 0 ? Math.min(gain / this.#lastGain, 1) : FIRST_RATE);
    this.#lastGain = gain;
    this.#windowGain += gain;
    if (this.#openingGain === 0) {
      this.#openingGain = gain;
      if (gain > this.#openingBefore / 4) this.stall();
    } else if (gain < this.#openingGain * Math.min(Math.max(16 * noise, 1e-20), 1e-3)) {
      // The recurrence's residual has drifted by about as much as is left.
      const opening = this.#openingGain;
      this.refresh();
      this.#openingBefore = opening;
    }
    if (this.steps % SLOW.window === 0) {
      if (this.#windowGain > SLOW.rate * this.#windowBefore) this.#becomeSturdy();
      this.#windowBefore = this.#windowGain;
      this.#windowGain = 0;
    }
  }

  /** Recomputes the field's residual in double precision, and goes on from that. */
  refresh(reach?: Reach, resume = true): ResidualSizes {
    this.residual = residualVector(this.#network, this.#name);
    const sizes = this.#network.residual(this.field, this.residual, reach);
    this.#multigrid.kernels.setResidual(this.#multigrid.address, this.residual, resume ? 1 : 0);
    this.#openingGain = 0;
    this.#openingBefore = Number.POSITIVE_INFINITY;
    return sizes;
  }

  /** A flow that carries the residual of the last refresh to ground. It is good until the next step. */
  balance(): Flow {
    const { kernels, address, size } = this.#multigrid;
    return { scale: kernels.balanceResidual(address), drops: kernels.drops(address) >>> 0, size };
  }

  /** Steps have stopped helping: either the hierarchy is to blame, or the field's own last digit. */
  stall(): void {
    if (!this.#becomeSturdy()) this.exhausted = true;
  }

  #standStill(overflowed: boolean): void {
    if (overflowed) {
      this.#network.spoilt = true;
      this.stall();
    } else if (this.#stoodStill) {
      // Not even a fresh direction gains anything: the residual is zero.
      this.remaining = 0;
      this.exhausted = true;
    } else {
      this.#stoodStill = true;
      this.refresh(undefined, false);
    }
  }

  #becomeSturdy(): boolean {
    if (this.#isSturdy || this.#isAtLastDigit()) return false;
    this.#isSturdy = true;
    const { workspace } = this.#network;
    const { top } = workspace;
    try {
      this.#multigrid = multigridOf(this.#network, "sturdy");
    } catch (error) {
      if (!(error instanceof WorkspaceFullError)) throw error;
      workspace.top = top;
      return false;
    }
    this.refresh(undefined, false);
    return true;
  }

  #isAtLastDigit(): boolean {
    const { workspace, cells, conductances } = this.#network;
    workspace.exact.range(this.field, cells);
    const digit = Number.EPSILON * Math.max(-workspace.f64[0], workspace.f64[1]);
    return this.#lastGain > 0 && this.#lastGain < digit * digit * cells * conductances.largestFace;
  }
}
