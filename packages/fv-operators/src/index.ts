export * from "./audit/index.js";
export type { Field, Value } from "./field.js";
export { type Grid, MAX_CELLS, SIDE_NAMES, type SideName } from "./geometry.js";
export { InputError } from "./input-error.js";
export { type Errors, energyNorm, errorAgainst, l2Norm, residual, volumes } from "./norms.js";
export {
  createProblem,
  darcyProblem,
  heatConductionProblem,
  type Loads,
  type Problem,
  type ProblemSpec,
  withLoads,
} from "./problem.js";
export { gaussianRandomField, type RandomFieldOptions, type ThresholdOptions, thresholdField } from "./random-field.js";
export { SCHEMES, type Scheme } from "./schemes.js";
export type { Boundary, Side } from "./sides.js";
export { type SolveOptions, solve } from "./solve.js";
export { diagonal, type SparseMatrix, type SparseSystem, sparseMatrix } from "./sparse-matrix.js";
export { externalFlows, wallValues } from "./walls.js";
