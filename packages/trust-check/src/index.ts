export { type BracketInput, bracketOf, quantityOf, statusOf } from "./bracket.js";
export { type CardInput, createCard } from "./card.js";
export type { CoverageInput } from "./coverage.js";
export { passesGate, type Ruling, ruling } from "./decision.js";
export { errorBoundPlugin } from "./error-bound-plugin.js";
export { createExhibit, type PictureInput } from "./exhibit.js";
export {
  bracketsOf,
  type ErrorBoundOptions,
  errorBoundCheck,
  type LimitCheckOptions,
  limitCheck,
} from "./limit-check.js";
export { measureSample, type Plugin, runPlugins } from "./plugin.js";
export type { QueryInput } from "./query.js";
export type {
  Audit,
  Basis,
  Bracket,
  Card,
  Check,
  Coverage,
  Decision,
  Evidence,
  Exhibit,
  Picture,
  ProblemSummary,
  Provenance,
  Query,
  Status,
} from "./schema.js";
export { CardError, SCHEMA_VERSION, validateCard } from "./validate.js";
export { verifyCard, verifyChecks } from "./verify.js";
export { leadingQuantity, worstQueries } from "./worst.js";
