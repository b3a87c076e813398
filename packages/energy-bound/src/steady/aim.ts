// When the refinement of a prediction may stop.
import type { Vector } from "@rb/kernels";
import type { Equation, Known, Proposer, Survey } from "@rb/network";
import type { Certificate, Certifier, Offer } from "../certificate/certificate.js";
import type { Goal } from "../certificate/goal.js";
import { allBrackets, type Brackets, energyBracket } from "../certificate/measures.js";
import type { Aim } from "../certificate/tighten.js";
import type { WantedOutputs } from "./wanted-outputs.js";

/** Stands in for a forecast in which only the energy matters. */
const BLANK: Survey = { change: 0, square: 0, sum: 0, largestChange: 0, peak: 0, peakError: 0 };

export class GoalAim implements Aim<Certificate> {
  readonly needsRadius: boolean;
  /** Those of the last certificate. */
  brackets!: Brackets;
  #survey: Survey | undefined;
  #surveyed: Offer | undefined;

  constructor(
    private readonly equation: Equation,
    private readonly known: Known,
    private readonly certifier: Certifier,
    private readonly proposer: Proposer,
    private readonly goal: Goal,
    private readonly outputs: WantedOutputs | undefined,
    readonly maxSteps: number,
  ) {
    this.needsRadius = !goal.isEnergyOnly;
  }

  wouldDo(eta: number, offer: Offer): boolean {
    const { equation, proposer, known } = this;
    if (equation.hasEnergy && this.goal.isOutOfReach(eta / Math.sqrt(proposer.gained))) return false;
    // Newton's first steps may be far from the end, so only a linear equation's survey lasts.
    const lasting = equation.isLinear ? this.#survey : undefined;
    const survey = this.needsRadius ? (lasting ?? this.#surveyOf(equation.admit(offer.field), offer)) : BLANK;
    const gamma = equation.sumError;
    const radius = this.certifier.radiusFor(eta, survey.peak);
    return this.goal.isMet(
      allBrackets({ known, survey, radius, gamma }, energyBracket(proposer.gained, 0, eta, 0, gamma)),
    );
  }

  accepts(certificate: Certificate, offer: Offer): boolean {
    const { equation, known } = this;
    const survey = this.#surveyOf(certificate.field, offer);
    const energy = equation.hasEnergy ? this.certifier.energy(certificate) : undefined;
    this.brackets = allBrackets({ known, survey, radius: certificate.radius, gamma: equation.sumError }, energy);
    return this.goal.isMet(this.brackets) && !this.outputs?.needBetterField(certificate);
  }

  /** `field` is the offer's, once admitted. */
  #surveyOf(field: Vector, offer: Offer): Survey {
    if (!this.#survey || offer !== this.#surveyed) this.#survey = this.equation.survey(field);
    this.#surveyed = offer;
    return this.#survey;
  }
}
