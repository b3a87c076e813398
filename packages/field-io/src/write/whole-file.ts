import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { FileError, systemError } from "../file-error.js";

const unfinished = new Set<WholeFile>();

function abortAll(): void {
  for (const file of unfinished) file.abort();
}

/** Where a write to this path lands, even through a link to a file that does not exist yet. */
function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/** Node's recursive mkdir never returns where a parent exists but takes no new entry, as under /proc. */
function makeFolder(path: string): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!existsSync(path)) throw error;
  }
}

/**
 * A file that is written whole or not at all: the content goes to a temporary file beside the target, and commit()
 * renames it. One that is not committed is removed when the process exits. A device or pipe is written in place.
 */
export class WholeFile {
  #descriptor = -1;
  #rename: { from: string; to: string } | undefined;

  constructor(readonly path: string) {
    this.#attempt(() => {
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) {
        this.#descriptor = openSync(path, "w");
        return;
      }
      const to = followLinks(resolve(path));
      const from = join(dirname(to), `.rb-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
      makeFolder(dirname(to));
      this.#descriptor = openSync(from, "wx");
      this.#rename = { from, to };
      if (unfinished.size === 0) process.on("exit", abortAll);
      unfinished.add(this);
      if (existing) fchmodSync(this.#descriptor, existing.mode);
    });
  }

  /** Without a position, after what was last written without one. */
  write(content: string | Uint8Array, position?: number): void {
    this.#requireOpen();
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    this.#attempt(() => {
      for (let done = 0; done < bytes.length; ) {
        const at = position === undefined ? null : position + done;
        done += writeSync(this.#descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), at);
      }
    });
  }

  commit(): void {
    this.#requireOpen();
    this.#attempt(() => {
      if (this.#rename) fsyncSync(this.#descriptor);
      this.#closeDescriptor();
      if (this.#rename) renameSync(this.#rename.from, this.#rename.to);
      this.#rename = undefined;
    });
    this.abort();
  }

  /** Leaves the target as it was. Does nothing after commit(). */
  abort(): void {
    this.#closeDescriptor();
    if (this.#rename) rmSync(this.#rename.from, { force: true });
    this.#rename = undefined;
    if (unfinished.delete(this) && unfinished.size === 0) process.off("exit", abortAll);
  }

  #closeDescriptor(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = -1;
    if (descriptor >= 0) closeSync(descriptor);
  }

  #requireOpen(): void {
    if (this.#descriptor < 0) throw new FileError(`Cannot write ${this.path}: it was committed or aborted already.`);
  }

  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.abort();
      throw systemError(error, `write ${this.path}`);
    }
  }
}

export function writeWholeFile(path: string, content: string | Uint8Array): void {
  const file = new WholeFile(path);
  file.write(content);
  file.commit();
}
