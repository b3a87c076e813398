// What labels look like at the two ends of an axis. This takes no solve, and tells which readings are worth one.

import { cellCount, type Field } from "@rb/network";
import { sumOf } from "./reductions.js";

export type EndKind = "periodic" | "insulated";

export interface Ends {
  /** For the near and the far end. Slopes fall to 0 at an insulated side, and run on over a periodic one. */
  kinds: (EndKind | undefined)[];
  /** They rise steeply from both ends, as from two walls with values. */
  areWalls: boolean;
  /** The last layer is level and the first is not, as on a flipped grid with no endpoint. */
  endsOnWall: boolean;
}

export function endsOf({ shape, data }: Field, axis: number): Ends {
  const [size, stride] = [shape[axis], cellCount(shape.slice(axis + 1))];
  if (size < 4) return { kinds: [undefined, undefined], areWalls: false, endsOnWall: false };
  const starts = Array.from({ length: data.length / size }, (_, i) => (i - (i % stride)) * size + (i % stride));
  const at = (start: number, layer: number) => data[start + (layer % size) * stride];
  const step = (start: number, from: number) => at(start, from + 1) - at(start, from);
  const product = (a: number, b: number) => sumOf(starts, (start) => step(start, a) * step(start, b) || 0);
  const unevenness = (layer: number) => sumOf(starts, (start) => (at(start, layer) - at(0, layer)) ** 2 || 0);

  const [last, across] = [size - 2, size - 1];
  const runsOn = (end: number) => product(across, end) > 0.3 * Math.max(product(across, across), product(end, end));
  const steepness = [product(0, 0) / product(1, 1), product(last, last) / product(last - 1, last - 1)];
  const isPeriodic = runsOn(0) && runsOn(last);
  return {
    kinds: steepness.map((ratio) => (isPeriodic ? "periodic" : ratio < 0.55 ? "insulated" : undefined)),
    areWalls: Math.min(...steepness) > 1 && product(0, last) < -0.5 * Math.sqrt(product(0, 0) * product(last, last)),
    endsOnWall: unevenness(across) <= 0.01 * unevenness(0),
  };
}
