import { type Calibration, type Context, loadCalibration } from "@rb/conformal";
import { within } from "./bad-input.js";
import { modelFiles } from "./model.js";
import { gridOf, schemeOf } from "./problem/description.js";
import type { QuerySet } from "./problem/query-set.js";
import { sha256 } from "./provenance.js";
import { readJson } from "./text-file.js";

export interface CalibrationFile {
  path: string;
  map: Calibration;
}

/** What a calibration on the user's own residuals was made for. */
export const OWN_RESIDUALS: Context = { residual: "user" };

export function readCalibration(path: string): CalibrationFile {
  const stored = readJson(path, "calibration");
  return { path, map: within(path, () => loadCalibration(stored)) };
}

/** All that a calibration is tied to, but for the residual measure, which the first query reveals. */
export async function contextOf({ declaration: { keys }, plan }: QuerySet): Promise<Context> {
  const hashes = plan.model && (await Promise.all(modelFiles(plan.model.path).map((file) => sha256(file))));
  return { grid: { shape: plan.shape, ...gridOf(keys) }, scheme: schemeOf(keys), model: hashes?.join("+") };
}

export function refuseOtherContext({ path, map }: CalibrationFile, context: Context): void {
  within(path, () => map.assertContext(context));
}

export function calibratedBound(map: Calibration, residual: number) {
  return { bound: map.bound(residual), residual, outOfRange: !map.inRange(residual) };
}
