import { memoryBytes } from "../bytes/bytes.js";
import { bytesOf, product, showShape } from "../field.js";
import { FileError } from "../file-error.js";
import { ArrayFile } from "../formats/array-file.js";
import { denseAxes, isShape, type StoredArray, storedArray } from "../formats/stored-array.js";
import { type ArrayRef, type CheckedRef, checkedRef, locate, type Ref, refFiles } from "./ref.js";

/** A REF whose array has been found. What its axes mean is still open. */
export interface OpenArray {
  ref: CheckedRef;
  base?: string;
  /** All that the REF reads. */
  files: string[];
  /** Absent for an array in memory. */
  file?: ArrayFile;
  array: StoredArray;
}

function inMemory(label: string, { shape, data }: ArrayRef): StoredArray {
  if (!isShape(shape) || data?.length !== product(shape)) {
    throw new FileError(
      `${label} has ${data?.length} values, which do not fill the shape ${showShape([shape].flat())}.`,
    );
  }
  const floats = data instanceof Float32Array || data instanceof Float64Array ? data : Float64Array.from(data);
  const header = { typeName: `float${8 * floats.BYTES_PER_ELEMENT}`, axes: denseAxes(shape) };
  // Sequential, because no other thread can open it.
  return storedArray(label, { ...memoryBytes(bytesOf(floats)), sequential: true }, header) as StoredArray;
}

export async function openArray(given: Ref, base?: string, nameInMemory?: string): Promise<OpenArray> {
  const ref = checkedRef(given, nameInMemory);
  const files = refFiles(given, base);
  if (typeof ref.from !== "string") return { ref, base, files, array: inMemory(ref.label, ref.from) };
  const { path, name, key } = locate(ref.from, base);
  const file = await ArrayFile.open(path, name);
  try {
    const array = await file.find(key);
    if ("unreadable" in array) throw new FileError(`${ref.label} ${array.unreadable}`);
    return { ref, base, files, file, array };
  } catch (error) {
    file.close();
    throw error;
  }
}
