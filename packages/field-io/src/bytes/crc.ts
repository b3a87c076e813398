import { crc32 } from "node:zlib";
import { corrupt, type FileError } from "../file-error.js";
import { MIB } from "../limits.js";
import type { Bytes, Checksums } from "./bytes.js";

type Piece = Checksums[string][number];

/** Small enough to be summed while it is still in the processor's cache. */
const BLOCK = MIB / 4;

/** The product of two polynomials modulo that of CRC-32. The highest bit is the coefficient of x^0. */
function multiply(a: number, b: number): number {
  let result = 0;
  for (let rest = a, term = b; rest !== 0; rest <<= 1) {
    if (rest & 0x80000000) result ^= term;
    term = (term >>> 1) ^ (term & 1 ? 0xedb88320 : 0);
  }
  return result;
}

/** crc(A B) = crc(A) x^(8 |B|) + crc(B). */
function concatenate(first: number, second: number, secondLength: number): number {
  let shifted = first;
  let power = 0x00800000; // x^8
  for (let rest = secondLength; rest > 0; rest = Math.floor(rest / 2)) {
    if (rest % 2 === 1) shifted = multiply(shifted, power);
    power = multiply(power, power);
  }
  return (shifted ^ second) >>> 0;
}

export const crcMismatch = (label: string): FileError => corrupt(label, "its CRC-32 checksum does not match");

/** Sums bytes as they are read, in any order and in any thread, so that checking the CRC needs no second pass. */
export class CrcBytes implements Bytes {
  readonly length: number;
  readonly sequential: boolean;
  #pieces: Piece[] = [];
  #reported = 0;
  #position = 0;
  #verified = false;

  constructor(
    private readonly label: string,
    private readonly id: string,
    private readonly inner: Bytes,
    private readonly expected: number,
  ) {
    this.length = inner.length;
    this.sequential = inner.sequential;
  }

  async read(position: number, target: Uint8Array): Promise<void> {
    if (this.#verified) return this.inner.read(position, target);
    // A stream inflates what is skipped anyway, and could not go back for it cheaply.
    if (this.sequential && position > this.#position) await this.#sum(this.#position, position);
    const [start, end] = await this.#sum(position, position + target.length, target);
    if (start === 0 && end === this.length) await this.verify([]);
  }

  checksums(): Checksums {
    const fresh = this.#pieces.slice(this.#reported);
    this.#reported = this.#pieces.length;
    return fresh.length > 0 ? { [this.id]: fresh } : {};
  }

  async verify(others: readonly Checksums[]): Promise<void> {
    if (this.#verified) return;
    const pieces = [...this.#pieces, ...others.flatMap((sums) => sums[this.id] ?? [])];
    pieces.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
    pieces.push([this.length, this.length, 0]);
    let [covered, crc] = [0, 0];
    for (const [start, end, sum] of pieces) {
      if (start < covered) continue;
      crc = concatenate(await this.#continue(crc, covered, start), sum, end - start);
      covered = end;
    }
    if (crc !== this.expected) throw crcMismatch(this.label);
    this.#verified = true;
  }

  close(): void {
    this.inner.close?.();
  }

  /** Records a range, as part of the last piece if it follows on. */
  async #sum(start: number, end: number, target?: Uint8Array): Promise<Piece> {
    const last = this.#pieces.length > this.#reported ? this.#pieces.at(-1) : undefined;
    const piece: Piece = last?.[1] === start ? last : [start, start, 0];
    piece[2] = await this.#continue(piece[2], start, end, target);
    piece[1] = end;
    this.#position = end;
    if (piece !== last) this.#pieces.push(piece);
    return piece;
  }

  async #continue(crc: number, start: number, end: number, target?: Uint8Array): Promise<number> {
    const room = target ?? new Uint8Array(Math.min(BLOCK, end - start));
    let sum = crc;
    for (let at = start; at < end; at += BLOCK) {
      const offset = target ? at - start : 0;
      const block = room.subarray(offset, offset + Math.min(BLOCK, end - at));
      await this.inner.read(at, block);
      sum = crc32(block, sum);
    }
    return sum;
  }
}
