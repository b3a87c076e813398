export type { Bracket } from "./bracket.js";
export { energyErrorBound, hasClassicalBound } from "./classical/classical-bound.js";
export { type ResidualScore, residualScore } from "./classical/residual-score.js";
export type { ClassicalBound } from "./classical/result.js";
export { type ContinuumUnavailable, continuumObstacle } from "./continuum/assumptions.js";
export {
  type ContinuumEnclosure,
  type ContinuumOptions,
  type ContinuumResult,
  encloseContinuumError,
} from "./continuum/continuum-bound.js";
export { DEFAULT_MAX_STEPS, type EncloseOptions, type Enclosure, encloseError, encloseErrors } from "./enclose.js";
export { type Limits, MEASURES, type Measure } from "./goal.js";
export type { Brackets } from "./measures.js";
export { prepareSparseBound, type SparseBound, type SparseSystem } from "./sparse/sparse-bound.js";
export type { SparseMatrix } from "./sparse/sparse-matrix.js";
