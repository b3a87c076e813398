import { closeSync, fstatSync, openSync, read as readLater, readSync, statSync } from "node:fs";
import { corrupt, FileError, systemError } from "../file-error.js";
import { MIB } from "../limits.js";
import { type Bytes, requireRange } from "./bytes.js";

const LONGEST_READ = 1024 * MIB;
/** A read this long mostly waits for fresh pages of memory, which Node's four threads for files can fetch at once. */
const [LONG_READ, PARTS] = [16 * MIB, 4];

/** Returns false if the file ends first. */
export function readFully(descriptor: number, position: number, target: Uint8Array): boolean {
  for (let done = 0; done < target.length; ) {
    const count = readSync(descriptor, target, done, Math.min(target.length - done, LONGEST_READ), position + done);
    if (count === 0) return false;
    done += count;
  }
  return true;
}

export class InputFile {
  readonly length: number;
  #descriptor: number;

  constructor(
    readonly path: string,
    readonly label: string,
  ) {
    try {
      const status = statSync(path);
      if (!status.isFile()) {
        throw new FileError(`${label} is ${status.isDirectory() ? "a folder" : "a pipe or device"}. Name a file.`);
      }
      this.#descriptor = openSync(path, "r");
      this.length = fstatSync(this.#descriptor).size;
    } catch (error) {
      throw systemError(error, `read ${label}`);
    }
  }

  read(position: number, target: Uint8Array): void {
    try {
      if (!readFully(this.#descriptor, position, target)) throw corrupt(this.label, "it ends too early");
    } catch (error) {
      throw systemError(error, `read ${this.label}`);
    }
  }

  buffer(position: number, length: number): Buffer {
    requireRange(this.label, this.length, position, length);
    const buffer = Buffer.allocUnsafe(length);
    this.read(position, buffer);
    return buffer;
  }

  range(start = 0, length = this.length): Bytes {
    requireRange(this.label, this.length, start, length);
    const read: Bytes["read"] = (position, target) =>
      target.length < LONG_READ ? this.read(start + position, target) : this.#readInParts(start + position, target);
    return { length, sequential: false, read };
  }

  async #readInParts(position: number, target: Uint8Array): Promise<void> {
    const length = Math.min(Math.ceil(target.length / PARTS), LONGEST_READ);
    const parts = Array.from({ length: Math.ceil(target.length / length) }, (_, i) => {
      const part = target.subarray(i * length, (i + 1) * length);
      return new Promise<number>((resolve) => {
        readLater(this.#descriptor, part, 0, part.length, position + i * length, (error, count) =>
          resolve(error ? 0 : count),
        );
      });
    });
    // What failed or fell short is read again in the plain way, which tells why.
    const counts = await Promise.all(parts);
    if (counts.reduce((sum, count) => sum + count) < target.length) this.read(position, target);
  }

  close(): void {
    if (this.#descriptor >= 0) closeSync(this.#descriptor);
    this.#descriptor = -1;
  }
}
