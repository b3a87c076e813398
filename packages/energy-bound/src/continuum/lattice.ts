import type { Value } from "@rb/fv-operators";
import { cellCount } from "@rb/network";

/**
 * The vertices of a box of cells, in C order. A cell, and its lower face along each axis, share the index of the
 * cell's lowest vertex. Vertices that start no cell hold 0 in arrays over cells, so that every loop is flat.
 */
export class Lattice {
  readonly vertexShape: number[];
  readonly strides: number[];
  readonly size: number;
  /** Where each row of cells along the last axis starts. */
  private readonly rows: Int32Array;

  constructor(readonly shape: readonly number[]) {
    this.vertexShape = shape.map((n) => n + 1);
    this.strides = shape.map((_, axis) => cellCount(this.vertexShape.slice(axis + 1)));
    this.size = cellCount(this.vertexShape);
    this.rows = this.indices(shape.slice(0, -1));
  }

  /** A value for each cell, times that cell's factor. Where the factor is 0, the value is ignored. */
  embed(value: Value, factors: Float64Array): Float64Array {
    if (typeof value === "number") return scaled(factors, value);
    const embedded = new Float64Array(this.size);
    const length = this.shape.at(-1) ?? 1;
    const { data } = value;
    for (let row = 0, cell = 0; row < this.rows.length; row++) {
      for (let i = this.rows[row], end = i + length; i < end; i++, cell++) {
        if (factors[i] !== 0) embedded[i] = factors[i] * data[cell];
      }
    }
    return embedded;
  }

  /** For each cell, the product of one factor per axis. */
  outerProduct(factors: readonly Float64Array[]): Float64Array {
    let products = Float64Array.of(1);
    for (const along of factors) {
      const next = new Float64Array(products.length * (along.length + 1));
      for (let i = 0; i < products.length; i++) {
        for (let j = 0; j < along.length; j++) next[i * (along.length + 1) + j] = products[i] * along[j];
      }
      products = next;
    }
    return products;
  }

  /** The vertices whose coordinate along `axis` is `position`. */
  layer(axis: number, position: number): Int32Array {
    return this.indices(this.vertexShape.with(axis, 1)).map((index) => index + position * this.strides[axis]);
  }

  /** In place, turns values on cells into sums over the cells that meet at each vertex, along every axis but one. */
  gather(values: Float64Array, except?: number): Float64Array {
    for (const [axis, stride] of this.strides.entries()) {
      if (axis === except) continue;
      for (let i = this.size - 1; i >= stride; i--) values[i] += values[i - stride];
    }
    return values;
  }

  private indices(counts: readonly number[]): Int32Array {
    let indices = Int32Array.of(0);
    for (const [axis, count] of counts.entries()) {
      const starts = indices;
      indices = new Int32Array(starts.length * count);
      for (let i = 0; i < indices.length; i++)
        indices[i] = starts[Math.floor(i / count)] + (i % count) * this.strides[axis];
    }
    return indices;
  }
}

export function scaled(values: Float64Array, factor: number): Float64Array {
  const result = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) result[i] = factor * values[i];
  return result;
}

export function largestOf(value: Value | Float64Array): number {
  if (typeof value === "number") return Math.abs(value);
  const data = "data" in value ? value.data : value;
  let largest = 0;
  for (let i = 0; i < data.length; i++) largest = Math.max(largest, Math.abs(data[i]));
  return largest;
}
