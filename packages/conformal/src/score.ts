import { refuse } from "./input.js";

/** How the bound grows with the residual: in proportion, or as a power of it. */
export type Mode = "ratio" | "power";

export function checkMode(name: string, mode: unknown): Mode {
  return mode === "ratio" || mode === "power" ? mode : refuse(name, '"ratio" or "power"', mode);
}

function growth(residual: number, exponent: number): number {
  return exponent === 1 ? residual : residual ** exponent;
}

/** quantile * residual^exponent. Where that would be 0 * Infinity, nothing is claimed. */
export function boundAt(quantile: number, residual: number, exponent: number): number {
  const bound = quantile * growth(residual, exponent);
  return Number.isNaN(bound) ? Infinity : bound;
}

/** error / residual^exponent, rounded so that `boundAt` with this score covers this error: else ties could miss. */
export function score(residual: number, error: number, exponent: number): number {
  const scale = growth(residual, exponent);
  if (error === 0 || scale === Infinity) return 0;
  let value = error / Math.abs(scale);
  while (value * scale < error) value += Math.max(value * Number.EPSILON, Number.MIN_VALUE);
  return value;
}

export function scores(residuals: Float64Array, errors: Float64Array, exponent: number): Float64Array {
  const values = new Float64Array(residuals.length);
  for (let i = 0; i < values.length; i++) values[i] = score(residuals[i], errors[i], exponent);
  return values;
}

/**
 * The least-squares slope of log error against log residual, leaving out zeros and Infinity. It is 1 when the data
 * give no slope, and never negative, so that a larger residual never earns a smaller bound.
 */
export function fitExponent(residuals: Float64Array, errors: Float64Array): number {
  let count = 0;
  let meanX = 0;
  let meanY = 0;
  let xx = 0;
  let xy = 0;
  for (let i = 0; i < residuals.length; i++) {
    const x = Math.log(residuals[i]);
    const y = Math.log(errors[i]);
    if (!Number.isFinite(x + y)) continue;
    count++;
    const dx = x - meanX;
    meanX += dx / count;
    meanY += (y - meanY) / count;
    xx += dx * (x - meanX);
    xy += dx * (y - meanY);
  }
  // Residuals that agree to six digits differ by rounding alone.
  return xx > count * 1e-12 ? Math.max(0, xy / xx) : 1;
}
