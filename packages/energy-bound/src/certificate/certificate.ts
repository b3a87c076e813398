// What every certificate gives: a proven radius around a field w that it has been offered, and does not trust.
import type { Vector } from "@rb/kernels";
import type { Bracket, Proposer } from "@rb/network";

/** How far u_h can be from w: in L2, and in any one node. */
export interface Radius {
  l2: number;
  max: number;
}

/** What a proposer has after one step. A step, or a stall, makes a new offer. */
export type Offer = Pick<Proposer, "field" | "steps" | "balance">;

export interface Certificate {
  /** w, and its residual. */
  field: Vector;
  residual: Vector;
  radius: Radius;
  /** The size of u_h - w in the certificate's own norm, to which the radius is proportional. */
  eta: number;
  /** The part of eta that is owed to rounding, which no further step can shrink. */
  rounding: number;
}

/** Certifies one refinement. It may spend a little on better constants as that goes on. */
export interface Certifier<Kind extends Certificate = Certificate> {
  /** False where the last field left it open whether the problem has just one solution. */
  readonly isProven?: boolean;
  /** A first guess at eta over the error that the proposer estimates. */
  readonly slack?: number | undefined;
  certify(offer: Offer): Kind;
  /** What this eta would give, going by the constants so far, for a field with about this peak. */
  radiusFor(eta: number, peak: number): Radius;
  /** Called after a step that was not enough. True if it may have found better constants. */
  afterStep(offer: Offer): boolean;
  /** Finds the best constants that it can. False if it has already. */
  sharpen(): boolean;
  /** The error's energy norm. */
  energy(certificate: Kind): Bracket;
}
