import { createScratch, type Scratch } from "../bytes/scratch.js";
import type { Numbers } from "../dtypes.js";
import { bytesOf, type Floats, product } from "../field.js";
import { type Axis, denseAxes, shapeOf, spanOf } from "../formats/stored-array.js";
import { MIB } from "../limits.js";
import { gather, offsetOf, type Placement, RunReader, type SampleReader } from "./placement.js";

/** What one read takes from the file. */
const RUN_BYTES = MIB / 4;
/** What is reordered in memory at a time. A sample is then read back in one piece from each slab. */
const SLAB_BYTES = 16 * MIB;

/** Writes sample s of cell c to slab[s * width + at + c]. Four cells a turn share the checks of both arrays. */
function transpose(run: Numbers, cells: number[], samples: number[], slab: Floats, width: number, at: number): void {
  for (let s = 0; s < samples.length; s++) {
    const from = samples[s];
    const to = s * width + at;
    let c = 0;
    for (; c + 4 <= cells.length; c += 4) {
      slab[to + c] = run[from + cells[c]];
      slab[to + c + 1] = run[from + cells[c + 1]];
      slab[to + c + 2] = run[from + cells[c + 2]];
      slab[to + c + 3] = run[from + cells[c + 3]];
    }
    for (; c < cells.length; c++) slab[to + c] = run[from + cells[c]];
  }
}

/**
 * Samples stored cell by cell, as in column-major order, where each of them spans the whole array. One forward pass
 * keeps the wanted cells, and writes them to scratch space in slabs: so many cells of every sample, sample by sample.
 */
export class InterleavedReader implements SampleReader {
  readonly sequential = true;
  readonly #Floats: Float32ArrayConstructor | Float64ArrayConstructor;
  readonly #cells: number;
  /** Cells in a slab. */
  readonly #width: number;
  /** The grid's axes, the slowest in the file first. */
  readonly #storedAxes: Axis[];
  /** The grid's axes, within a sample whose cells are in the file's order. */
  readonly #sampleAxes: Axis[];
  #scratch: Scratch | undefined;

  constructor(
    private readonly label: string,
    private readonly layout: Placement,
    private readonly first: number,
    private readonly end: number,
  ) {
    this.#Floats = layout.array.dtype.narrow ? Float32Array : Float64Array;
    this.#cells = product(shapeOf(layout.cellAxes));
    // An odd width keeps the rows of a slab from competing for the same cache lines.
    const width = Math.floor(SLAB_BYTES / this.#Floats.BYTES_PER_ELEMENT / (end - first)) | 1;
    this.#width = Math.min(this.#cells, width);
    this.#storedAxes = layout.cellAxes.toSorted((a, b) => b.step - a.step);
    const packed = denseAxes(shapeOf(this.#storedAxes));
    this.#sampleAxes = layout.cellAxes.map((axis) => packed[this.#storedAxes.indexOf(axis)]);
  }

  async read(first: number, out: Floats): Promise<void> {
    this.#scratch ??= await this.#reorder();
    const [cells, size] = [this.#cells, this.#Floats.BYTES_PER_ELEMENT];
    const count = out.length / cells;
    for (let cell = 0; cell < cells; cell += this.#width) {
      const width = Math.min(this.#width, cells - cell);
      const position = cell * (this.end - this.first) + (first - this.first) * width;
      const { buffer, byteOffset } = this.#scratch.view(position * size, count * width * size);
      const piece = new this.#Floats(buffer as ArrayBuffer, byteOffset, count * width);
      for (let s = 0; s < count; s++) out.set(piece.subarray(s * width, (s + 1) * width), s * cells + cell);
    }
    const sample = new this.#Floats(cells);
    for (let at = 0; at < out.length; at += cells) {
      sample.set(out.subarray(at, at + cells));
      gather(sample, 0, this.#sampleAxes, out, at);
    }
  }

  close(): void {
    this.#scratch?.close();
  }

  async #reorder(): Promise<Scratch> {
    const { array, queryAxes } = this.layout;
    const [cells, size] = [this.#cells, this.#Floats.BYTES_PER_ELEMENT];
    const samples = Array.from({ length: this.end - this.first }, (_, s) => offsetOf(queryAxes, this.first + s));
    const runs = new RunReader(array);
    const slab = new this.#Floats(samples.length * this.#width);
    const scratch = createScratch(this.label, samples.length * cells * size);
    try {
      for (let slabStart = 0; slabStart < cells; slabStart += this.#width) {
        const width = Math.min(this.#width, cells - slabStart);
        for (let done = 0; done < width; ) {
          const { from, offsets } = this.#nextRun(slabStart + done, slabStart + width);
          const run = await runs.read(from, offsets[offsets.length - 1] + spanOf(queryAxes));
          transpose(run, offsets, samples, slab, width, done);
          done += offsets.length;
        }
        scratch.write(slabStart * samples.length * size, bytesOf(slab.subarray(0, samples.length * width)));
      }
      return scratch;
    } catch (error) {
      scratch.close();
      throw error;
    }
  }

  /** As many cells from this one on as one read should cover. */
  #nextRun(cell: number, end: number): { from: number; offsets: number[] } {
    const from = offsetOf(this.#storedAxes, cell);
    const reach = Math.max(RUN_BYTES / this.layout.array.dtype.size, 8 * spanOf(this.layout.queryAxes));
    const offsets = [0];
    for (let next = cell + 1; next < end; next++) {
      const offset = offsetOf(this.#storedAxes, next) - from;
      if (offset > reach || offset < offsets[offsets.length - 1]) break;
      offsets.push(offset);
    }
    return { from, offsets };
  }
}
