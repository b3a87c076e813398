import type { Proposer } from "@rb/network";
import type { Certificate, Certifier, Offer } from "./certificate.js";

export const DEFAULT_MAX_STEPS = 200;

/** The first guess at eta over the error that the proposer estimates. */
const EXPECTED_SLACK = 1.5;
const MAX_SLACK = 1000;

export interface Aim<Kind> {
  maxSteps: number;
  /** Whether anything but eta is at stake, so that better constants could save steps. */
  needsRadius?: boolean;
  /** Whether this eta would do, going by what is known so far. A certificate costs about two steps. */
  wouldDo(eta: number, offer: Offer): boolean;
  accepts(certificate: Kind, offer: Offer): boolean;
}

/** Refines until a certificate is accepted, the steps run out, or rounding is all that is left. */
export function tighten<Kind extends Certificate>(
  certifier: Certifier<Kind>,
  proposer: Proposer,
  aim: Aim<Kind>,
): Kind {
  let slack = certifier.slack ?? EXPECTED_SLACK;
  let previous = Number.POSITIVE_INFINITY;
  const canStep = (): boolean => proposer.steps < aim.maxSteps && !proposer.exhausted;
  const balance: Offer["balance"] = (s) => proposer.balance(s, !canStep());
  const newOffer = (): Offer => ({ field: proposer.field, steps: proposer.steps, balance });
  let offer = newOffer();
  for (;;) {
    while (canStep()) {
      proposer.step();
      offer = newOffer();
      const expected = slack * Math.sqrt(proposer.remaining);
      if (expected >= previous / 2) continue;
      if (aim.wouldDo(expected, offer)) break;
      if (aim.needsRadius && certifier.afterStep(offer) && aim.wouldDo(expected, offer)) break;
    }
    let certificate = certifier.certify(offer);
    if (aim.accepts(certificate, offer)) return certificate;

    const isStuck = previous < Infinity && certificate.eta >= 0.9 * previous;
    if ((isStuck || isMostlyRounding(certificate) || !canStep()) && certifier.sharpen()) {
      certificate = certifier.certify(offer);
      if (aim.accepts(certificate, offer)) return certificate;
    }
    if (isMostlyRounding(certificate) || !canStep()) return certificate;
    // A proposer that stalls may write over the residual, so even its last field is certified once more.
    if (isStuck) proposer.stall();
    offer = newOffer();
    if (certificate.eta === Infinity) continue;
    slack = Math.min(Math.max(slack, (1.1 * certificate.eta) / Math.sqrt(proposer.remaining)), MAX_SLACK);
    previous = certificate.eta;
  }
}

function isMostlyRounding({ rounding, eta }: Certificate): boolean {
  return rounding > eta / 2;
}
