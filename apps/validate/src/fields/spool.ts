// Frames that their file cannot take as they come wait in a scratch file beside it.
import { readSync } from "node:fs";
import { type NpyPlace, writeAt } from "@rb/field-io";
import { cellCount } from "@rb/network";
import { type FrameStream, locateFrame } from "./streams.js";

/** 16 MB are reordered at a time. */
const VALUES_AT_ONCE = 1 << 21;

/** Some values of a frame, or all. */
export function readSpooled(spool: FrameStream, row: number, frame: number, from = 0, count?: number): Float64Array {
  const [start, size] = locateFrame(spool, row, frame);
  const values = new Float64Array(count ?? size);
  const { descriptor, path } = spool.place;
  if (readSync(descriptor, values, 0, values.byteLength, 8 * (start + from)) === values.byteLength) return values;
  throw new Error(`the scratch file of ${path} lacks frame ${frame} of row ${row}`);
}

/** Copies one rollout to an array of this shape, in which time is the given axis and not the first. */
export function interleave(spool: FrameStream, row: number, target: NpyPlace, shape: number[], timeAxis: number): void {
  const { frames } = spool;
  const [runs, length] = [cellCount(shape.slice(0, timeAxis)), cellCount(shape.slice(timeAxis + 1))];
  const atOnce = Math.min(Math.ceil(VALUES_AT_ONCE / (frames * length)), runs);
  const block = new Float64Array(atOnce * frames * length);
  for (let first = 0; first < runs; first += atOnce) {
    const count = Math.min(atOnce, runs - first);
    for (let frame = 0; frame < frames; frame++) {
      const values = readSpooled(spool, row, frame, first * length, count * length);
      for (let run = 0; run < count; run++) {
        for (let i = 0; i < length; i++) block[(run * frames + frame) * length + i] = values[run * length + i];
      }
    }
    writeAt(target, (row * runs + first) * frames * length, block.subarray(0, count * frames * length));
  }
}
