import { LONGEST_DECIMAL, writeDecimal } from "./decimal.js";

const encoder = new TextEncoder();

/** A text that is written again and again, as whole words of UTF-8. */
export interface Literal {
  words: Int32Array;
  length: number;
}

export function literal(text: string): Literal {
  const bytes = encoder.encode(text);
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  for (const [i, byte] of bytes.entries()) words[i >> 2] |= byte << (8 * (i & 3));
  return { words, length: bytes.length };
}

/** JSON as UTF-8. Joining and encoding as many small strings would take longer than a small query's bracket. */
export class JsonBytes {
  length = 0;
  #bytes = new Uint8Array(1 << 12);
  #view = new DataView(this.#bytes.buffer);

  literal({ words, length }: Literal): void {
    const view = this.#withRoom(length + 4);
    const at = this.length;
    for (let i = 0; i < words.length; i++) view.setInt32(at + 4 * i, words[i], true);
    this.length = at + length;
  }

  /** A finite one. */
  number(value: number): void {
    this.length = writeDecimal(this.#withRoom(LONGEST_DECIMAL), this.length, value);
  }

  text(text: string): void {
    this.#withRoom(3 * text.length);
    this.length += encoder.encodeInto(text, this.#bytes.subarray(this.length)).written;
  }

  /** What was written since the last call. It is good until the next write. */
  take(): Uint8Array {
    const written = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return written;
  }

  #withRoom(more: number): DataView {
    if (this.length + more > this.#bytes.length) {
      const larger = new Uint8Array(2 * (this.length + more));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    return this.#view;
  }
}
