import { calibrate } from "@rb/conformal";
import { encloseError, energyErrorBound } from "@rb/energy-bound";
import { darcyProblem, errorAgainst, gaussianRandomField, solve, thresholdField } from "@rb/fv-operators";
import { createCard, errorBoundCheck, validateCard } from "@rb/trust-check";

/** From random fields to a card, through every package of mathematics. Prediction i is (i + 1) / 10 percent too large. */
export function judgePredictions() {
  const queries = Array.from({ length: 20 }, (_, seed) => {
    const problem = darcyProblem(thresholdField(gaussianRandomField([29, 32], { seed })));
    const truth = solve(problem);
    const prediction = { shape: truth.shape, data: truth.data.map((value) => value * (1 + (seed + 1) / 1000)) };
    return {
      error: errorAgainst(problem, prediction, truth).relativeL2,
      residual: energyErrorBound(problem, prediction).relative,
      bracket: encloseError(problem, prediction).relativeL2,
    };
  });
  const [errors, residuals, bounds] = ["error", "residual", "bracket"].map((key) => queries.map((query) => query[key]));
  const decide = (limit) =>
    validateCard(createCard({ checks: [errorBoundCheck({ bounds, basis: "guaranteed", limit })] })).decision;
  return {
    bounds,
    coverage: calibrate(residuals, errors, { alpha: 0.1 }).evaluate(residuals, errors).coverage,
    decisions: [decide(0.05), decide(0.01)],
  };
}
