import { pipeline } from "node:stream";
import { createInflate, createInflateRaw } from "node:zlib";
import { corrupt, FileError } from "../file-error.js";
import { MIB } from "../limits.js";
import { type Bytes, readBuffer } from "./bytes.js";

/** Deflate spends at least two bits on a run of 258 bytes. */
const MAX_RATIO = 1032;

export function requireInflatable(label: string, packedLength: number, length: number): void {
  if (length > MAX_RATIO * packedLength) throw corrupt(label, `${packedLength} bytes claim to inflate to ${length}`);
}

/** What a deflate stream inflates to. A read that goes back starts again from the beginning. */
export class InflatedBytes implements Bytes {
  readonly sequential = true;
  #chunks: AsyncIterator<Buffer> | undefined;
  #chunk: Uint8Array = new Uint8Array(0);
  #chunkStart = 0;
  #verified = false;

  constructor(
    private readonly label: string,
    private readonly packed: Bytes,
    readonly length: number,
    private readonly wrapper: "raw" | "zlib",
  ) {
    requireInflatable(label, packed.length, length);
  }

  async read(position: number, target: Uint8Array): Promise<void> {
    if (position < this.#chunkStart) this.close();
    for (let done = 0; done < target.length; ) {
      const from = position + done - this.#chunkStart;
      const part = this.#chunk.subarray(from, from + target.length - done);
      target.set(part, done);
      done += part.length;
      if (done < target.length && !(await this.#advance())) throw corrupt(this.label, "its data end too early");
    }
  }

  /** zlib compares its Adler-32 at the end of the stream. */
  async verify(): Promise<void> {
    while (!this.#verified) this.#verified = !(await this.#advance());
  }

  close(): void {
    void this.#chunks?.return?.();
    this.#chunks = undefined;
    this.#chunk = new Uint8Array(0);
    this.#chunkStart = 0;
  }

  async #advance(): Promise<boolean> {
    this.#chunks ??= this.#inflate();
    try {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#chunkStart += this.#chunk.length;
      this.#chunk = next.value;
      if (this.#chunkStart > this.length) throw corrupt(this.label, "it inflates to more than it declares");
      return true;
    } catch (error) {
      // A failed stream would look finished to the next read.
      this.close();
      throw error instanceof FileError ? error : corrupt(this.label, (error as Error).message);
    }
  }

  #inflate(): AsyncIterator<Buffer> {
    const { label, packed } = this;
    async function* input(): AsyncGenerator<Buffer> {
      for (let at = 0; at < packed.length; at += MIB) {
        yield readBuffer(label, packed, at, Math.min(MIB, packed.length - at));
      }
    }
    const create = this.wrapper === "raw" ? createInflateRaw : createInflate;
    const inflater = create({ chunkSize: Math.min(MIB, this.length + 64) });
    // Errors reach the reader through the iterator.
    return pipeline(input, inflater, () => {})[Symbol.asyncIterator]();
  }
}
