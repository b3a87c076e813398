import { LONGEST_DECIMAL, writeDecimal } from "./decimal.js";

const encoder = new TextEncoder();

/** A text that is written again and again, eight bytes at a time. No eight bytes of UTF-8 spell a NaN. */
export interface Literal {
  words: number[];
  length: number;
}

export function literal(text: string): Literal {
  const bytes = encoder.encode(text);
  const padded = new Uint8Array(8 * Math.ceil(bytes.length / 8));
  padded.set(bytes);
  const view = new DataView(padded.buffer);
  return {
    words: Array.from({ length: padded.length / 8 }, (_, i) => view.getFloat64(8 * i, true)),
    length: bytes.length,
  };
}

/** JSON as UTF-8. Joining and encoding as many small strings would take longer than a small query's bracket. */
export class JsonBytes {
  length = 0;
  #room = 1 << 12;
  #bytes = new Uint8Array(this.#room);
  #view = new DataView(this.#bytes.buffer);

  literal({ words, length }: Literal): void {
    const view = this.#withRoom(length + 8);
    const at = this.length;
    for (let i = 0; i < words.length; i++) view.setFloat64(at + 8 * i, words[i], true);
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
    if (this.length + more > this.#room) {
      const larger = new Uint8Array(2 * (this.length + more));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#room = larger.length;
      this.#view = new DataView(larger.buffer);
    }
    return this.#view;
  }
}
