/** A field from a function of each cell's indices. */
export function tabulate(shape, entry) {
  const data = new Float64Array(shape.reduce((a, b) => a * b, 1));
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  return { shape, data: data.map((_, i) => entry(...shape.map((n, axis) => Math.floor(i / strides[axis]) % n))) };
}

export const largestSize = ({ data }) => data.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
