import type { Card } from "@rb/trust-check";
import { BadInputError } from "../bad-input.js";
import { calibratedBound, OWN_RESIDUALS, refuseOtherContext } from "../calibration-file.js";
import { readDemands } from "../limits.js";
import { Outputs } from "../outputs.js";
import { ownInputs, readOwnNumbers } from "../own-numbers.js";
import { InputFiles } from "../provenance.js";
import { writeReports } from "../reports.js";
import { coverageInput } from "./coverage.js";
import { judge, limitNames, type Run, refuseTooMany } from "./judge.js";

/** Checks the user's own residuals against a calibration: a statistical claim alone. */
export async function checkResiduals({ options, calibration, plugins, inputs: others }: Run): Promise<Card> {
  if (!calibration) throw new BadInputError("--residuals needs --calibration FILE, which rb-validate calibrate makes.");
  refuseOtherContext(calibration, OWN_RESIDUALS);
  if ((options.measure ?? "relative-l2") !== "relative-l2") {
    throw new BadInputError("With --residuals, limits are in the unit of your own errors: leave out --measure.");
  }
  const demands = readDemands(options, ["error", "relative-l2", ...limitNames(plugins)]);
  const files = [...ownInputs(options), ...others];
  const paths = files.map(({ path }) => path);

  return Outputs.write(options, paths, async (outputs) => {
    const inputs = new InputFiles(files);
    const { start, residuals, errors, given } = await readOwnNumbers(options);
    refuseTooMany([0, residuals.length]);
    const queries = Array.from(residuals, (residual, row) => ({
      index: start + row,
      calibrated: calibratedBound(calibration.map, residual),
      labelError: errors?.[row],
    }));
    const bounds = queries.map(({ calibrated }) => calibrated.bound);
    const coverage = coverageInput(calibration.map, bounds, { brackets: false, errors: errors && [...errors] });
    const card = await judge({ queries, coverage, problem: { given }, ...demands }, plugins, options, inputs);
    await writeReports(card, outputs);
    return card;
  });
}
