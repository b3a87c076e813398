// Corrected frames go straight to a file from whichever thread finds them, so that none holds a whole rollout.
import { type AxisOrder, inStoredOrder, type NpyPlace, writeAt } from "@rb/field-io";
import { BadInputError } from "../bad-input.js";
import type { FieldName, FrameSink, FrameSinks } from "../engine/tasks/bounds.js";
import { flagOf } from "../options.js";

/** Plain data, so that it can be posted. A steady query is one frame. */
export interface FrameStream {
  place: NpyPlace;
  firstQuery: number;
  /** Stored for each query, one after another, with their axes in this order. */
  frames: number;
  order: AxisOrder;
  /** The values in a frame. Where each query has its own number, they claim their room in the file as they come. */
  room: number | Claims;
}

/** Shared by all threads, and counted in values. */
export interface Claims {
  end: BigInt64Array;
  starts: Float64Array;
  sizes: Float64Array;
}

export type FrameStreams = Partial<Record<FieldName, FrameStream>>;

export function claimsFor(queries: number): Claims {
  const shared = (count: number) => new SharedArrayBuffer(8 * count);
  const [starts, sizes] = [new Float64Array(shared(queries)), new Float64Array(shared(queries))];
  return { end: new BigInt64Array(shared(1)), starts, sizes };
}

/** Where a frame that has its room starts, and how many values it has. */
export function locateFrame({ room, frames }: FrameStream, row: number, frame: number): [start: number, size: number] {
  if (typeof room === "number") return [(row * frames + frame) * room, room];
  return [room.starts[row] + frame * room.sizes[row], room.sizes[row]];
}

export function unstackable(name: FieldName, query: number): BadInputError {
  const found = `query ${query} has another number of nodes than the first, so one array cannot hold both`;
  const remedy = 'Check one at a time, with --queries, or on meshes write a file for each, as with "result_*.vtu".';
  return new BadInputError(`${flagOf(name)}: ${found}. ${remedy}`);
}

export function frameSinkOf(name: FieldName, stream: FrameStream): FrameSink {
  const { place, firstQuery, frames, order, room } = stream;
  return (query, frame, field) => {
    const row = query - firstQuery;
    const { data } = inStoredOrder(field, order);
    if (typeof room !== "number" && room.sizes[row] === 0) {
      room.starts[row] = Number(Atomics.add(room.end, 0, BigInt(frames * data.length)));
      room.sizes[row] = data.length;
    }
    const [start, size] = locateFrame(stream, row, frame);
    if (data.length !== size) throw unstackable(name, query);
    writeAt(place, start, data);
  };
}

export function frameSinksOf({ corrected, errorMap }: FrameStreams = {}): FrameSinks {
  return {
    corrected: corrected && frameSinkOf("corrected", corrected),
    errorMap: errorMap && frameSinkOf("errorMap", errorMap),
  };
}
