// MAT files of level 5 (MATLAB's -v6 and -v7, and scipy.io.savemat), after MathWorks' "MAT-File Format".
import { constants, inflateSync } from "node:zlib";
import { type Bytes, memoryBytes, readBuffer, requireRange } from "../bytes/bytes.js";
import { InflatedBytes } from "../bytes/inflated.js";
import type { InputFile } from "../bytes/input-file.js";
import { product } from "../field.js";
import { corrupt } from "../file-error.js";
import { MIB } from "../limits.js";
import { type Contents, denseAxes, isShape, notReal, storedArray } from "./stored-array.js";

const MATRIX = 14;
const COMPRESSED = 15;
/** By data type. MATLAB stores a double array in the smallest of these that holds its values. */
const STORED_TYPES: Record<number, string> = {
  1: "int8",
  2: "uint8",
  3: "int16",
  4: "uint16",
  5: "int32",
  6: "uint32",
  7: "float32",
  9: "float64",
  12: "int64",
  13: "uint64",
};
const STRUCT = 2;
const OPAQUE = 17;
const OTHER_CLASSES: Record<number, string> = { 1: "cell", 2: "struct array", 4: "char", 5: "sparse" };
const isNumeric = (arrayClass: number): boolean => arrayClass >= 6 && arrayClass <= 15;
const COMPLEX = 0x800;
const LOGICAL = 0x200;
const MAX_DEPTH = 32;

interface Element {
  type: number;
  start: number;
  size: number;
  /** Where the next element starts. */
  next: number;
}

/** Walks the elements of one variable. */
class Variable {
  constructor(
    private readonly label: string,
    private readonly bigEndian: boolean,
    private readonly arrays: Contents["arrays"],
    /** The bytes to find the headers in, and a way to open them again for each array that is read. */
    private readonly bytes: Bytes,
    private readonly reopen: (label: string) => Bytes,
  ) {}

  async addMatrix(at: number, end: number, key: string | undefined, depth: number): Promise<number> {
    const matrix = await this.#element(at, end);
    if (matrix.type !== MATRIX || depth > MAX_DEPTH) throw corrupt(this.label, "a variable is not a matrix");
    const limit = matrix.start + matrix.size;
    if (matrix.size === 0) return matrix.next;

    const flagsElement = await this.#element(matrix.start, limit);
    const [flags] = await this.#words(flagsElement);
    const arrayClass = flags & 0xff;
    // An object of a MATLAB class has no dimensions here.
    const second = await this.#element(flagsElement.next, limit);
    const shape = arrayClass === OPAQUE ? [] : await this.#words(second);
    const nameElement = arrayClass === OPAQUE ? second : await this.#element(second.next, limit);
    const name = key ?? (await this.#content(nameElement)).toString();
    if (!isShape(shape)) throw corrupt(this.label, "a variable has no valid shape");
    if (name === "") return matrix.next; // MATLAB's own subsystem data

    if (arrayClass === STRUCT && product(shape) === 1) await this.#addFields(nameElement.next, limit, name, depth);
    else if (!isNumeric(arrayClass) || flags & COMPLEX) {
      const typeName = isNumeric(arrayClass) ? "complex" : (OTHER_CLASSES[arrayClass] ?? "object");
      this.arrays.set(name, async () => notReal(typeName, shape));
    } else {
      const { type, start, size } = await this.#element(nameElement.next, limit);
      const stored = STORED_TYPES[type];
      if (!stored) throw corrupt(this.label, `a variable has the unknown data type ${type}`);
      const typeName = flags & LOGICAL && stored === "uint8" ? "bool" : stored;
      const header = { typeName, bigEndian: this.bigEndian, axes: denseAxes(shape, "F"), start, size };
      this.arrays.set(name, async (label) => storedArray(label, this.reopen(label), header));
    }
    return matrix.next;
  }

  async #addFields(at: number, end: number, key: string, depth: number): Promise<void> {
    const widthElement = await this.#element(at, end);
    const [width] = await this.#words(widthElement);
    const namesElement = await this.#element(widthElement.next, end);
    const names = await this.#content(namesElement);
    for (let i = 0, next = namesElement.next; width > 0 && i < names.length; i += width) {
      const [field] = names.toString("utf8", i, i + width).split("\0");
      next = await this.addMatrix(next, end, `${key}/${field}`, depth + 1);
    }
  }

  async #element(at: number, end: number): Promise<Element> {
    requireRange(this.label, end, at, 8);
    const [first, second] = await this.#words({ start: at, size: 8 });
    // Up to four bytes fit into the tag itself, and their count into the upper half of its first word.
    const small = first >>> 16;
    if (small > 4) throw corrupt(this.label, "a tag is damaged");
    if (small > 0) return { type: first & 0xffff, start: at + 4, size: small, next: at + 8 };
    requireRange(this.label, end, at + 8, second);
    return { type: first, start: at + 8, size: second, next: at + 8 + 8 * Math.ceil(second / 8) };
  }

  #content({ start, size }: Pick<Element, "start" | "size">): Promise<Buffer> {
    if (size > MIB) throw corrupt(this.label, `a variable claims a header of ${size} bytes`);
    return readBuffer(this.label, this.bytes, start, size);
  }

  async #words(element: Pick<Element, "start" | "size">): Promise<number[]> {
    const content = await this.#content(element);
    return Array.from({ length: content.length >> 2 }, (_, i) => word(content, 4 * i, this.bigEndian));
  }
}

const word = (buffer: Buffer, at: number, bigEndian: boolean): number =>
  bigEndian ? buffer.readUInt32BE(at) : buffer.readUInt32LE(at);

/** How to open what a compressed element inflates to. Its length stands in its own first tag. */
function compressedOpener(file: InputFile, start: number, size: number, bigEndian: boolean): (label: string) => Bytes {
  const packed = file.range(start, size);
  const HEAD = 4096;
  let head: Buffer;
  try {
    const finishFlush = size > HEAD ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
    head = inflateSync(file.buffer(start, Math.min(size, HEAD)), { finishFlush });
  } catch (error) {
    throw corrupt(file.label, (error as Error).message);
  }
  requireRange(file.label, head.length, 0, 8);
  const length = 8 + word(head, 4, bigEndian);
  if (size <= HEAD && head.length <= 16 * HEAD) return () => memoryBytes(head);
  return (label) => new InflatedBytes(label, packed, length, "zlib");
}

export async function mat5Contents(file: InputFile): Promise<Contents> {
  const bigEndian = file.buffer(126, 2).toString() === "MI";
  const arrays: Contents["arrays"] = new Map();
  for (let at = 128; at < file.length; ) {
    const tag = file.buffer(at, 8);
    const [start, size] = [at, word(tag, 4, bigEndian)];
    const open =
      word(tag, 0, bigEndian) === COMPRESSED
        ? compressedOpener(file, start + 8, size, bigEndian)
        : () => file.range(start, 8 + size);
    const bytes = open(file.label);
    try {
      await new Variable(file.label, bigEndian, arrays, bytes, open).addMatrix(0, bytes.length, undefined, 0);
    } finally {
      bytes.close?.();
    }
    at += 8 + size;
  }
  return { format: "MAT v5", arrays, lookUp: (key) => arrays.get(key.replaceAll(".", "/")) };
}
