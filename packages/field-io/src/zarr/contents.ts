// A Zarr store of version 2 or 3 in a folder, through zarrita. Each array lies in a folder of its own within it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { copyBox, offsetIn, stepsOf } from "../bytes/box.js";
import { ChunkedBytes, type Chunks } from "../bytes/chunked.js";
import { findDtype } from "../dtypes.js";
import { bytesOf, product, showShape, unravel } from "../field.js";
import { corrupt, excerpt, FileError, systemError } from "../file-error.js";
import { unpacked } from "../formats/packing.js";
import {
  type Contents,
  denseAxes,
  isShape,
  notReal,
  type Opener,
  type StoredArray,
  type Unreadable,
} from "../formats/stored-array.js";
import { LIMITS } from "../limits.js";
import { registerCodecs } from "./codecs.js";
import { type Document, metadataOf } from "./metadata.js";
import { readingAhead } from "./read-ahead.js";
import { readDocument, storeOf } from "./store.js";
import { chunksAhead, discard } from "./zstd.js";

async function guarded<T>(label: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof FileError) throw error;
    const cause = (error as Error)?.cause ?? error;
    throw corrupt(label, excerpt(String((cause as Error)?.message ?? cause)));
  }
}

async function openZarrArray(folder: string, stored: Document, label: string): Promise<StoredArray | Unreadable> {
  const zarrita = await import("zarrita");
  registerCodecs(zarrita);
  const { typeName, shape, names, packing, codecs, document, ...flaws } = await guarded(label, async () =>
    metadataOf(label, stored),
  );
  const dtype = findDtype(typeName);
  if (!dtype || /^(bfloat|float8|float128)/.test(typeName)) return notReal(typeName, shape);
  const unknown = codecs.find((name) => !zarrita.registry.has(name));
  const flaw = flaws.unreadable ?? (unknown && `needs the codec ${excerpt(unknown)}`);
  const refused = (unreadable: string): Unreadable => ({ typeName, shape, unreadable });
  if (flaw) return refused(`${flaw}, which cannot be read. Save it with Zarr's default settings.`);

  const isVersion2 = document.data_type === undefined;
  const isZstd = codecs.some((name) => name.endsWith("rb.zstd"));
  const store = storeOf(folder, label, document, !isZstd);
  const array = await guarded(label, () =>
    isVersion2 ? zarrita.open.v2(store, { kind: "array", attrs: false }) : zarrita.open.v3(store, { kind: "array" }),
  );
  const chunk = array.chunks;
  if (!isShape(chunk) || chunk.length !== shape.length || chunk.includes(0))
    throw corrupt(label, "its chunks do not fit its shape");
  if (product(chunk) * dtype.size > LIMITS.chunkBytes) {
    return refused(
      `has chunks of ${showShape(chunk)}, and the limit is ${LIMITS.chunkBytes} bytes. Save it in smaller chunks.`,
    );
  }
  const inOrder = stepsOf(chunk, dtype.size);
  const grid = shape.map((length, axis) => Math.ceil(length / chunk[axis]));
  // Blosc decodes every chunk into the same room.
  const ahead = isZstd && !codecs.some((name) => name.endsWith("rb.blosc")) ? chunksAhead(chunk) : 0;
  const chunkAt = readingAhead((index) => array.getChunk(unravel(index, grid)), product(grid), ahead);
  const load: Chunks["load"] = async ({ start }, use) => {
    const place = start.map((index, axis) => index / chunk[axis]);
    const name = `${label}, chunk ${showShape(place)},`;
    const { data, stride } = await guarded(name, () => chunkAt(offsetIn(stepsOf(grid, 1), place)));
    const bytes = bytesOf(data as ArrayBufferView);
    if (bytes.length !== product(chunk) * dtype.size) throw corrupt(name, `it holds ${bytes.length} bytes`);
    const steps = stride.map((step) => step * dtype.size);
    const ordered = steps.every((step, axis) => step === inOrder[axis]) ? bytes : new Uint8Array(bytes.length);
    if (ordered !== bytes) copyBox(chunk, dtype.size, bytes, steps, ordered, inOrder);
    use(ordered, chunk);
    if (ahead > 0) discard(bytes);
  };
  const axes = denseAxes(shape).map((axis, i) => ({
    ...axis,
    name: typeof names[i] === "string" ? names[i] : undefined,
  }));
  const bytes = new ChunkedBytes(label, { shape, chunk, size: dtype.size, several: false, load });
  return unpacked({ dtype, axes, bytes, start: 0 }, packing);
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const isNode = (folder: string): boolean =>
  ["zarr.json", ".zarray", ".zgroup"].some((name) => existsSync(join(folder, name)));

export function zarrContents(root: string, label: string): Contents {
  if (!isNode(root)) throw new FileError(`${label} is a folder, and no Zarr store. Name a file, or several with *.`);
  const lookUp = (key: string): Opener | undefined => {
    const folder = join(root, key);
    const document = !key.split("/").includes("..") && isFolder(folder) && readDocument(folder, label);
    return document ? (name) => openZarrArray(folder, document, name) : undefined;
  };
  function* arraysIn(key: string): Generator<[string, Opener]> {
    const open = lookUp(key);
    if (open) return yield [key, open];
    for (const name of readdirSync(join(root, key)).sort()) {
      if (isNode(join(root, key, name))) yield* arraysIn(key ? `${key}/${name}` : name);
    }
  }
  let arrays: Contents["arrays"] | undefined;
  return {
    format: "Zarr",
    get arrays() {
      try {
        arrays ??= new Map(arraysIn(""));
        return arrays;
      } catch (error) {
        throw systemError(error, `list ${label}`);
      }
    },
    lookUp,
  };
}
