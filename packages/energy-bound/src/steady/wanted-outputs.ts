import type { Bracket, Equation, Field, Output } from "@rb/network";
import { encloseByAdjoint } from "../certificate/adjoint.js";
import { encloseByRadius } from "../certificate/by-radius.js";
import type { Certificate } from "../certificate/certificate.js";
import type { FlowCertificate } from "../certificate/flow.js";
import { isOutputMet, type OutputBracket, type OutputLimits } from "../certificate/output-goal.js";

interface Wanted {
  name: string;
  output: Output;
  predicted: number;
  isMet(found: Bracket): boolean;
}

/** One query's outputs. Where a flow certifies a linear equation, an adjoint narrows each; elsewhere only a better w does. */
export class WantedOutputs {
  readonly #wanted: Wanted[];
  readonly #hasAdjoints: boolean;

  /** The prediction must be in the equation's `start`. */
  constructor(
    private readonly equation: Equation,
    u: Field,
    outputs: [name: string, output: Output][],
    tolerance: number,
    limits: Record<string, OutputLimits> = {},
  ) {
    this.#hasAdjoints = equation.coercivity > 0 && equation.asymmetry < Infinity;
    this.#wanted = outputs.map(([name, output]) => {
      const predicted = output.predicted(u, equation.start);
      const own = Object.hasOwn(limits, name) ? limits[name] : undefined;
      return {
        name,
        output,
        predicted,
        isMet: ({ lower, upper }) => isOutputMet({ lower, upper, predicted }, tolerance, own),
      };
    });
  }

  needBetterField({ field, radius }: Certificate): boolean {
    if (this.#hasAdjoints) return false;
    return this.#wanted.some(({ output, isMet }) => {
      const found = encloseByRadius(this.equation, field, radius, output);
      return !found.isExact && !isMet(found);
    });
  }

  enclose(certificate: Certificate, maxSteps: number): Record<string, OutputBracket> {
    const brackets: Record<string, OutputBracket> = {};
    for (const { name, output, predicted, isMet } of this.#wanted) {
      if (output.isZero?.()) {
        brackets[name] = { lower: 0, upper: 0, predicted: 0 };
        continue;
      }
      const { lower, upper } = this.#hasAdjoints
        ? encloseByAdjoint(this.equation, certificate as FlowCertificate, output, maxSteps, isMet)
        : encloseByRadius(this.equation, certificate.field, certificate.radius, output);
      brackets[name] = { lower, upper, predicted };
    }
    return brackets;
  }
}
