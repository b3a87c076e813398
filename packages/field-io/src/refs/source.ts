import type { Checksums } from "../bytes/bytes.js";
import { type Field, type Floats, product, showShape, unravel } from "../field.js";
import { FileError } from "../file-error.js";
import type { ArrayFile } from "../formats/array-file.js";
import { type StoredArray, shapeOf } from "../formats/stored-array.js";
import { MIB } from "../limits.js";
import { countOf, type Layout } from "./layout.js";
import type { SampleReader } from "./sample-reader.js";

export interface ReadOptions {
  /** Put the samples in a SharedArrayBuffer. */
  shared?: boolean;
  /** Put them in this buffer if it is large enough. Used memory is much faster than fresh. */
  into?: ArrayBufferLike;
}

export interface SourceParts {
  label: string;
  files: string[];
  file?: ArrayFile;
  array: StoredArray;
  layout: Layout;
  reader: SampleReader;
  /** The only samples that will be read. */
  queries?: readonly [number, number];
  levels?: readonly number[];
  scale?: number | Source;
  offset?: number | Source;
}

/** A shorter operand is repeated (one sample for all) or stretched (one number a sample). */
interface Operand {
  values: Floats;
  sampleStep: number;
  cellStep: number;
}

function rescale(out: Floats, cells: number, scale: Operand, offset: Operand): void {
  const [a, b] = [scale.values, offset.values];
  for (let sample = 0, at = 0; at < out.length; sample++) {
    let [i, j] = [sample * scale.sampleStep, sample * offset.sampleStep];
    for (const end = at + cells; at < end; at++, i += scale.cellStep, j += offset.cellStep) {
      out[at] = out[at] * a[i] + b[j];
    }
  }
}

/** An open REF: samples in physical units and C order, read a few at a time. */
export class Source {
  /** The REF's "file:key", as the user wrote it. */
  readonly label: string;
  /** The absolute paths that it reads, those of its scale and offset too. */
  readonly files: string[];
  /** Of one sample. It is [] when the file holds one number a query. */
  readonly shape: number[];
  readonly count: number;
  /** It has no query axis, or one of length 1, and so serves every query. */
  readonly shared: boolean;
  /** It gives the 0 and 1 of a boolean array. */
  readonly boolean: boolean;
  /** Any thread may open a random source and read any range. Open a sequential one once, and read it in order. */
  readonly access: "random" | "sequential";
  readonly #parts: SourceParts;
  readonly #operands: Source[];
  readonly #Floats: Float32ArrayConstructor | Float64ArrayConstructor;
  readonly #sharedOperands = new Map<Source, Floats>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(parts: SourceParts) {
    const { array, layout, levels, scale, offset } = parts;
    const asStored = levels === undefined && scale === undefined && offset === undefined;
    this.#parts = parts;
    this.#operands = [scale, offset].filter((value) => value instanceof Source);
    this.#Floats = asStored && array.dtype.narrow ? Float32Array : Float64Array;
    this.label = parts.label;
    this.files = parts.files;
    this.shape = shapeOf(layout.cellAxes);
    this.count = Math.max(countOf(layout), ...this.#operands.map((operand) => operand.count));
    this.shared = this.count === 1;
    this.boolean = asStored && array.dtype.name === "bool";
    // Each thread can read a shared operand for itself, if it is in a file.
    const sequential = this.#operands.some(
      (operand) => operand.access === "sequential" && !(operand.shared && operand.#parts.file),
    );
    this.access = sequential || parts.reader.sequential ? "sequential" : "random";
  }

  /** Samples start to end - 1, end to end. Call verify() before relying on them. */
  read(start: number, end: number, options: ReadOptions = {}): Promise<Floats> {
    return this.#inTurn(() => this.#read(start, end, options));
  }

  /** A shared source gives its one sample for any index. */
  async sample(index: number): Promise<Field> {
    const at = this.shared ? 0 : index;
    return { shape: this.shape, data: await this.read(at, at + 1) };
  }

