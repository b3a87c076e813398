import type { Network, Reach, Refinement } from "@rb/fv-operators/internal";
import { type Certificate, certify } from "./certificate.js";
import { Sharpening } from "./sharpening.js";

/** The first guess at eta over the error that the refinement estimates. */
const EXPECTED_SLACK = 1.5;
const MAX_SLACK = 1000;

export interface Aim {
  maxSteps: number;
  /** Whether anything but the energy is at stake, so that better constants could save steps. */
  needsReach?: boolean;
  /** Whether this eta would do, going by what is known so far. A certificate costs about two steps. */
  wouldDo(eta: number, reach: Reach): boolean;
  accepts(certificate: Certificate, reach: Reach): boolean;
}

/** Refines until a certificate is accepted, the steps run out, or rounding is all that is left. */
export function tighten(network: Network, refinement: Refinement, aim: Aim): Certificate {
  const constants = new Sharpening(network);
  let slack = EXPECTED_SLACK;
  let previous = Number.POSITIVE_INFINITY;
  const canStep = (): boolean => refinement.steps < aim.maxSteps && !refinement.exhausted;
  for (;;) {
    while (canStep()) {
      refinement.step();
      const expected = slack * Math.sqrt(refinement.remaining);
      if (expected >= previous / 2) continue;
      if (aim.wouldDo(expected, constants.reach)) break;
      if (!aim.needsReach) continue;
      constants.afterStep(refinement.field, refinement.steps);
      if (aim.wouldDo(expected, constants.reach)) break;
    }
    let certificate = certify(network, refinement, constants.reach);
    if (aim.accepts(certificate, constants.reach)) return certificate;

    const isStuck = certificate.eta >= 0.9 * previous;
    if ((isStuck || isMostlyRounding(certificate) || !canStep()) && constants.followPaths()) {
      certificate = certify(network, refinement, constants.reach);
      if (aim.accepts(certificate, constants.reach)) return certificate;
    }
    if (isStuck) refinement.stall();
    if (!canStep() || isMostlyRounding(certificate)) return certificate;
    slack = Math.min(Math.max(slack, (1.1 * certificate.eta) / Math.sqrt(refinement.remaining)), MAX_SLACK);
    previous = certificate.eta;
  }
}

function isMostlyRounding({ rounding, eta }: Certificate): boolean {
  return rounding > eta / 2;
}
