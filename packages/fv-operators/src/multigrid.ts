import type { MultigridKernels } from "@rb/kernels";
import type { Network } from "./network.js";

/** The values of assembly/multigrid/hierarchy.ts. */
const COARSENING = { pairs: 0, inspected: 1, aggregates: 2 };

/** Up to this spread of conductances, no pair of cells is weak enough to be worth looking for. */
const EVEN_CONTRAST = 16;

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

/** Whether no pair of cells can be weak, without looking. */
function isEven({ problem, conductances }: Network): boolean {
  if (problem.active || problem.fixed) return false;
  return problem.operator.geometry.axes.every(({ widest, narrowest }, axis) => {
    const { least, most } = conductances.kRanges[axis];
    return (most / least) * (widest / narrowest) ** 2 <= EVEN_CONTRAST;
  });
}

/** The cheapest hierarchy that suits the network, or the sturdiest: double precision, aggregated from the top. */
export function multigridOf(network: Network, kind: "cheap" | "sturdy"): Multigrid {
  return network.keep(kind, () => {
    const unit = network.conductances.largestFace;
    // About the condition number of K.
    const stiffness = Math.max(unit * network.reach.largest ** 2, 1) * Math.max(...network.problem.shape);
    const singleNoise = stiffness * 2 ** -47;
    const single = kind === "cheap" && singleNoise < MAX_SINGLE_NOISE;
    const coarsening = kind === "sturdy" ? "aggregates" : isEven(network) ? "pairs" : "inspected";
    const kernels = network.workspace.multigrid(single ? "single" : "double");
    const address = kernels.build(network.frame.lattice, network.ground(), unit, COARSENING[coarsening]) >>> 0;
    return { kernels, address, size: single ? 4 : 8, noise: single ? singleNoise : stiffness * 2 ** -105 };
  });
}
