export type Floats = Float32Array | Float64Array;

/** An array in C order. Axis 0 is x. */
export interface Field {
  shape: number[];
  data: Floats;
}

export const product = (lengths: readonly number[]): number => lengths.reduce((total, length) => total * length, 1);

export const showShape = (shape: readonly number[]): string => `(${shape.join(", ")})`;

export const sameShape = (a: readonly number[], b: readonly number[]): boolean =>
  a.length === b.length && a.every((length, axis) => length === b[axis]);

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** The index along each axis of the value at this position in C order. */
export function unravel(position: number, shape: readonly number[]): number[] {
  return shape.map((length, axis) => Math.floor(position / product(shape.slice(axis + 1))) % length);
}
