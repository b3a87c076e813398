import type { Exhibit, Picture } from "./schema.js";
import { CardError } from "./validate.js";

/** In C order; axis 0 is x. */
interface Field {
  shape: readonly number[];
  data: ArrayLike<number>;
}

export interface PictureInput {
  name: string;
  field: Field;
  /** An error: its scale is symmetric about zero, and shrinking keeps its extremes. */
  signed?: boolean;
}

interface Axis {
  name: string;
  cells: number;
  stride: number;
}

interface Plane {
  start: number;
  across: Axis;
  up: Axis;
  slice?: string;
}

const MOST_PIXELS = 64;

/** A positive field that spans decades, and that a linear scale would paint mostly in its lowest colour. */
function needsLogScale(values: Float64Array, min: number, max: number): boolean {
  const shown = values.filter((value) => !Number.isNaN(value));
  return min > 0 && max > 100 * min && shown.filter((value) => value < max / 10).length > shown.length / 2;
}

function largestMagnitudeAt({ data }: Field, active?: Field): number {
  let at = 0;
  let largest = -1;
  for (let i = 0; i < data.length; i++) {
    if (Math.abs(data[i]) > largest && active?.data[i] !== 0) [at, largest] = [i, Math.abs(data[i])];
  }
  return at;
}

/** The plane to draw. A 3-D field is cut across its shortest axis, through the cell `through`. */
function choosePlane(shape: readonly number[], through: number): Plane {
  const axes = shape.map((cells, axis) => ({
    name: "xyz"[axis],
    cells,
    stride: shape.slice(axis + 1).reduce((product, n) => product * n, 1),
  }));
  if (axes.length < 3) return { start: 0, across: axes[0], up: axes[1] ?? { name: "", cells: 1, stride: 0 } };

  const cut = axes.reduce((shortest, axis) => (axis.cells <= shortest.cells ? axis : shortest));
  const [across, up] = axes.filter((axis) => axis !== cut);
  const layer = Math.floor(through / cut.stride) % cut.cells;
  return { start: layer * cut.stride, across, up, slice: `${cut.name} index ${layer} of 0 to ${cut.cells - 1}` };
}

function draw({ name, field, signed }: PictureInput, { start, across, up }: Plane, active?: Field): Picture {
  const shrink = Math.min(1, MOST_PIXELS / Math.max(across.cells, up.cells));
  const width = Math.ceil(across.cells * shrink);
  const height = Math.ceil(up.cells * shrink);
  const values = new Float64Array(width * height).fill(Number.NaN);
  let [min, max] = [Infinity, -Infinity];

  for (let i = 0; i < across.cells; i++) {
    for (let j = 0; j < up.cells; j++) {
      const cell = start + i * across.stride + j * up.stride;
      const value = field.data[cell];
      if (active?.data[cell] === 0 || !Number.isFinite(value)) continue;
      min = Math.min(min, value);
      max = Math.max(max, value);
      const row = height - 1 - Math.floor((j * height) / up.cells);
      const pixel = row * width + Math.floor((i * width) / across.cells);
      if (Number.isNaN(values[pixel]) || (signed && Math.abs(value) > Math.abs(values[pixel]))) values[pixel] = value;
    }
  }

  if (min > max) [min, max] = [0, 0];
  if (signed) {
    max = Math.max(-min, max);
    min = 0 - max;
  }
  const scale = signed ? "signed" : needsLogScale(values, min, max) ? "log" : "linear";
  // Halved, so that the difference of two huge values stays finite.
  const warp = scale === "log" ? Math.log : (value: number) => value / 2;
  const position = (value: number) => (max > min ? (warp(value) - warp(min)) / (warp(max) - warp(min)) : 0.5);
  const levels = Array.from(values, (value) => (Number.isNaN(value) ? 0 : 1 + Math.round(254 * position(value))));
  return { name, width, height, scale, min, max, pixels: btoa(String.fromCharCode(...levels)) };
}

/**
 * Pictures of one query's fields, by cell index and at most 64 pixels a side. Cells where `active` is 0 stay blank.
 * In 3-D they show the slice that holds the extreme of the signed field.
 */
export function createExhibit(index: number, inputs: PictureInput[], { active }: { active?: Field } = {}): Exhibit {
  const guide = (inputs.find((input) => input.signed) ?? inputs[0])?.field;
  const shapes = new Set(inputs.map(({ field }) => field.shape.join(" x ")));
  if (shapes.size !== 1 || ![1, 2, 3].includes(guide.shape.length)) {
    throw new CardError(`An exhibit needs fields of one shape, with 1 to 3 axes, but got: ${[...shapes].join(", ")}.`);
  }
  const plane = choosePlane(guide.shape, largestMagnitudeAt(guide, active));
  return {
    index,
    axes: [plane.across.name, plane.up.name].filter(Boolean),
    ...(plane.slice && { slice: plane.slice }),
    pictures: inputs.map((input) => draw(input, plane, active)),
  };
}
