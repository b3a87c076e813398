export { BadInputError } from "./bad-input.js";
export { MAX_QUERIES } from "./check/judge.js";
export { validate } from "./commands/check.js";
export { loadModel, type Model } from "./model.js";
export type { CheckOptions } from "./options.js";
export type { Plugin, Sample } from "./plugins.js";
export type { ProblemInput } from "./problem/declaration.js";
export type { ProblemKeys, Side, Value } from "./problem/keys.js";
