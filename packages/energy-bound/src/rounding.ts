// The allowances for rounding. docs/mathematics.md derives each of them.
import type { Network, ResidualSizes } from "@rb/fv-operators/internal";

/** 16 roundings: more than lie between the user's numbers and any one term of a residual. */
export const TERM_ERROR = 2 ** -49;

/** Added to each root of a sum: more than underflow can have taken from it. */
export const UNDERFLOW = 1e-150;

/** The relative error of any sum over the network, and of the few operations that follow it. */
export function sumError({ cells, conductances }: Network): number {
  return (cells + conductances.links.count + 64) * Number.EPSILON;
}

/** An upper bound on the exact root of a computed sum of non-negative terms. */
export function rootAbove(sum: number, gamma: number): number {
  return Math.sqrt(sum) * (1 + gamma) + UNDERFLOW;
}

export function rootBelow(sum: number, gamma: number): number {
  return Math.max(Math.sqrt(Math.max(sum, 0)) * (1 - gamma) - UNDERFLOW, 0);
}

/**
 * Bounds ||computed residual - exact residual|| in the norm of K^-1. The error of each face's flow is itself a flow,
 * and costs its energy; the error of each cell's sum is priced by the cell's reach.
 */
export function residualError({ energy, exposure }: ResidualSizes, gamma: number): number {
  return TERM_ERROR * (rootAbove(energy, gamma) + exposure * (1 + 2 * gamma)) + UNDERFLOW;
}
