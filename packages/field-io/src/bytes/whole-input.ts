import { FileError } from "../file-error.js";
import { LIMITS, MIB } from "../limits.js";
import { resolvePath } from "../write/real-path.js";
import { InputFile } from "./input-file.js";

/** Opens a file for as long as `read` runs. */
export async function withInput<T>(path: string, base: string, read: (file: InputFile) => T | Promise<T>): Promise<T> {
  const file = new InputFile(resolvePath(base, path), path);
  try {
    return await read(file);
  } finally {
    file.close();
  }
}

/** The first bytes, which tell the format. */
export function headOf(file: InputFile): string {
  if (file.length === 0) throw new FileError(`${file.label} is empty. Copy or save it again.`);
  return file.buffer(0, Math.min(file.length, 512)).toString("latin1");
}

/** Meshes and sparse matrices are needed whole. The solvers' 4 GiB would not hold a larger one. */
export const WHOLE_BYTES = 4 * LIMITS.textBytes;

export function wholeContent(file: InputFile): Buffer {
  if (file.length <= WHOLE_BYTES) return file.buffer(0, file.length);
  const [size, limit] = [Math.ceil(file.length / MIB), WHOLE_BYTES / MIB];
  throw new FileError(`${file.label} has ${size} MiB; the limit is ${limit} MiB. Save it in a binary format.`);
}
