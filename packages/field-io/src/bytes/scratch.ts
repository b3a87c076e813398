import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemError } from "../file-error.js";
import { MIB } from "../limits.js";
import { writeFully } from "../write/destination.js";
import { type Bytes, memoryBytes } from "./bytes.js";
import { readFully } from "./input-file.js";

const IN_MEMORY = 64 * MIB;

/** Room to put data in another order. */
export interface Scratch {
  write(position: number, content: Uint8Array): void;
  read(position: number, target: Uint8Array): void;
  /** The bytes themselves where possible. They last until the next call. */
  view(position: number, length: number): Uint8Array;
  close(): void;
}

/** In memory when small, else in a temporary file that loses its name at once and so cannot be left behind. */
export function createScratch(label: string, length: number): Scratch {
  if (length <= IN_MEMORY) {
    const memory = new Uint8Array(length);
    return {
      write: (position, content) => memory.set(content, position),
      read: memoryBytes(memory).read,
      view: (position, count) => memory.subarray(position, position + count),
      close() {},
    };
  }
  const refusal = (error: unknown): unknown =>
    systemError(
      error,
      `reorder ${label} in ${tmpdir()} (set TMPDIR to a folder with ${Math.ceil(length / MIB)} MB free)`,
    );
  let room = new Uint8Array(0);
  let descriptor: number;
  try {
    const folder = mkdtempSync(join(tmpdir(), "rb-"));
    descriptor = openSync(join(folder, "scratch"), "w+");
    rmSync(folder, { recursive: true });
  } catch (error) {
    throw refusal(error);
  }
  return {
    write(position, content) {
      try {
        writeFully(descriptor, content, position);
      } catch (error) {
        throw refusal(error);
      }
    },
    read: (position, target) => void readFully(descriptor, position, target),
    view(position, count) {
      if (room.length < count) room = new Uint8Array(count);
      readFully(descriptor, position, room.subarray(0, count));
      return room.subarray(0, count);
    },
    close() {
      if (descriptor >= 0) closeSync(descriptor);
      descriptor = -1;
    },
  };
}

/** Goes through a stream once, and keeps what it has passed so that it can be read in any order. */
export function spooled(label: string, stream: Bytes): Bytes {
  let scratch: Scratch | undefined;
  let kept = 0;
  return {
    length: stream.length,
    sequential: true,
    async read(position, target) {
      scratch ??= createScratch(label, stream.length);
      while (kept < position + target.length) {
        const block = new Uint8Array(Math.min(MIB, stream.length - kept));
        await stream.read(kept, block);
        scratch.write(kept, block);
        kept += block.length;
      }
      scratch.read(position, target);
    },
    close: () => scratch?.close(),
  };
}
