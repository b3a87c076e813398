import { fileURLToPath } from "node:url";
import {
  type Calibration,
  type Coverage,
  type CoverageBracket,
  calibrate,
  coverageStudy,
  type Mode,
  type Study,
} from "@rb/conformal";
import { encloseError, energyErrorBound } from "@rb/energy-bound";
import { errorAgainst, type Field } from "@rb/fv-operators";
import { loadModel } from "@rb/validate";
import { darcyLaw, heatLaw, type Law, type Query } from "./queries.js";

const MODES: Mode[] = ["ratio", "power"];
const MEASURES = ["energy", "l2", "relativeL2", "max"] as const;
/** The labels come from an iterative solver, so errors against them are themselves uncertain by this share. */
const LABEL_SLACK = 1e-8;

export interface Sizes {
  /** In distribution; the first half calibrates. */
  queries: number;
  /** For each shift. */
  shifted: number;
  splits: number;
}

export interface ModelResult {
  name: string;
  queries: number;
  medianError: number;
  coverage: Study;
  /** Queries, shifted ones included, whose true error lies outside a guaranteed bound. */
  violations: number;
  checked: number;
  tests: { set: string; mode: Mode; labelled: Coverage; unlabelled: CoverageBracket }[];
}

interface Surrogate {
  name: string;
  file: string;
  heldOut: Query[];
  shifts: Record<string, Query[]>;
}

interface Scored extends Query {
  prediction: Field;
  classical: { bound: number; relative: number };
  error: ReturnType<typeof errorAgainst>;
}

export async function runStudy({ queries, shifted, splits }: Sizes): Promise<ModelResult[]> {
  let seed = 0;
  const draw = (law: Law, count: number) => Array.from({ length: count }, () => law(seed++));
  const darcy = {
    heldOut: draw(darcyLaw(), queries),
    shifts: {
      "contrast {1, 20}": draw(darcyLaw({ low: 1, high: 20 }), shifted),
      "tau 9": draw(darcyLaw({ tau: 9 }), shifted),
    },
  };
  const surrogates: Surrogate[] = [
    { name: "FNO", file: "darcy-fno.onnx", ...darcy },
    { name: "DeepONet", file: "darcy-deeponet.onnx", ...darcy },
    { name: "Heat, FNO", file: "heat-fno.onnx", heldOut: draw(heatLaw(), queries), shifts: {} },
  ];
  const results = [];
  // Coverage depends only on the ranks that a split draws, so one seed would give every model the same figures.
  for (const surrogate of surrogates) results.push(await studyModel(surrogate, splits, seed++));
  return results;
}

async function studyModel(
  { name, file, heldOut, shifts }: Surrogate,
  splits: number,
  seed: number,
): Promise<ModelResult> {
  const model = await loadModel(fileURLToPath(new URL(`../../../examples/surrogates/${file}`, import.meta.url)));
  const score = async (queries: Query[]): Promise<Scored[]> => {
    const predictions = await model.predict(queries.map(({ input }) => input));
    return queries.map((query, i) => ({
      ...query,
      prediction: predictions[i],
      classical: energyErrorBound(query.problem, predictions[i]),
      error: errorAgainst(query.problem, predictions[i], query.truth),
    }));
  };
  const all = await score(heldOut);
  const half = Math.floor(all.length / 2);
  const sets: Record<string, Scored[]> = { "held out": all.slice(half) };
  for (const [shift, queries] of Object.entries(shifts)) sets[shift] = await score(queries);
  await model.release();

  const calibrations = MODES.map((mode) => calibrate(...columns(all.slice(0, half)), { mode }));
  let { violations } = enclose(all.slice(0, half), []);
  let checked = half;
  const tests = Object.entries(sets).flatMap(([set, queries]) => {
    const [residuals, errors] = columns(queries);
    const { brackets, violations: found } = enclose(queries, calibrations);
    violations += found;
    checked += queries.length;
    return calibrations.map((calibration) => ({
      set,
      mode: calibration.mode,
      labelled: calibration.evaluate(residuals, errors),
      unlabelled: calibration.evaluateBrackets(residuals, brackets),
    }));
  });

  const [residuals, errors] = columns(all);
  const sorted = errors.toSorted((a, b) => a - b);
  const medianError = (sorted[half] + sorted[all.length - 1 - half]) / 2;
  const coverage = coverageStudy(residuals, errors, { calibrationSize: half, splits, seed });
  return { name, queries: all.length, medianError, coverage, violations, checked, tests };
}

function columns(queries: Scored[]): [number[], number[]] {
  return [queries.map(({ classical }) => classical.relative), queries.map(({ error }) => error.relativeL2)];
}

/** Brackets each error without its label, far enough to decide the calibrated bounds; then checks it by the label. */
function enclose(queries: Scored[], calibrations: Calibration[]) {
  let violations = 0;
  const brackets = queries.map(({ problem, prediction, classical, error }) => {
    const limits = calibrations.flatMap((calibration) => calibration.limits(classical.relative));
    const enclosure = encloseError(problem, prediction, { limits: { "relative-l2": limits } });
    const outside = MEASURES.some((measure) => {
      const { lower, upper } = enclosure[measure];
      return error[measure] * (1 + LABEL_SLACK) < lower || error[measure] * (1 - LABEL_SLACK) > upper;
    });
    if (outside || error.energy > classical.bound) violations++;
    return enclosure.relativeL2;
  });
  return { brackets, violations };
}
