// The midpoint rule on the parabola z = 2 (1 + iu)^2, for Cauchy's integral. For every x >= 0,
//
//     | (1 - exp(-x)) / x - the sum of Re(weight / (z + x)) | <= CONTOUR_ERROR / (1 + x).
//
// The nodes are exact in floating point. Each stands for its conjugate too.

export const CONTOUR_ERROR = 1e-12;

const SPACING = 5 / 32;

export interface ContourNode {
  re: number;
  im: number;
  weightRe: number;
  weightIm: number;
  /** At least the weight's size. */
  size: number;
}

/** The weight is 2 SPACING exp(z) / (pi (1 + iu)). */
export const CONTOUR: readonly ContourNode[] = Array.from({ length: 26 }, (_, k) => {
  const u = (k + 0.5) * SPACING;
  const [re, im] = [2 * (1 - u * u), 4 * u];
  const scale = (2 * SPACING * Math.exp(re)) / (Math.PI * (1 + u * u));
  const weightRe = scale * (Math.cos(im) + u * Math.sin(im));
  const weightIm = scale * (Math.sin(im) - u * Math.cos(im));
  return { re, im, weightRe, weightIm, size: Math.hypot(weightRe, weightIm) * (1 + 4 * Number.EPSILON) };
});
