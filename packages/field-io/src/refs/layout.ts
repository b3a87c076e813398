// Which axes of a stored array are queries and which are the grid's. Every step changes a view, and moves no data.
import { product, sameShape, showShape } from "../field.js";
import { FileError } from "../file-error.js";
import { type Axis, denseAxes, type StoredArray, shapeOf } from "../formats/stored-array.js";
import { LIMITS } from "../limits.js";
import type { CheckedRef } from "./ref.js";

export interface Layout {
  /** The byte at which sample 0 starts. */
  start: number;
  /** Those longer or shorter than 1. Queries run through them in C order. */
  queryAxes: Axis[];
  cellAxes: Axis[];
}

export interface Grid {
  /** The axes of one sample, such as "xy", or "y" on a side across x. */
  names: string;
  /** Whether the user gave the dimension, or it is only the default. */
  declared: boolean;
}

function takeChannel(label: string, array: StoredArray, channel: number | undefined): StoredArray {
  if (channel === undefined) return array;
  const last = array.axes.at(-1);
  if (!last || channel < 0 || channel >= last.length) {
    const shape = showShape(shapeOf(array.axes));
    throw new FileError(`${label} has shape ${shape}, so its last axis has no channel ${channel}. Count from 0.`);
  }
  return { ...array, axes: array.axes.slice(0, -1), start: array.start + channel * last.step * array.dtype.size };
}

function unflatten(label: string, axes: Axis[], shape: readonly number[]): Axis[] {
  if (sameShape(shapeOf(axes.slice(-shape.length)), shape)) return axes;
  const long = axes.filter((axis) => axis.length !== 1);
  const flat = long.at(-1);
  const cells = product(shape);
  // A text file has only rows and columns for a 3-D field.
  const isTable = long.length === 2 && shape.length === 3 && long[0].step === long[1].length * long[1].step;
  if (isTable && product(shapeOf(long)) === cells)
    return unflatten(label, [{ length: cells, step: long[1].step }], shape);
  // A plain list may hold many samples, end to end.
  if (flat && (flat.length === cells || (long.length === 1 && flat.length % cells === 0))) {
    const split = denseAxes([flat.length / cells, ...shape]);
    return [...long.slice(0, -1), ...split.map(({ length, step }) => ({ length, step: step * flat.step }))];
  }
  throw new FileError(
    `${label} has shape ${showShape(shapeOf(axes))}, but "shape" ${showShape(shape)} needs a last axis of ${cells} values.`,
  );
}

/** For each of the grid's axes, its place in the stored order. */
function storedPlaces(label: string, names: string, stored = names): number[] {
  const places = [...names].map((name) => stored.toLowerCase().indexOf(name));
  if (stored.length === names.length && !places.includes(-1)) return places;
  throw new FileError(`${label}: "axes" must name each of the axes "${names}" once, but is "${stored}".`);
}

/** The ways to drop axes of length 1 after the grid's first, the likeliest first: as many as can go, from the end. */
function withoutChannels(axes: Axis[], dimension: number): Axis[][] {
  const readings = [axes];
  while (readings[0].length > dimension && readings[0].at(-1)?.length === 1) readings.unshift(readings[0].slice(0, -1));
  return readings;
}

/**
 * The ways to read an array as samples on a grid, the likeliest first. There are several only when it ends in an
 * axis of length 1, which is a channel unless the grid is one cell thick. There are none when it has too few axes.
 */
export function possibleLayouts(stored: StoredArray, ref: CheckedRef, grid: Grid): Layout[] {
  const { label, shape, stride = 1 } = ref;
  const dimension = grid.names.length;
  if (shape && shape.length !== dimension) {
    throw new FileError(
      `${label}: "shape" must have ${dimension} axes, as the "grid" has, but is ${showShape(shape)}.`,
    );
  }
  const places = storedPlaces(label, grid.names, ref.axes);
  const { axes, start } = takeChannel(label, stored, ref.channel);
  const readings = shape?.length ? [unflatten(label, axes, shape)] : withoutChannels(axes, dimension);
  return readings
    .filter((reading) => reading.length >= dimension)
    .map((reading) => {
      const leading = reading.length - dimension;
      return {
        start,
        queryAxes: reading.slice(0, leading).filter((axis) => axis.length !== 1),
        cellAxes: places
          .map((place) => reading[leading + place])
          .map(({ length, step }) => ({ length: Math.ceil(length / stride), step: step * stride })),
      };
    });
}

/** The array as one number a query, if it can be nothing else: every axis but the first has length 1. */
export function numberLayout(stored: StoredArray, ref: CheckedRef): Layout | undefined {
  const { axes, start } = takeChannel(ref.label, stored, ref.channel);
  if (axes.slice(1).some((axis) => axis.length !== 1)) return undefined;
  return { start, queryAxes: axes.filter((axis) => axis.length !== 1), cellAxes: [] };
}

export const countOf = (layout: Layout): number => product(shapeOf(layout.queryAxes));

export function requireUsable(label: string, stored: StoredArray, layout: Layout, grid: Grid): void {
  const has = `${label} has shape ${showShape(shapeOf(stored.axes))}`;
  const cells = product(shapeOf(layout.cellAxes));
  if (countOf(layout) === 0 || cells === 0) throw new FileError(`${has}: it is empty, so there is nothing to read.`);
  if (layout.queryAxes.length > 1 && !grid.declared) {
    throw new FileError(
      `${has}, which may be 3-D fields or two axes of 2-D queries. Give "grid" in the problem file, ` +
        'such as {"size": [1, 1, 1]} or {"size": [1, 1]}; if the last axis holds channels, pick one with "channel".',
    );
  }
  if (cells > LIMITS.cells) {
    throw new FileError(`${has}: ${cells} values a sample, and the limit is ${LIMITS.cells}. Thin it with "stride".`);
  }
  if (countOf(layout) > LIMITS.samples) {
    throw new FileError(`${has}: ${countOf(layout)} samples, and the limit is ${LIMITS.samples}. Split the file.`);
  }
}
