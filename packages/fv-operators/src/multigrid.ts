import type { MultigridKernels } from "@rb/kernels";
import type { Network } from "./network.js";

/** The values of assembly/multigrid/hierarchy.ts. */
const COARSENING = { pairs: 0, inspected: 1, aggregates: 2 };

/** Up to these ratios, of k and of widths, the extra steps that plain pairs take cost less than aggregates would. */
const EVEN = { contrast: 128, grading: 4 };

/** How many cells stand for a rough k. */
const SAMPLES = 256;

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

function isEven({ problem, conductances }: Network): boolean {
  if (problem.active || problem.fixed) return false;
  return problem.operator.geometry.axes.every(({ widest, narrowest }, axis) => {
    const { least, most } = conductances.kRanges[axis];
    return most <= EVEN.contrast * least && widest <= EVEN.grading * narrowest;
  });
}

/** The share of k's whole contrast that shows in the ratio of its two means: 1 for two phases, and tiny for a log-normal. */
function typicalShare({ problem, conductances, cells }: Network): number {
  const [k] = problem.k;
  if (typeof k === "number" || problem.active) return 1;
  let sum = 0;
  let inverseSum = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    // Steps of the golden ratio fall in line with no grid.
    const value = k.data[Math.floor(((sample * 0.6180339887) % 1) * cells)];
    sum += value;
    inverseSum += 1 / value;
  }
  const { least, most } = conductances.kRanges[0];
  return Math.min(Math.max((4 * sum * inverseSum * least) / (SAMPLES * SAMPLES * most), 1e-7), 1);
}

/** The cheapest hierarchy that suits the network, or the sturdiest: double precision, aggregated from the top. */
export function multigridOf(network: Network, kind: "cheap" | "sturdy"): Multigrid {
  return network.keep(kind, () => {
    const unit = network.conductances.largestFace;
    // About the condition number of K.
    const stiffness = Math.max(unit * network.reach.largest ** 2, 1) * Math.max(...network.problem.shape);
    let singleNoise = stiffness * 2 ** -47;
    if (singleNoise >= MAX_SINGLE_NOISE) singleNoise *= typicalShare(network);
    const single = kind === "cheap" && singleNoise < MAX_SINGLE_NOISE;
    const coarsening = kind === "sturdy" ? "aggregates" : isEven(network) ? "pairs" : "inspected";
    const kernels = network.workspace.multigrid(single ? "single" : "double");
    const address = kernels.build(network.frame.lattice, network.ground(), unit, COARSENING[coarsening]) >>> 0;
    return { kernels, address, size: single ? 4 : 8, noise: single ? singleNoise : stiffness * 2 ** -105 };
  });
}
