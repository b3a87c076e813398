// ||u_h - w||_K <= eta, for whatever field w a refinement has reached (Thomson's principle; Prager and Synge 1947).
import type { Network, Reach, Refinement } from "@rb/fv-operators/internal";
import { residualError, rootAbove, sumError, TERM_ERROR } from "./rounding.js";

export interface Certificate {
  eta: number;
  /** The part of eta that bounds the computed residual's rounding, in the norm of K^-1. */
  rounding: number;
  /** An upper bound on the root of w's own energy. */
  size: number;
}

export function certify(network: Network, refinement: Refinement, reach: Reach): Certificate {
  const { workspace, conductances, cells } = network;
  const { smallestVolume, axes } = network.problem.operator.geometry;
  const gamma = sumError(network);
  const sizes = refinement.refresh(reach);
  const { drops, size, scale } = refinement.balance();
  workspace.exact.weighFlow(network.frame.lattice, network.ground(), refinement.residual, drops, size, scale);
  const cost = rootAbove(workspace.f64[0], gamma) * scale;
  const left = rootAbove(workspace.f64[1], gamma);

  // ||x||_{K^-1} <= price ||x||_2, by either constant.
  const price = Math.min(reach.span / Math.sqrt(smallestVolume), reach.largest * Math.sqrt(cells));
  // Summing a cell's flows rounds by a few times their sizes, and the cost bounds those.
  const leftRounding = 2 * TERM_ERROR * cost * Math.sqrt(axes.length * conductances.largestFace);
  const rounding = residualError(sizes, gamma);
  const unbalanced = (left + leftRounding) * price * (1 + 2 * gamma) + rounding;
  const eta = (cost + unbalanced) * (1 + gamma);
  return {
    eta: Number.isNaN(eta) ? Number.POSITIVE_INFINITY : eta,
    rounding,
    size: rootAbove(sizes.energy, gamma),
  };
}
