import { type CalibrationRecord, loadCalibration } from "@rb/conformal";
import {
  encloseContinuumError,
  encloseError,
  energyErrorBound,
  hasClassicalBound,
  MEASURES,
  type Measure,
  residualScore,
} from "@rb/energy-bound";
import { type Field, heldRange, type Problem } from "@rb/fv-operators";
import { measureSample, type QueryInput } from "@rb/trust-check";
import { calibratedBound, refuseOtherContext } from "../calibration-file.js";
import { builtInPlugins } from "../check/built-in.js";
import { type Demands, refuseUnnamedLimit } from "../limits.js";
import { loadPlugins, type Sample as PluginSample, type PluginSource } from "../plugins.js";

/** One query, before it has brackets. */
export type Sample = Omit<PluginSample, "brackets">;

export interface BoundsTask {
  kind: "bounds";
  demands: Demands;
  tolerance: number;
  maxSteps?: number;
  flows: boolean;
  /** Reports then lead with the pointwise error, so every query needs one, even one whose own offset is 0. */
  mayHaveOffset: boolean;
  labelled: boolean;
  corrected: boolean;
  errorMap: boolean;
  continuum?: number;
  calibration?: { path: string; record: CalibrationRecord };
  plugins: PluginSource[];
}

export interface Bounds {
  query: QueryInput;
  /** The largest magnitude among the wall, ambient and fixed values. */
  offset: number;
  corrected?: Field;
  errorMap?: Field;
}

export async function prepareBounds(task: BoundsTask): Promise<(sample: Sample) => Bounds> {
  const { demands, tolerance, maxSteps, flows } = task;
  const measure = demands.measure as Measure;
  const limits = Object.fromEntries(
    Object.entries(demands.limits).filter(([name]) => [...MEASURES, "peak"].includes(name)),
  );
  const pointwise = measure === "max" || "max" in limits || "peak" in limits || task.mayHaveOffset;
  const builtIn = builtInPlugins(task.labelled);
  const plugins = await loadPlugins(task.plugins);
  const calibration = task.calibration && { ...task.calibration, map: loadCalibration(task.calibration.record) };
  let residualName: string | undefined;

  function calibratedFor({ problem, prediction }: Sample, classical?: { relative: number }) {
    if (!calibration) return undefined;
    // The score is the classical relative bound where there is one; only its name is then still unknown.
    if (classical && residualName === "classical-relative") return calibratedBound(calibration.map, classical.relative);
    const { name, value } = residualScore(problem, prediction);
    if (name !== residualName) refuseOtherContext(calibration, { residual: name });
    residualName = name;
    return calibratedBound(calibration.map, value);
  }

  return (sample) => {
    const { index, problem, prediction, truth } = sample;
    const offset = offsetOf(problem);
    refuseUnnamedLimit(demands, offset);
    const classical = hasClassicalBound(problem) ? energyErrorBound(problem, prediction) : undefined;
    const calibrated = calibratedFor(sample, classical);

    // Refining past the calibrated bound proves that it has covered this query, or missed it.
    const deciding = calibrated && calibration?.map.limits(calibrated.residual);
    const enclosure = encloseError(problem, prediction, {
      measure,
      tolerance,
      maxSteps,
      flows,
      limits: deciding?.length ? { ...limits, "relative-l2": deciding.concat(limits["relative-l2"] ?? []) } : limits,
      peak: pointwise,
      correction: task.corrected || task.errorMap,
    });

    const { energy, l2, relativeL2, mean, max, peak, converged, steps } = enclosure;
    const query: QueryInput = {
      index,
      classical,
      energy,
      l2,
      relativeL2,
      mean,
      max: pointwise ? max : undefined,
      peak: pointwise ? peak : undefined,
      converged,
      steps,
      calibrated,
      flows: enclosure.flows,
      continuum: task.continuum ? continuumOf(sample, task.continuum) : undefined,
    };

    const corrected = task.corrected ? enclosure.corrected : undefined;
    const errorMap = task.errorMap ? enclosure.errorMap : undefined;
    if (corrected) {
      query.correctedEnergy = { lower: 0, upper: corrected.energy };
      query.correctedL2 = { lower: 0, upper: corrected.l2 };
      query.correctedMax = { lower: 0, upper: corrected.max };
    }
    if (errorMap) query.errorMapRadius = { lower: 0, upper: errorMap.radius };

    const brackets = { energy, l2, relativeL2, mean, max, peak };
    // What our own checks throw, such as a NaN label, ends the run. A failure of the user's is a failed check.
    for (const plugin of builtIn)
      Object.assign(query, plugin.measure?.({ index, problem, prediction, truth, brackets }));
    for (const plugin of plugins) measureSample(plugin, { ...sample, brackets: structuredClone(brackets) }, query);
    return { query, offset, corrected: corrected?.field, errorMap: errorMap?.estimate };
  };
}

function offsetOf(problem: Problem): number {
  const { min = 0, max = 0 } = heldRange(problem) ?? {};
  return Math.max(Math.abs(min), Math.abs(max));
}

function continuumOf({ problem, prediction }: Sample, refinement: number): QueryInput["continuum"] {
  const result = encloseContinuumError(problem, prediction, { refinement });
  if (result.status === "unavailable") return { unavailable: result.reason };
  return {
    energy: result.energy,
    l2: result.l2,
    mean: result.mean,
    model: result.modelEnergy,
    grid: result.gridEnergy,
  };
}
