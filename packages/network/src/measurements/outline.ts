import { sharedWorkspace } from "@rb/kernels";
import type { Field } from "../input/field.js";

/** Two arrays of this length stay in the first cache. */
const PIECE = 1024;

/** A field over the nodes that have a volume, in plain floating point. */
export interface Outline {
  /** By volume. It is not finite if one of the values is not. */
  mean: number;
  /** The L2 norms of the field, and of what is left of it without its mean. */
  norm: number;
  variation: number;
  least: number;
  peak: number;
}

/** It needs no equation, and so can be taken while a rollout holds that. */
export function outlineOf({ data }: Field, volumes: Field["data"]): Outline {
  let first = 0;
  while (first < data.length - 1 && !(volumes[first] > 0)) first++;
  // Sums about one of the values keep their digits under any offset.
  const level = data[first];
  const workspace = sharedWorkspace();
  const values = workspace.reserve(8 * PIECE + 8);
  const weights = workspace.reserve(8 * PIECE + 8);
  const isOnePiece = data.length <= PIECE;
  let volume = 0;
  let sum = 0;
  let square = 0;
  let least = level;
  let peak = level;
  for (let start = 0; start < data.length; start += PIECE) {
    const count = Math.min(PIECE, data.length - start);
    workspace.f64.set(isOnePiece ? data : data.subarray(start, start + count), values / 8);
    workspace.f64.set(isOnePiece ? volumes : volumes.subarray(start, start + count), weights / 8);
    workspace.f64[weights / 8 + count] = 0;
    const piece = workspace.exact.outline(values, weights, level, count);
    volume += piece.volume;
    sum += piece.sum;
    square += piece.square;
    least = Math.min(least, piece.least);
    peak = Math.max(peak, piece.most);
  }
  const mean = level + sum / volume;
  const variation = Math.sqrt(Math.max(square - (sum * sum) / volume, 0));
  return { mean, norm: Math.sqrt(variation * variation + mean * mean * volume), variation, least, peak };
}
