// One dataset of an open HDF5 file, as a stored array.
import type { Dataset, Metadata } from "h5wasm/node";
import type { Box } from "../bytes/box.js";
import { ChunkedBytes } from "../bytes/chunked.js";
import type { InputFile } from "../bytes/input-file.js";
import { product, showShape } from "../field.js";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { type Attributes, DEFAULT_FILLS, PACKING_ATTRIBUTES, unpacked } from "../formats/packing.js";
import { denseAxes, notReal, type StoredArray, type Unreadable } from "../formats/stored-array.js";
import { MIB } from "../limits.js";
import { dtypeOf, typeNameOf } from "./datatype.js";
import { addressOf, type Library } from "./links.js";
import { LZF } from "./lzf.js";
import { readObjectHeader } from "./object-header.js";

/** The library's own filters: deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. */
const LAST_BUILT_IN_FILTER = 6;
const PLUGIN_FILTERS: Record<number, string> = { 32001: "Blosc", 32004: "LZ4", 32015: "Zstandard" };
/** Deflate's limit, times what the bit-packing filters can add to it. */
const MAX_RATIO = 1032 * 64;
/** What was never written takes no room, and reads as the fill value. This much of it is quick to go through. */
const UNWRITTEN_BYTES = 256 * MIB;

interface OpenFile {
  h5: Library;
  file: InputFile;
  matlab: boolean;
  netcdf: boolean;
  loadLzf(): void;
  /** The most records that any variable has along this dimension scale. */
  lengthOf(scale: string): number;
}

/** The library reports a failure as a stack of calls, of which the last names the cause. */
export function guarded<T>(label: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof FileError) throw error;
    const message = String((error as Error)?.message ?? error);
    const cause = [...message.matchAll(/#\d+: .* in \w+\(\): (.*)/g)].at(-1)?.[1] ?? message;
    if (cause.includes("already open")) {
      throw new FileError(
        `${label} is open for writing, or its writer never closed it. Close it, or run h5clear -s on it.`,
      );
    }
    throw corrupt(label, `HDF5 reports "${excerpt(cause)}"`);
  }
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
  if (pointer === 0) throw new FileError(`${dataset.path} has a chunk of ${length} bytes. Save it in smaller chunks.`);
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

/** The dimension scale that is attached to each axis, which is how NetCDF names it. */
export function scalesOf(dataset: Dataset, attributes: string[], rank: number): (string | undefined)[] {
  if (!attributes.includes("DIMENSION_LIST")) return [];
  try {
    return Array.from({ length: rank }, (_, axis) => dataset.get_attached_scales(axis)[0]);
  } catch {
    // A dataset that was copied from another file refers to scales that stayed behind.
    return [];
  }
}

/** A variable may end before its unlimited dimension does. NetCDF would give the rest as missing, and HDF5 not at all. */
function missingRecords(
  open: OpenFile,
  { shape, maxshape }: Metadata,
  scales: (string | undefined)[],
): string | undefined {
  for (const [axis, length] of shape?.entries() ?? []) {
    const scale = scales[axis];
    const full = scale && maxshape?.[axis] !== length ? open.lengthOf(scale) : length;
    if (full > length)
      return `has only ${length} of the ${full} records of ${excerpt(scale ?? "")}. Add [:] to its name to take those.`;
  }
  return undefined;
}

function packingOf(dataset: Dataset, names: string[]): Attributes {
  const values = PACKING_ATTRIBUTES.filter((name) => names.includes(name)).map((name) => {
    const { value, dtype } = dataset.attrs[name];
    // A scalar comes as a plain number, which would not tell that it is a float32.
    return [name, typeof value === "number" && /^[<>]f$/.test(String(dtype)) ? Float32Array.of(value) : value];
  });
  return Object.fromEntries(values);
}

export function openDataset(open: OpenFile, dataset: Dataset, label: string): StoredArray | Unreadable {
  const { h5, file, matlab } = open;
  const { metadata, filters, file_id: id, path } = dataset;
  const { datatype, external, run } = readObjectHeader(file, addressOf(h5, id, path));
  const stored = metadata.shape ?? [0];
  // MATLAB writes its column-major arrays with the axes reversed.
  const shape = matlab ? stored.toReversed() : stored;
  const typeName = matlab ? matlabTypeName(dataset, typeNameOf(metadata, datatype)) : typeNameOf(metadata, datatype);
  const length = product(stored) * metadata.size;
  const direct = run?.length === length ? run : undefined;
  // The library hands over little-endian values.
  const dtype = dtypeOf(typeName, direct !== undefined && !metadata.littleEndian, datatype);
  if (!dtype) return notReal(typeName, shape);
  const refused = (unreadable: string): Unreadable => ({ typeName, shape, unreadable });

  const plugin = filters.find(({ id }) => id > LAST_BUILT_IN_FILTER && id !== LZF);
  if (plugin) {
    const name = PLUGIN_FILTERS[plugin.id] ?? `filter ${plugin.id}`;
    return refused(`is compressed with ${name}, which cannot be read. Save it with compression="gzip".`);
  }
  if (filters.some(({ id }) => id === LZF)) open.loadLzf();
  // The data of another file would escape this file's hash, and read as zeros where it is missing.
  const source = metadata.virtual_sources?.[0]?.file_name;
  if (source !== undefined)
    return refused(`is a virtual data set, drawn from ${excerpt(source)}. Name the array there.`);
  if (external) return refused("keeps its values in an external raw file. Copy it into an ordinary data set.");
  if (length > Math.max(UNWRITTEN_BYTES, file.length * (filters.length > 0 ? MAX_RATIO : 1))) {
    return refused(
      `claims ${showShape(shape)} of ${typeName}, more than the file holds. It was never written in full.`,
    );
  }

  const attributes = matlab ? [] : h5.get_attribute_names(id, path);
  const scales = scalesOf(dataset, attributes, shape.length);
  const labels = attributes.includes("DIMENSION_LABELS") ? dataset.get_dimension_labels() : [];
  const names = shape.map((_, axis) => labels[axis] ?? scales[axis]?.split("/").at(-1));
  const axes = denseAxes(shape, matlab ? "F" : "C").map((axis, i) => ({ ...axis, name: names[i] }));
  const bytes = direct
    ? file.range(direct.start, length)
    : new ChunkedBytes(label, {
        shape: stored,
        chunk: metadata.chunks ?? stored.map(() => 1),
        size: dtype.size,
        several: true,
        load: (box, use) => guarded(label, () => readBox(h5, dataset, box, dtype.size, (read) => use(read, box.count))),
      });
  const isNetcdf = open.netcdf || attributes.some((name) => name.startsWith("_Netcdf4"));
  const defaults = isNetcdf ? { _FillValue: DEFAULT_FILLS[typeName] } : {};
  const flaw = isNetcdf ? missingRecords(open, metadata, scales) : undefined;
  return unpacked({ dtype, axes, bytes, start: 0, flaw }, { ...defaults, ...packingOf(dataset, attributes) });
}
