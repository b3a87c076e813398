import {
  type ClassicalBound,
  type EncloseOptions,
  type Enclosure,
  encloseContinuumError,
  encloseError,
  energyErrorBound,
  hasClassicalBound,
  hasEnergy,
  residualScore,
} from "@rb/energy-bound";
import type { Field, Problem } from "@rb/network";
import { measureSample, type QueryInput } from "@rb/trust-check";
import { calibrator } from "../calibration/context.js";
import { fieldOf } from "../queries/fields.js";
import type { Query } from "../queries/queries.js";
import type { Outcome, Setting } from "../tasks/bounds.js";
import { goalOf } from "../tasks/goal.js";
import { failureOf, peakPosition, type Survey, surveyOf } from "../tasks/survey.js";
import { physicsOf } from "../verdict/built-in.js";
import { flatWouldPass, offsetOf, refuseOffset } from "../verdict/flattery.js";
import { compareWithLabel } from "./labels.js";

/** Storing a held value as float32 moves it by less than this share. */
const STORAGE_ERROR = 2 ** -23;

export function bounder({ task, plan, domain, plugins }: Setting): (query: Query) => Outcome {
  const { demands, tolerance, maxSteps, pointwise } = task;
  const flows = task.flows && task.part !== "essentials";
  const goal = goalOf(plan, demands.measure, demands.limits);
  const { limits } = goal;
  const correction = task.corrected || task.errorMap;
  const options: EncloseOptions = { ...goal, tolerance, maxSteps, flows, peak: pointwise, correction };
  const calibration = task.calibration && calibrator(task.calibration);
  const wantsPhysics = task.part === "all" || "flow-balance" in demands.limits || "maximum-principle" in demands.limits;

  return (query) => {
    const { index, truth } = query;
    const [problem, prediction] = [query.problem(), query.prediction as Field];
    const offset = task.mayHaveOffset ? offsetOf(problem) : 0;
    if (demands.unnamedLimit) refuseOffset(offset);
    const volumes = query.volumes(problem);
    const survey = surveyOf(prediction, volumes);
    const failed = failureOf(plan, problem, prediction, survey);
    if (failed) {
      const unknown = correction ? fieldOf(Number.NaN, plan.shape) : undefined;
      return { query: { index, failed }, offset, corrected: unknown, errorMap: unknown };
    }

    const classical = (task.part !== "essentials" || calibration) && classicalOf(problem, prediction);
    if (task.part === "asides" && !flows)
      return { query: { index, classical, ...physicsOf(problem, prediction, survey) }, offset };
    // The score is the classical relative bound where there is one.
    const calibrated = calibration?.bound(
      classical ? { name: "classical-relative", value: classical.relative } : residualScore(problem, prediction),
    );
    options.outputs = query.outputs;
    options.limits = calibrated ? calibration?.deciding(calibrated.residual, limits) : limits;
    const enclosure = encloseError(problem, prediction, options);
    if (task.part === "asides") {
      return { query: { index, classical, flows: enclosure.flows, ...physicsOf(problem, prediction, survey) }, offset };
    }
    const flat =
      demands.unnamedLimit && flatWouldPass(limits["relative-l2"], problem, plan.shape, survey, enclosure.l2);

    const { energy, l2, relativeL2, mean, converged, steps } = enclosure;
    const physics = wantsPhysics ? physicsOf(problem, prediction, survey) : undefined;
    const judged: QueryInput = {
      index,
      classical,
      energy,
      l2,
      relativeL2,
      mean: { lower: mean.lower, upper: mean.upper, predicted: survey.mean },
      converged,
      steps,
      calibrated,
      flows: enclosure.flows,
      outputs: enclosure.outputs,
      flowBalance: physics?.flowBalance,
      maximumPrinciple: physics?.maximumPrinciple,
    };
    if (pointwise) {
      Object.assign(judged, extremesOf(enclosure, survey));
      judged.peakAt = domain.locate(problem, query.spec, peakPosition(prediction, volumes, survey));
    }
    if ("energy" in limits) judged.heldError = heldErrorOf(query, problem, enclosure, survey);
    if (task.continuum) judged.continuum = continuumOf(problem, prediction, task.continuum);
    const fields = correction ? fieldsOf(problem, enclosure, task, judged) : undefined;

    // What our own checks throw, such as a NaN label, ends the run. A failure of the user's is a failed check.
    if (truth) compareWithLabel(query, problem, demands.limits, judged);
    for (const plugin of plugins) {
      const brackets = structuredClone({ energy, l2, relativeL2, mean, max: enclosure.max, peak: enclosure.peak });
      measureSample(plugin, { index, problem, prediction, truth, brackets }, judged);
    }
    return { query: judged, spare: task.spare ? extremesOf(enclosure, survey) : undefined, offset, flat, ...fields };
  };
}

function extremesOf({ max, peak }: Enclosure, survey: Survey): QueryInput {
  return { max, peak: { lower: peak.lower, upper: peak.upper, predicted: survey.peak } };
}

function classicalOf(problem: Problem, prediction: Field): ClassicalBound | undefined {
  return hasClassicalBound(problem) ? energyErrorBound(problem, prediction) : undefined;
}

/**
 * The energy norm sees neither held nodes nor the mean that a gauge holds at 0. An error there counts once it is more
 * than storing the values explains.
 */
function heldErrorOf({ spec }: Query, problem: Problem, { heldError }: Enclosure, survey: Survey): number | undefined {
  const [error, size] = spec.gauge ? [Math.abs(survey.mean), Math.abs(survey.peak)] : [heldError, offsetOf(problem)];
  return error > STORAGE_ERROR * size ? error : undefined;
}

/** The fields that were asked for. Their bounds go on the query. */
function fieldsOf(problem: Problem, enclosure: Enclosure, task: Setting["task"], judged: QueryInput): Partial<Outcome> {
  const corrected = task.corrected ? enclosure.corrected : undefined;
  const errorMap = task.errorMap ? enclosure.errorMap : undefined;
  if (corrected) {
    if (hasEnergy(problem)) judged.correctedEnergy = { lower: 0, upper: corrected.energy };
    judged.correctedL2 = { lower: 0, upper: corrected.l2 };
    judged.correctedMax = { lower: 0, upper: corrected.max };
  }
  if (errorMap) judged.errorMapRadius = { lower: 0, upper: errorMap.radius };
  return { corrected: corrected?.field, errorMap: errorMap?.estimate };
}

function continuumOf(problem: Problem, prediction: Field, refinement: number): QueryInput["continuum"] {
  const result = encloseContinuumError(problem, prediction, { refinement });
  if (result.status === "unavailable") return { unavailable: result.reason };
  const { energy, l2, mean, modelEnergy, gridEnergy } = result;
  return { energy, l2, mean, model: modelEnergy, grid: gridEnergy };
}
