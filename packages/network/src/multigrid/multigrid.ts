import type { MultigridKernels, Vector } from "@rb/kernels";
import type { Memory, Slot } from "../memory.js";
import type { Edges } from "../network/edges.js";

/** The values of assembly/multigrid/lattice-levels.ts. */
const COARSENING = { pairs: 0, inspected: 1, aggregates: 2 };

/** Single precision must keep a step's rounding under this share of its energy. */
const MAX_SINGLE_NOISE = 1e-2;

/** A hierarchy and its conjugate-gradient state, in the workspace. */
export interface Multigrid {
  kernels: MultigridKernels;
  address: number;
  /** Of one number, in bytes. */
  size: 4 | 8;
  /** The share of a step's squared energy that rounding may put into the recurrence's residual. */
  noise: number;
}

/** The matrix that a multigrid is built on. */
export interface Grounded {
  edges: Edges;
  ground: Vector;
  /** About the largest resistance from a node to ground. */
  resistance: number;
}

/** The hierarchies of one matrix, each built when it is first wanted. */
export class Multigrids {
  readonly #slots: Record<"cheap" | "sturdy", Slot<Multigrid>> = { cheap: {}, sturdy: {} };

  constructor(
    readonly memory: Memory,
    readonly matrix: Grounded,
  ) {}

  /** Roughly how much stronger the strongest edge is than those that lead to ground. */
  get contrast(): number {
    const { edges, resistance } = this.matrix;
    return (edges.largest * resistance) / edges.profile.diameter;
  }

  /** The cheapest hierarchy that suits the matrix, or the sturdiest: double precision, aggregated from the top. */
  get(kind: "cheap" | "sturdy"): Multigrid {
    return this.memory.keep(this.#slots[kind], () => {
      const { edges, ground, resistance } = this.matrix;
      const { diameter, isEven, typicalShare } = edges.profile;
      const unit = edges.largest || 1 / resistance;
      // About the condition number.
      const stiffness = Math.max(unit * resistance, 1) * diameter;
      let singleNoise = stiffness * 2 ** -47;
      if (singleNoise >= MAX_SINGLE_NOISE) singleNoise *= typicalShare();
      const single = kind === "cheap" && singleNoise < MAX_SINGLE_NOISE;
      const coarsening = kind === "sturdy" ? "aggregates" : isEven ? "pairs" : "inspected";
      const kernels = this.memory.workspace.multigrid(single ? "single" : "double");
      const address = edges.buildMultigrid(kernels, ground, unit, COARSENING[coarsening]) >>> 0;
      const noise = single ? singleNoise : stiffness * 2 ** -105;
      return { kernels, address, size: single ? 4 : 8, noise };
    });
  }
}
