// HDF5, and so NetCDF-4 and MAT v7.3, through h5wasm.
import type { Dataset, Metadata, ready } from "h5wasm/node";
import { type Box, Hdf5Bytes } from "../bytes/hdf5-bytes.js";
import type { InputFile } from "../bytes/input-file.js";
import { findDtype } from "../dtypes.js";
import { product, showShape } from "../field.js";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { contiguousStart } from "./hdf5-address.js";
import { type Contents, denseAxes, notReal, type StoredArray, storedArray, type Unreadable } from "./stored-array.js";

type Library = Awaited<typeof ready>;

/** By H5T_class_t. */
const CLASSES = [
  "int",
  "float",
  "time",
  "string",
  "bitfield",
  "opaque",
  "compound",
  "reference",
  "enum",
  "ragged",
  "array",
  "complex",
];
/** The library's own filters: deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. */
const LAST_BUILT_IN_FILTER = 6;
const PLUGIN_FILTERS: Record<number, string> = { 32000: "LZF", 32001: "Blosc", 32004: "LZ4", 32015: "Zstandard" };
/** Deflate's limit, times what the bit-packing filters can add to it. */
const MAX_RATIO = 1032 * 64;

/** The library reports a failure as a stack of calls, of which the last names the cause. */
function guarded<T>(label: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof FileError) throw error;
    const message = String((error as Error)?.message ?? error);
    const cause = [...message.matchAll(/#\d+: .* in \w+\(\): (.*)/g)].at(-1)?.[1] ?? message;
    throw corrupt(label, `HDF5 reports "${excerpt(cause)}"`);
  }
}

function typeNameOf({ type, size, signed, enum_type, compound_type }: Metadata): string {
  const kind = CLASSES[type] ?? "unknown";
  if (kind === "int") return `${signed ? "int" : "uint"}${8 * size}`;
  if (kind === "float") return `float${8 * size}`;
  if (size === 1 && enum_type?.nmembers === 2 && enum_type.members.FALSE === 0 && enum_type.members.TRUE === 1)
    return "bool";
  const members = compound_type?.members.map(({ name }) => name).join();
  return members === "r,i" || members === "real,imag" ? "complex" : kind;
}

/** MATLAB keeps its class in an attribute, and stores an empty array as the list of its dimensions. */
function matlabTypeName(dataset: Dataset, stored: string): string {
  const { MATLAB_class, MATLAB_empty } = dataset.attrs;
  const matlabClass = String(MATLAB_class?.value ?? "double");
  if (MATLAB_empty) return "no";
  if (matlabClass === "logical" && stored === "uint8") return "bool";
  return /^(double|single|u?int\d+)$/.test(matlabClass) ? stored : matlabClass;
}

function readBox(h5: Library, dataset: Dataset, box: Box, size: number, use: (bytes: Uint8Array) => void): void {
  const length = product(box.count) * size;
  const pointer = length < 2 ** 31 ? h5._malloc(length) : 0;
  if (pointer === 0) throw new RangeError(`no room for a chunk of ${length} bytes`);
  try {
    const [count, start] = [box.count, box.start].map((list) => (list.length > 0 ? list.map(BigInt) : null));
    const steps = count?.map(() => 1n) ?? null;
    const status = h5.get_dataset_data(dataset.file_id, dataset.path, count, start, steps, BigInt(pointer));
    if (status < 0) throw new Error("a read failed");
    use(h5.HEAPU8.subarray(pointer, pointer + length));
  } finally {
    h5._free(pointer);
  }
}

function headerAddress(h5: Library, dataset: Dataset): number {
  return Number(Buffer.from(h5.create_object_reference(dataset.file_id, dataset.path)).readBigUInt64LE());
}

function openDataset(
  h5: Library,
  file: InputFile,
  dataset: Dataset,
  matlab: boolean,
  label: string,
): StoredArray | Unreadable {
  const { metadata, filters } = dataset;
  const stored = metadata.shape ?? [0];
  // MATLAB writes its column-major arrays with the axes reversed.
  const shape = matlab ? stored.toReversed() : stored;
  const axes = denseAxes(shape, matlab ? "F" : "C");
  const typeName = matlab ? matlabTypeName(dataset, typeNameOf(metadata)) : typeNameOf(metadata);
  const dtype = findDtype(typeName);
  if (!dtype) return notReal(typeName, shape);
  const refused = (unreadable: string): Unreadable => ({ typeName, shape, unreadable });

  const plugin = filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
  if (plugin) {
    const name = PLUGIN_FILTERS[plugin.id] ?? `filter ${plugin.id}`;
    return refused(`is compressed with ${name}, which cannot be read. Save it with compression="gzip".`);
  }
  // The data of another file would escape that file's checks and hash, and read as zeros where it is missing.
  const elsewhere =
    metadata.virtual_sources?.[0]?.file_name ?? h5.get_external_link(dataset.file_id, dataset.path).filename;
  if (elsewhere !== undefined) return refused(`only points to data in ${excerpt(elsewhere)}. Name the array there.`);
  const length = product(stored) * dtype.size;
  if (length > file.length * (filters.length > 0 ? MAX_RATIO : 1)) {
    return refused(
      `claims ${showShape(shape)} of ${typeName}, more than the file holds. It is corrupt, or was never written in full.`,
    );
  }

  const start = metadata.chunks ? undefined : contiguousStart(file, headerAddress(h5, dataset), length);
  if (start !== undefined)
    return storedArray(label, file.range(), { typeName, bigEndian: !metadata.littleEndian, axes, start });
  const bytes = new Hdf5Bytes(label, stored, metadata.chunks, dtype.size, (box, use) =>
    guarded(label, () => readBox(h5, dataset, box, dtype.size, use)),
  );
  return { dtype, axes, bytes, start: 0 };
}

export async function hdf5Contents(file: InputFile, matlab: boolean): Promise<Contents> {
  // Imported here, so that a CommonJS bundle can leave this ES module outside.
  const h5wasm = await import("h5wasm/node");
  const h5 = await h5wasm.ready;
  // Without this, a failed read returns whatever was in memory.
  h5.activate_throwing_error_handler();
  const id = guarded(file.label, () => h5.open(file.path, h5.H5F_ACC_RDONLY, false, -1, -1));
  let open = true;
  const close = (): void => {
    if (open) guarded(file.label, () => h5.close_file(id));
    open = false;
  };
  const arrays: Contents["arrays"] = new Map();
  try {
    guarded(file.label, () => {
      for (const key of h5.get_names(id, "/", true)) {
        if ((matlab && key.startsWith("#")) || h5.get_type(id, key) !== h5.H5G_DATASET) continue;
        arrays.set(key, async (label) =>
          guarded(label, () => openDataset(h5, file, new h5wasm.Dataset(id, key), matlab, label)),
        );
      }
    });
  } catch (error) {
    close();
    throw error;
  }
  const lookUp: Contents["lookUp"] = (key) => arrays.get(matlab ? key.replaceAll(".", "/") : key.replace(/^\/+/, ""));
  return { format: matlab ? "MAT v7.3" : "HDF5", arrays, lookUp, close };
}
