import { Calibration, loadCalibration } from "@rb/conformal";
import { within } from "./bad-input.js";
import type { NamedCalibration } from "./engine/calibration/context.js";
import { modelFiles } from "./model/files.js";
import type { CheckOptions } from "./options.js";
import type { Declaration } from "./problem/declaration.js";
import { sha256 } from "./provenance.js";
import { readJson } from "./text-file.js";

export function readCalibration(given: NonNullable<CheckOptions["calibration"]>): NamedCalibration {
  const name = typeof given === "string" ? given : "The option calibration";
  if (given instanceof Calibration) return { name, map: given };
  const stored = typeof given === "string" ? readJson(given, "calibration") : JSON.parse(JSON.stringify(given));
  return { name, map: within(name, () => loadCalibration(stored)) };
}

/** What ties a calibration to the model that makes the predictions. */
export async function modelHash({ model }: Declaration): Promise<string | undefined> {
  return model && (await Promise.all(modelFiles(model.path).map((file) => sha256(file)))).join("+");
}
