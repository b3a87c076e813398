// ||u_h - w||_K <= eta, for whatever field w a refinement has reached (Thomson's principle; Prager and Synge 1947).
import type { Flow, Network, Reach, Refinement } from "@rb/fv-operators/internal";
import { residualError, rootAbove, sumError, TERM_ERROR, UNDERFLOW } from "./rounding.js";

export interface Certificate {
  eta: number;
  /** A flow that nearly carries w's residual to ground. */
  flow: Flow;
  /** Bounds, in the norm of K^-1, on what the exact residual has that the flow does not carry... */
  unbalanced: number;
  /** ...and on the part of that which is the computed residual's rounding. */
  rounding: number;
  /** An upper bound on the root of w's own energy. */
  size: number;
}

export function certify(network: Network, refinement: Refinement, reach: Reach): Certificate {
  const { workspace, conductances, problem } = network;
  const gamma = sumError(network);
  const sizes = refinement.refresh(reach);
  const flow = refinement.balance();
  const { drops, size, scale } = flow;
  workspace.exact.weighFlow(
    conductances.lattice,
    network.ground(),
    refinement.residual,
    reach.cells,
    drops,
    size,
    scale,
  );
  const { f64 } = workspace;
  const [cost, leftByReach, leftSquared, exposure] = [f64[0], f64[1], f64[2], f64[3]];

  const { smallestVolume } = problem.operator.geometry;
  const leftBySpan = (rootAbove(leftSquared, gamma) * reach.span) / Math.sqrt(smallestVolume);
  const rounding = residualError(sizes, gamma);
  const unbalanced =
    (Math.min(leftByReach, leftBySpan) + TERM_ERROR * exposure) * (1 + 2 * gamma) + rounding + UNDERFLOW;
  const eta = (rootAbove(cost, gamma) + unbalanced) * (1 + gamma);
  return {
    eta: Number.isNaN(eta) ? Number.POSITIVE_INFINITY : eta,
    flow,
    unbalanced,
    rounding,
    size: rootAbove(sizes.energy, gamma),
  };
}
