import { closeSync, createReadStream, openSync, rmSync, writeFileSync } from "node:fs";
import { NpyWriter } from "@rb/field-io";
import type { Field } from "@rb/fv-operators";
import { Zip, ZipDeflate, ZipPassThrough } from "fflate";
import type { Query } from "./queries.js";

export interface SaveOptions {
  /** The samples are repeated to make this many. */
  count?: number;
  dtype?: "float64" | "float32";
  deflate?: boolean;
}

export function saveNpy(path: string, samples: Field[], { count = samples.length, dtype = "float64" }: SaveOptions) {
  const writer = new NpyWriter(path, { shape: [...samples[0].shape], count, dtype });
  for (let i = 0; i < count; i++) writer.write(i, samples[i % samples.length].data);
  writer.commit();
}

export async function saveNpz(path: string, arrays: Record<string, Field[]>, options: SaveOptions = {}) {
  const file = openSync(path, "w");
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    writeFileSync(file, bytes);
  });
  for (const [key, samples] of Object.entries(arrays)) {
    const member = options.deflate ? new ZipDeflate(`${key}.npy`) : new ZipPassThrough(`${key}.npy`);
    zip.add(member);
    saveNpy(`${path}.npy`, samples, options);
    for await (const bytes of createReadStream(`${path}.npy`, { highWaterMark: 1 << 20 })) member.push(bytes);
    member.push(new Uint8Array(0), true);
    rmSync(`${path}.npy`);
  }
  zip.end();
  closeSync(file);
  return path;
}

export const vector = (data: Float64Array): Field => ({ shape: [data.length], data });

/** The file that peers.py and the command take. */
export function saveBatch(path: string, queries: Query[], options?: SaveOptions): Promise<string> {
  const { grid } = queries[0].spec;
  const box = grid && "size" in grid && { size: [vector(Float64Array.from(grid.size))] };
  return saveNpz(path, { a: queries.map(({ spec }) => spec.k), u: queries.map(({ u }) => u), ...box }, options);
}
