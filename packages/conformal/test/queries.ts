import { seededUniform } from "../src/sampling.js";

/** Exchangeable queries whose error is residual^exponent times noise. */
export function querySource(seed, exponent = 1) {
  const uniform = seededUniform(seed);
  return (count, factor = 1) => {
    const residuals = Array.from({ length: count }, () => 0.01 * 100 ** uniform());
    return [residuals, residuals.map((residual) => factor * residual ** exponent * (0.5 + uniform()))];
  };
}

export const repeat = (count, value) => new Array(count).fill(value);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
