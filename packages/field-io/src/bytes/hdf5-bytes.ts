import { product, unravel } from "../field.js";
import { MIB } from "../limits.js";
import type { Bytes } from "./bytes.js";
import { createScratch, type Scratch } from "./scratch.js";

export interface Box {
  start: number[];
  count: number[];
}

/** Hands over a box's bytes in C order. They last only for the call. */
type ReadBox = (box: Box, use: (bytes: Uint8Array) => void) => void;

/** The most that is read straight through: it stays in the processor's cache for the copy. */
const RUN_BYTES = MIB / 2;
/** The most that is read at once to fill a band, unless one chunk is larger. */
const TILE_BYTES = 32 * MIB;

/**
 * A dataset as bytes in C order. HDF5 inflates a whole chunk for any part of it, so we ask only for whole chunks.
 * A band is the shortest run of bytes that consists of whole chunks; one that a read covers in part is kept.
 */
export class Hdf5Bytes implements Bytes {
  readonly length: number;
  readonly sequential: boolean;
  readonly #chunk: number[];
  /** Bytes from one index to the next, by axis. */
  readonly #steps: number[];
  /** The first axis on which a chunk is longer than 1. */
  readonly #bandAxis: number;
  readonly #bandLength: number;
  #scratch: Scratch | undefined;
  #band = { from: 0, to: 0 };

  constructor(
    private readonly label: string,
    private readonly shape: number[],
    chunk: number[] | null,
    private readonly size: number,
    private readonly readBox: ReadBox,
  ) {
    this.length = product(shape) * size;
    this.#chunk = shape.map((length, axis) => Math.min(length, chunk?.[axis] ?? 1));
    this.#steps = shape.map((_, axis) => product(shape.slice(axis + 1)) * size);
    const first = this.#chunk.findIndex((length) => length > 1);
    this.#bandAxis = first < 0 ? shape.length - 1 : first;
    this.#bandLength = this.#chunk[this.#bandAxis] * this.#steps[this.#bandAxis];
    this.sequential = this.#bandLength > RUN_BYTES;
  }

  read(position: number, target: Uint8Array): void {
    for (let done = 0; done < target.length; ) {
      const at = position + done;
      const inBand = at >= this.#band.from && at < this.#band.to;
      const box = inBand ? undefined : this.#wholeChunksAt(at, Math.min(target.length - done, RUN_BYTES));
      if (box) {
        this.readBox(box, (bytes) => target.set(bytes, done));
        done += product(box.count) * this.size;
        continue;
      }
      this.#scratch ??= createScratch(this.label, this.#bandLength);
      if (!inBand) this.#loadBand(at, this.#scratch);
      const part = target.subarray(done, done + this.#band.to - at);
      this.#scratch.read(at - this.#band.from, part);
      done += part.length;
    }
  }

  close(): void {
    this.#scratch?.close();
    this.#scratch = undefined;
    this.#band = { from: 0, to: 0 };
  }

  #slab(start: number[], axis: number, length: number): Box {
    return { start, count: this.shape.map((full, i) => (i < axis ? 1 : i === axis ? length : full)) };
  }

  /** The longest run of whole chunks that starts at this byte, and is a box. */
  #wholeChunksAt(position: number, maxLength: number): Box | undefined {
    const start = unravel(position / this.size, this.shape);
    if (start.length === 0) return { start, count: [] };
    for (let axis = 0; axis <= this.#bandAxis; axis++) {
      const [step, chunk] = [this.#steps[axis], this.#chunk[axis]];
      if (position % step !== 0 || start[axis] % chunk !== 0) continue;
      const length = Math.min(chunk * Math.floor(maxLength / step / chunk), this.shape[axis] - start[axis]);
      if (length > 0) return this.#slab(start, axis, length);
    }
    return undefined;
  }

  #loadBand(position: number, scratch: Scratch): void {
    const axis = this.#bandAxis;
    const start = unravel(position / this.size, this.shape).map((index, i) =>
      i > axis ? 0 : index - (index % this.#chunk[i]),
    );
    const band = this.#slab(start, axis, Math.min(this.#chunk[axis], this.shape[axis] - start[axis]));
    const from = this.#offset(start);
    this.#band = { from: 0, to: 0 };

    const tile = this.#tileShape(band.count);
    const tiles = band.count.map((length, i) => Math.ceil(length / tile[i]));
    // A tile is contiguous in the band from its last incomplete axis on.
    const split = Math.max(
      0,
      tiles.findLastIndex((count) => count > 1),
    );
    for (let t = 0; t < product(tiles); t++) {
      const corner = unravel(t, tiles).map((index, i) => index * tile[i]);
      const count = tile.map((length, i) => Math.min(length, band.count[i] - corner[i]));
      const [rows, run] = [count.slice(0, split), product(count.slice(split)) * this.size];
      this.readBox({ start: corner.map((index, i) => index + start[i]), count }, (bytes) => {
        for (let row = 0; row * run < bytes.length; row++) {
          const at = this.#offset(corner) + this.#offset(unravel(row, rows));
          scratch.write(at, bytes.subarray(row * run, (row + 1) * run));
        }
      });
    }
    this.#band = { from, to: from + product(band.count) * this.size };
  }

  /** A chunk, grown by whole chunks from the last axis on. */
  #tileShape(band: number[]): number[] {
    const tile = this.#chunk.map((length, axis) => Math.min(length, band[axis]));
    for (let axis = tile.length - 1; axis >= 0; axis--) {
      const growth = Math.max(1, Math.floor(TILE_BYTES / this.size / product(tile)));
      tile[axis] = Math.min(band[axis], tile[axis] * growth);
    }
    return tile;
  }

  #offset(index: number[]): number {
    return index.reduce((offset, i, axis) => offset + i * this.#steps[axis], 0);
  }
}
