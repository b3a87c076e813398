// safetensors: a 64-bit length, a JSON header of that length, then little-endian arrays in C order.
import type { InputFile } from "../bytes/input-file.js";
import { corrupt } from "../file-error.js";
import { LIMITS } from "../limits.js";
import { type Contents, denseAxes, isShape, storedArray } from "./stored-array.js";

const PREFIXES: Record<string, string> = { F: "float", BF: "bfloat", I: "int", U: "uint", C: "complex" };

function typeNameOf(dtype: string): string {
  if (dtype === "F8_E4M3") return "float8_e4m3fn";
  return dtype.replace(/^(F|BF|I|U|C)(?=\d)/, (prefix) => PREFIXES[prefix]).toLowerCase();
}

function parseHeader(file: InputFile, length: number): Record<string, Record<string, unknown> | null> {
  if (length > LIMITS.headerBytes) throw corrupt(file.label, `it claims a header of ${length} bytes`);
  const text = file.buffer(8, length).toString();
  try {
    return JSON.parse(text);
  } catch {
    throw corrupt(file.label, "its safetensors header is not JSON");
  }
}

export function safetensorsContents(file: InputFile): Contents {
  const headerLength = file.buffer(0, 4).readUInt32LE();
  const arrays: Contents["arrays"] = new Map();
  const extents: number[][] = [];
  for (const [key, entry] of Object.entries(parseHeader(file, headerLength))) {
    if (key === "__metadata__") continue;
    const { dtype, shape, data_offsets: extent } = entry ?? {};
    if (typeof dtype !== "string" || !isShape(shape) || !isShape(extent) || extent.length !== 2) {
      throw corrupt(file.label, "an entry of its header lacks a type, a shape or a place");
    }
    extents.push(extent);
    const place = { start: 8 + headerLength + extent[0], size: extent[1] - extent[0] };
    const header = { typeName: typeNameOf(dtype), axes: denseAxes(shape), ...place };
    arrays.set(key, async (label) => storedArray(label, file.range(), header));
  }
  // The format demands that the arrays fill the file, without gaps or overlaps.
  extents.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const filled = extents.reduce((end, [from, to]) => (from === end ? to : NaN), 0);
  if (8 + headerLength + filled !== file.length) throw corrupt(file.label, "its arrays do not fill it exactly");
  return { format: "safetensors", arrays };
}
