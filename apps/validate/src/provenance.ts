import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import type { Card } from "@rb/trust-check";
import { BadInputError, messageOf } from "./bad-input.js";

export interface Input {
  role: string;
  path: string;
}

/** Fits the processor's cache, and is hashed in well under a millisecond. */
const CHUNK_BYTES = 1 << 18;
const CHUNKS_BETWEEN_YIELDS = 8;

/** Relative for a file under the working directory, so that a card can be verified in another checkout. */
export function shownPath(path: string): string {
  const inside = relative(".", path);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? resolve(path) : inside.replaceAll(sep, "/");
}

/** Yields to the event loop as it goes, so that worker threads stay fed. */
export async function sha256(path: string, stop?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = reading(path, () => openSync(path, "r"));
  try {
    for (let chunks = 1; ; chunks++) {
      const length = reading(path, () => readSync(descriptor, chunk));
      if (length === 0) return hash.digest("hex");
      hash.update(chunk.subarray(0, length));
      if (chunks % CHUNKS_BETWEEN_YIELDS === 0) await yieldToEvents();
      stop?.throwIfAborted();
    }
  } finally {
    closeSync(descriptor);
  }
}

function reading<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new BadInputError(`Cannot read ${shownPath(path)}: ${messageOf(error)}`);
  }
}

/** The files that a card rests on, each once. Make it before reading their data. */
export class InputFiles {
  readonly #files = new Map<string, { roles: Set<string>; before: Stats; sha256?: string }>();

  constructor(inputs: Input[]) {
    for (const { role, path } of inputs) {
      const shown = shownPath(path);
      const file = this.#files.get(shown) ?? { roles: new Set(), before: reading(path, () => statSync(path)) };
      file.roles.add(role);
      // A pipe, such as a problem on standard input, cannot be read a second time.
      if (file.before.isFile()) this.#files.set(shown, file);
    }
  }

  async hash(stop?: AbortSignal): Promise<void> {
    for (const [path, file] of this.#files) file.sha256 ??= await sha256(path, stop);
  }

  /** Refuses a file that was written to meanwhile: its hash may not be that of the data that were judged. */
  async records(): Promise<Card["provenance"]["inputs"]> {
    await this.hash();
    return [...this.#files].map(([path, { roles, before, sha256 = "" }]) => {
      const after = reading(path, () => statSync(path));
      if (after.mtimeMs !== before.mtimeMs || after.size !== before.size || after.ino !== before.ino) {
        throw new BadInputError(`${path} changed while it was being read. Run again once it is complete.`);
      }
      return { path, role: [...roles].join(", "), bytes: before.size, sha256 };
    });
  }
}
