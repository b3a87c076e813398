// The files of one Zarr array: its metadata and its chunks.
import { join } from "node:path";
import type { AsyncReadable, RangeQuery } from "zarrita";
import { InputFile } from "../bytes/input-file.js";
import { bytesOf } from "../field.js";
import { corrupt } from "../file-error.js";
import { LIMITS } from "../limits.js";
import { type Document, parseDocument } from "./metadata.js";

/** Undefined if there is no such file. That is how a store says that a chunk holds only the fill value. */
function withPart<T>(folder: string, name: string, label: string, use: (file: InputFile) => T): T | undefined {
  let file: InputFile;
  try {
    file = new InputFile(join(folder, name), `${label} (${name.replace(/^\//, "")})`);
  } catch (error) {
    if (((error as Error).cause as NodeJS.ErrnoException)?.code === "ENOENT") return undefined;
    throw error;
  }
  try {
    return use(file);
  } finally {
    file.close();
  }
}

/** An array's files, with this document for its metadata. With `inPlace`, a whole chunk lasts until the next is asked for. */
export function storeOf(folder: string, label: string, document: Document, inPlace: boolean): AsyncReadable {
  let room = new Uint8Array(0);
  const readChunk = (file: InputFile): Uint8Array => {
    if (file.length > 2 * LIMITS.chunkBytes) throw corrupt(file.label, "it is longer than any chunk");
    if (!inPlace) return bytesOf(file.buffer(0, file.length));
    if (room.length < file.length) room = new Uint8Array(Math.ceil(1.1 * file.length));
    file.read(0, room.subarray(0, file.length));
    return room.subarray(0, file.length);
  };
  const readRange = (file: InputFile, range: RangeQuery): Uint8Array =>
    // zarrita takes slice() for a copy, which a Buffer's is not.
    bytesOf(
      "suffixLength" in range
        ? file.buffer(file.length - range.suffixLength, range.suffixLength)
        : file.buffer(range.offset, range.length),
    );
  return {
    get: async (key) =>
      /^\/(zarr\.json|\.zarray)$/.test(key)
        ? Buffer.from(JSON.stringify(document))
        : withPart(folder, key, label, readChunk),
    getRange: async (key, range) => withPart(folder, key, label, (file) => readRange(file, range)),
  };
}

/** The metadata of the array in this folder, with its attributes. Undefined for a group. */
export function readDocument(folder: string, label: string): Document | undefined {
  const read = <T = Document>(name: string): T | undefined =>
    withPart(folder, name, label, (file) => parseDocument<T>(file.label, file.buffer(0, file.length)));
  const version3 = read("zarr.json");
  if (version3) return version3.node_type === "array" ? version3 : undefined;
  const version2 = read(".zarray");
  return version2 && { ...version2, attributes: read<Document["attributes"]>(".zattrs") };
}
