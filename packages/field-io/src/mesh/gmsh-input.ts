import { corrupt, type FileError } from "../file-error.js";
import { Scanner } from "../text/scanner.js";

/** The three kinds of number in a .msh file, which are all the same in its text form. */
export interface GmshNumbers {
  int(): number;
  size(): number;
  double(): number;
  /** Fills an array with the next sizes. */
  sizes(out: Float64Array): Float64Array;
  /** A `size` that counts things of at least `each` numbers, checked against the rest of the file. */
  count(each?: number): number;
  error(what: string): FileError;
}

export class TextNumbers extends Scanner implements GmshNumbers {
  int(): number {
    return this.number();
  }

  size(): number {
    return this.number();
  }

  double(): number {
    return this.number();
  }

  sizes(out: Float64Array): Float64Array {
    for (let i = 0; i < out.length; i++) out[i] = this.number();
    return out;
  }

  count(each = 1): number {
    const count = this.number();
    this.requireRoom(count, 2 * each);
    return count;
  }
}

/** Reads on from the text's position, and moves it. */
export class BinaryNumbers implements GmshNumbers {
  readonly #view: DataView;
  readonly #little: boolean;

  /** The file's next bytes are the number 1, which shows their order. */
  constructor(
    private readonly text: Scanner,
    private readonly sizeBytes: number,
  ) {
    this.#view = new DataView(text.bytes.buffer, text.bytes.byteOffset, text.bytes.length);
    this.#little = text.bytes[text.position] === 1;
    if (this.int() !== 1 || (sizeBytes !== 4 && sizeBytes !== 8)) throw this.error("its header is damaged");
  }

  int(): number {
    return this.#view.getInt32(this.#take(4), this.#little);
  }

  size(): number {
    return this.sizes(new Float64Array(1))[0];
  }

  sizes(out: Float64Array): Float64Array {
    const [view, little, bytes] = [this.#view, this.#little, this.sizeBytes];
    const start = this.#take(out.length * bytes);
    const [low, high] = little ? [start, start + 4] : [start + bytes - 4, start];
    for (let i = 0; i < out.length; i++) {
      const upper = bytes === 8 ? view.getUint32(high + i * bytes, little) : 0;
      out[i] = view.getUint32(low + i * bytes, little) + upper * 2 ** 32;
    }
    return out;
  }

  double(): number {
    return this.#view.getFloat64(this.#take(8), this.#little);
  }

  count(each = 1): number {
    const count = this.size();
    if (4 * each * count > this.text.end - this.text.position) throw this.error(`it claims ${count} entries`);
    return count;
  }

  error(what: string): FileError {
    return corrupt(this.text.label, `at byte ${this.text.position}, ${what}`);
  }

  #take(bytes: number): number {
    const at = this.text.position;
    if (at + bytes > this.text.end) throw corrupt(this.text.label, "it ends too early");
    this.text.position = at + bytes;
    return at;
  }
}

/** From the tags of nodes or elements, which may have gaps and come in any order, to their places. */
export class Places {
  readonly #least: number = Infinity;
  /** Where the tags are close together, a table takes the place of the map. */
  readonly #table: Int32Array = new Int32Array(0);
  readonly #map: Map<number, number> | undefined;

  constructor(tags: ArrayLike<number>) {
    let most = 0;
    for (let i = 0; i < tags.length; i++) {
      this.#least = Math.min(this.#least, tags[i]);
      most = Math.max(most, tags[i]);
    }
    const span = most - this.#least;
    if (Number.isInteger(span) && span < 16 * tags.length) {
      this.#table = new Int32Array(span + 1).fill(-1);
      for (let i = 0; i < tags.length; i++) this.#table[tags[i] - this.#least] = i;
    } else this.#map = new Map(Array.from(tags, (tag, place) => [tag, place]));
  }

  /** -1 for what is no tag. */
  of(tag: number): number {
    return (this.#map ? this.#map.get(tag) : this.#table[tag - this.#least]) ?? -1;
  }
}
