// From open arrays to the engine's queries, on any thread.

import type { Floats, Source } from "@rb/field-io";
import { cellCount } from "@rb/network";
import { domainOf } from "../engine/domains/index.js";
import type { Batch, Plan } from "../engine/queries/queries.js";
import { QueryReader, type ReaderParts, type Shared } from "../engine/queries/reader.js";
import { loadModel, type Model } from "../model/session.js";
import type { Range } from "../numbers.js";

/** A rollout of up to 32 MB is kept whole. */
const MOST_CELLS_KEPT = 1 << 22;

export type Sources = Record<string, Source>;

/** Reads every source at once. With `buffers`, the batch lives in them or in the caller's arrays, and is on loan. */
export async function readBatch(
  sources: Sources,
  [start, end]: Range,
  buffers?: Map<string, ArrayBuffer>,
): Promise<Batch> {
  const reads = Object.entries(sources).map(async ([name, source]) => {
    const size = (end - start) * cellCount(source.shape) * Float64Array.BYTES_PER_ELEMENT;
    // An array in memory is lent as it is, and a buffer that is never used would still hasten a full collection.
    const needsBuffer = buffers && source.files.length > 0;
    if (needsBuffer && (buffers.get(name)?.byteLength ?? 0) < size) buffers.set(name, new ArrayBuffer(size));
    return [name, await source.read(start, end, { into: buffers?.get(name), borrow: buffers !== undefined })];
  });
  return Object.fromEntries(await Promise.all(reads));
}

/** Those that are read with each batch. A rollout reads its frames for itself. */
export function withoutFrames(sources: Sources): Sources {
  return Object.fromEntries(Object.entries(sources).filter(([, source]) => source.frames === undefined));
}

/** Frames may be asked for twice, and going back in a compressed file inflates it again from its start. */
function frameReader(sources: Sources): ReaderParts["readFrames"] {
  const kept = new Map<string, { query: number; frames: Floats }>();
  return async (name, index, from, to) => {
    const source = sources[name];
    const [cells, count, query] = [cellCount(source.shape), source.frames as number, source.shared ? 0 : index];
    if (source.access === "random" || cells * count > MOST_CELLS_KEPT) {
      return source.readFrames(query, from, to, { borrow: true });
    }
    let rollout = kept.get(name);
    if (rollout?.query !== query) {
      rollout = { query, frames: await source.readFrames(query, 0, count, { borrow: true }) };
      kept.set(name, rollout);
    }
    return rollout.frames.subarray(from * cells, to * cells);
  };
}

export interface OpenReader {
  reader: QueryReader;
  /** Releases the model. */
  close(): Promise<void>;
}

export async function openReader(plan: Plan, sources: Sources, shared?: Shared): Promise<OpenReader> {
  let model: Promise<Model> | undefined;
  const path = plan.model?.path;
  const reader = new QueryReader(plan, {
    domain: await domainOf(plan.template),
    shared,
    readFrames: frameReader(sources),
    async predict(inputs) {
      model ??= loadModel(path as string);
      return (await model).predict(inputs);
    },
  });
  // A model that failed to load has been reported already.
  const close = async () => (await model?.catch(() => undefined))?.release();
  return { reader, close };
}
