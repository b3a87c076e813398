import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { NpyWriter } from "@rb/field-io";
import type { PeerResult } from "../peers.js";
import { makeQueries } from "../queries.js";
import type { Suite } from "../suite.js";
import { agreement, duration, gridName, type Row, ratio, whole } from "../table.js";
import { best } from "../timing.js";
import { BATCH, read } from "./readers.js";

const SCRIPT = fileURLToPath(new URL("../../zarr_peer.py", import.meta.url));

/** The version, its default compressor, and the fields in a chunk, where 0 leaves the chunks to Zarr. */
const STORES = [
  [3, "Zstandard", 0],
  [3, "Zstandard", 1],
  [2, "Blosc", 0],
  [2, "Blosc", 1],
] as const;

/** Each field is scaled by a factor of its own, since a compressor would find repeats. */
function saveFields(path: string, shape: number[], count: number, seed: number): void {
  const samples = makeQueries("contrast 4", shape, seed).map(({ u }) => u.data);
  const writer = new NpyWriter(path, { shape, count, dtype: "float32" });
  for (let i = 0; i < count; i++) {
    writer.write(
      i,
      Float32Array.from(samples[i % samples.length]).map((value) => value * (1 + i / count)),
    );
  }
  writer.commit();
}

export const zarr: Suite = async ({ sizes = [128], counts = [4000], seed, peers, folder }) => {
  const [fields, store] = [join(folder, "fields.npy"), join(folder, "fields.zarr")];
  const rows: Row[] = [];
  for (const shape of peers.versions ? sizes.map((n) => [n, n]) : []) {
    for (const count of counts) {
      saveFields(fields, shape, count, seed);
      for (const [version, compressor, inChunk] of STORES) {
        const args = [fields, store, String(version), String(inChunk)];
        const theirs = peers.runScript<PeerResult & { chunks: number[] }>(SCRIPT, args);
        const { seconds, result } = await best(() => read(store, shape, false, BATCH));
        rows.push({
          Store: `version ${version}, ${compressor}`,
          Fields: `${whole(count)} of ${gridName(shape)}`,
          Chunks: theirs.chunks.join(" x "),
          Streamed: duration(seconds),
          "zarr-python": duration(theirs.seconds),
          "Streamed / peer": ratio(seconds, theirs.seconds, { atMost: 1.5 }),
          Values: agreement([result.subarray(-theirs.values.length).every((value, i) => value === theirs.values[i])]),
        });
        rmSync(store, { recursive: true });
      }
    }
  }
  const note =
    `float32 from the page cache: ${BATCH} fields at a time, where zarr-python reads all at once. Both decode large chunks of ` +
    "Zstandard on several threads. Python needs zarr for this, since it also writes the stores.";
  return [{ title: "Zarr", note, rows }];
};