  /** The samples, `size` at a time. Verifies the file after the last. */
  async *batches(
    options: { start?: number; end?: number; size?: number } = {},
  ): AsyncGenerator<{ start: number; fields: Field[] }> {
    const cells = product(this.shape);
    const [first, last] = this.#range();
    const { start = first, end = last, size = Math.ceil(MIB / 4 / cells) } = options;
    if (!(size >= 1)) throw new RangeError(`A batch holds at least one sample, not ${size}.`);
    for (let at = start; at < end; at += size) {
      const data = await this.read(at, Math.min(at + size, end));
      const fields = Array.from({ length: data.length / cells }, (_, i) => ({
        shape: this.shape,
        data: data.subarray(i * cells, (i + 1) * cells),
      }));
      yield { start: at, fields };
    }
    await this.verify();
  }

  /** Throws unless the file's checksums hold. It reads only what neither this thread nor the `others` have summed. */
  verify(others: readonly Checksums[] = []): Promise<void> {
    return this.#inTurn(async () => {
      await this.#parts.array.bytes.verify?.(others);
      for (const operand of this.#operands) await operand.verify(others);
    });
  }

  /** What this thread has summed since the last call, for verify() in another. */
  checksums(): Checksums {
    const own = this.#parts.array.bytes.checksums?.() ?? {};
    return mergeChecksums([own, ...this.#operands.map((operand) => operand.checksums())]);
  }

  close(): void {
    for (const operand of this.#operands) operand.close();
    this.#parts.reader.close?.();
    this.#parts.file?.close();
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(job);
    this.#queue = result.catch(() => {});
    return result;
  }

  #range(): [number, number] {
    const [first, end] = (!this.shared && this.#parts.queries) || [0, Infinity];
    return [first, Math.min(end, this.count)];
  }

  async #read(start: number, end: number, { shared, into }: ReadOptions): Promise<Floats> {
    const [first, last] = this.#range();
    if (!(Number.isInteger(start) && Number.isInteger(end) && first <= start && start <= end && end <= last)) {
      throw new FileError(`${this.label} is open for samples ${first}:${last}, which do not include ${start}:${end}.`);
    }
    const { layout, reader, levels, scale, offset } = this.#parts;
    const cells = product(this.shape);
    const size = (end - start) * cells * this.#Floats.BYTES_PER_ELEMENT;
    const buffer = into && into.byteLength >= size ? into : new (shared ? SharedArrayBuffer : ArrayBuffer)(size);
    const out = new this.#Floats(buffer as ArrayBuffer, 0, (end - start) * cells);
    if (start === end) return out;

    if (countOf(layout) > 1) await reader.read(start, out);
    else {
      await reader.read(0, out.subarray(0, cells));
      for (let at = cells; at < out.length; at += cells) out.copyWithin(at, 0, cells);
    }
    if (levels) this.#applyLevels(out, start, levels);
    if (scale !== undefined || offset !== undefined) {
      rescale(out, cells, await this.#operand(scale ?? 1, start, end), await this.#operand(offset ?? 0, start, end));
    }
    return out;
  }

  /** NaN stays NaN, since it may mark an inactive cell. */
  #applyLevels(out: Floats, start: number, levels: readonly number[]): void {
    for (let i = 0; i < out.length; i++) {
      const stored = out[i];
      if (stored === 0 || stored === 1) out[i] = levels[stored | 0];
      else if (!Number.isNaN(stored)) {
        const [sample, ...cell] = unravel(i, [Infinity, ...this.shape]);
        throw new FileError(
          `${this.label}: "levels" is for an array of 0 and 1, but query ${start + sample}, ` +
            `cell ${showShape(cell)} holds ${stored}. Use "scale" and "offset" instead.`,
        );
      }
    }
  }

  async #operand(value: number | Source, start: number, end: number): Promise<Operand> {
    if (typeof value === "number") return { values: Float64Array.of(value), sampleStep: 0, cellStep: 0 };
    const cellStep = value.shape.length > 0 ? 1 : 0;
    if (!value.shared) return { values: await value.read(start, end), sampleStep: product(value.shape), cellStep };
    const values = this.#sharedOperands.get(value) ?? (await value.read(0, 1));
    this.#sharedOperands.set(value, values);
    return { values, sampleStep: 0, cellStep };
  }
}

export function mergeChecksums(all: readonly Checksums[]): Checksums {
  const merged: Checksums = {};
  for (const [id, pieces] of all.flatMap((sums) => Object.entries(sums)))
    merged[id] = [...(merged[id] ?? []), ...pieces];
  return merged;
}
