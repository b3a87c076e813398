import type { Network, Reach, Refinement } from "@rb/fv-operators/internal";
import { type Certificate, certify } from "./certificate.js";

/** The first guess at eta over the error that the refinement estimates. */
const EXPECTED_SLACK = 1.5;

export interface Aim {
  maxSteps: number;
  /** Whether this eta would do, going by what is known so far. A certificate costs about two steps. */
  wouldDo(eta: number, reach: Reach): boolean;
  accepts(certificate: Certificate, reach: Reach): boolean;
}

/** Refines until a certificate is accepted, the steps run out, or rounding is all that is left. */
export function tighten(network: Network, refinement: Refinement, aim: Aim): Certificate {
  let { reach } = network;
  let slack = EXPECTED_SLACK;
  let previous = Number.POSITIVE_INFINITY;
  const canStep = (): boolean => refinement.steps < aim.maxSteps && !refinement.exhausted;
  for (;;) {
    while (canStep()) {
      refinement.step();
      const expected = slack * Math.sqrt(refinement.remaining);
      if (expected < previous / 2 && aim.wouldDo(expected, reach)) break;
    }
    let certificate = certify(network, refinement, reach);
    if (aim.accepts(certificate, reach)) return certificate;

    const isStuck = certificate.eta > 0.9 * previous || certificate.rounding > certificate.eta / 2;
    if (reach === network.reach && (isStuck || !canStep())) {
      reach = sharperReach(network);
      certificate = certify(network, refinement, reach);
      if (aim.accepts(certificate, reach)) return certificate;
    }
    if (!canStep() || certificate.rounding > certificate.eta / 2) return certificate;
    if (certificate.eta > 0.9 * previous) refinement.stall();
    if (refinement.exhausted) return certificate;
    slack = Math.max(slack, (1.1 * certificate.eta) / Math.sqrt(refinement.remaining));
    previous = certificate.eta;
  }
}

/** Paths price each cell's rounding by its own distance from ground, which matters where a few cells are far. */
function sharperReach(network: Network): Reach {
  const { largest, span } = network.reach;
  const paths = network.paths();
  return { cells: paths.cells, largest: Math.min(paths.largest, largest), span: Math.min(paths.span, span) };
}
