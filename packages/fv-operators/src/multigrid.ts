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
  /** No conductance is larger. */
  unit: number;
}

function describe({ problem, conductances, reach }: Network): { unit: number; contrast: number; stiffness: number } {
  const { axes } = problem.operator.geometry;
  const largestVolume = axes.reduce((product, axis) => product * axis.widest, 1);
  let unit = 0;
  let contrast = 1;
  let longest = 1;
  for (let axis = 0; axis < axes.length; axis++) {
    const { least, most } = conductances.kRanges[axis];
    const { size, narrowest, widest } = axes[axis];
    unit = Math.max(unit, (most * largestVolume) / (widest * narrowest));
    contrast = Math.max(contrast, (most / least) * (widest / narrowest) ** 2);
    longest = Math.max(longest, size);
  }
  return { unit, contrast, stiffness: Math.max(unit * reach.largest ** 2, 1) * longest };
}

/** The cheapest hierarchy that suits the network, or the sturdiest: double precision, aggregated from the top. */
export function multigridOf(network: Network, kind: "cheap" | "sturdy"): Multigrid {
  return network.keep(kind, () => {
    const { unit, contrast, stiffness } = describe(network);
    const singleNoise = stiffness * 2 ** -47;
    const single = kind === "cheap" && singleNoise < MAX_SINGLE_NOISE;
    const even = contrast <= EVEN_CONTRAST && !network.problem.active && !network.problem.fixed;
    const coarsening = kind === "sturdy" ? "aggregates" : even ? "pairs" : "inspected";
    const kernels = network.workspace.multigrid(single ? "single" : "double");
    const address = kernels.build(network.conductances.lattice, network.ground(), unit, COARSENING[coarsening]) >>> 0;
    return { kernels, address, unit, size: single ? 4 : 8, noise: single ? singleNoise : stiffness * 2 ** -105 };
  });
}
