export type { Bracket } from "./bracket.js";
export { DEFAULT_MAX_STEPS, type EncloseOptions, type Enclosure, encloseError, encloseErrors } from "./enclose.js";
export { type Limits, MEASURES, type Measure } from "./goal.js";
export type { Brackets } from "./measures.js";
