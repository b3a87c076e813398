import type { Calibration } from "@rb/conformal";
import type { CoverageInput } from "@rb/trust-check";

export interface Comparable {
  /** The queries have guaranteed brackets of their errors against the discrete solution. */
  brackets: boolean;
  /** The queries' errors against labels of the kind that the calibration was made with. */
  errors?: number[];
}

/** Chooses what the calibrated bounds are held against: never an error relative to another solution than theirs. */
export function coverageInput(map: Calibration, bounds: number[], { brackets, errors }: Comparable): CoverageInput {
  const coverage: CoverageInput = {
    target: map.target,
    needed: map.neededCovered(bounds.length),
    calibrationSize: map.size,
    delta: map.delta,
    labelled: errors && errors.filter((error, i) => error <= bounds[i]).length / bounds.length,
  };
  if (brackets && map.labelsAgree) return { ...coverage, against: "relativeL2", labelDistance: map.labelDistance };
  if (errors) return { ...coverage, against: "labelError" };
  const note = brackets
    ? "The calibration's labels do not solve the declared problem, so the guaranteed brackets cannot test it."
    : "Residuals alone cannot test a calibration: give --errors as well.";
  return { ...coverage, note };
}
