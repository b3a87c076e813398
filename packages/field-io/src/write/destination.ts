import { accessSync, constants, fstatSync, type Stats, statSync, writeSync } from "node:fs";
import { basename, dirname } from "node:path";
import { FileError, systemError } from "../file-error.js";
import { linkTarget, realPath } from "./real-path.js";

/** Where a write to some path lands. Only a file can be replaced; the others are written in place. */
export type Destination =
  { kind: "descriptor"; descriptor: number } | { kind: "device" } | { kind: "file"; path: string; existing?: Stats };

const DESCRIPTOR_FOLDER = new RegExp(`^(/dev|/proc/${process.pid}(/task/\\d+)?)/fd$`);
const STANDARD_STREAMS = [1, 2];
const NOTHING = new Uint8Array(0);
/** How long to wait for a reader that is behind. */
const FULL_PIPE_MS = 1;

/** Refuses a path that cannot be written, as far as that can be told without touching it. */
export function destinationOf(path: string): Destination {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (/(^|\/)\.{0,2}$/.test(path) || existing?.isDirectory()) {
      throw new FileError(`Cannot write ${path}: give the name of a file, not of a folder.`);
    }
    const descriptor = existing && (namedDescriptor(path) ?? redirectedStream(existing));
    if (descriptor !== undefined) {
      // Fails if it is open only for reading.
      if (existing?.isFile()) writeSync(descriptor, NOTHING);
      return { kind: "descriptor", descriptor };
    }
    if (existing) accessSync(path, constants.W_OK);
    return existing && !existing.isFile() ? { kind: "device" } : { kind: "file", path: realPath(path), existing };
  } catch (error) {
    throw systemError(error, `write ${path}`);
  }
}

/** /dev/stdout and /dev/fd/3 stand for what the shell has opened. Opened anew, a log would lose its earlier lines. */
function namedDescriptor(path: string): number | undefined {
  if (DESCRIPTOR_FOLDER.test(realPath(dirname(path)))) return Number(basename(path));
  const target = linkTarget(path);
  return target === undefined ? undefined : namedDescriptor(target);
}

function redirectedStream(file: Stats): number | undefined {
  if (!file.isFile()) return undefined;
  return STANDARD_STREAMS.find((descriptor) => {
    const stream = fstatSync(descriptor);
    return stream.dev === file.dev && stream.ino === file.ino;
  });
}

/** The bytes that `write` took, which are none while a pipe is full. */
function taken(write: () => number): number {
  try {
    return write();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_MS);
    return 0;
  }
}

/** Writes all of it or throws. One call of the system's may write only a part, and `process.stdout` loses the rest. */
export function writeFully(descriptor: number, content: string | Uint8Array, position?: number): void {
  // Text mostly goes in one call, which is three times as fast as through a buffer.
  let done = typeof content === "string" ? taken(() => writeSync(descriptor, content, position)) : 0;
  if (done === Buffer.byteLength(content)) return;
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  while (done < bytes.length) {
    const at = position === undefined ? null : position + done;
    done += taken(() => writeSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), at));
  }
}
