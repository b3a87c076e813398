// The archives of scipy.sparse.save_npz, after SciPy's documentation of each format.
import { readBuffer } from "../bytes/bytes.js";
import type { InputFile } from "../bytes/input-file.js";
import { openZipMember, readZipDirectory, type ZipMember } from "../bytes/zip.js";
import type { Numbers } from "../dtypes.js";
import { product } from "../field.js";
import { corrupt, FileError } from "../file-error.js";
import { npzContents } from "../formats/npy.js";
import { type Axis, shapeOf } from "../formats/stored-array.js";
import { Entries } from "./entries.js";

interface Member {
  axes: Axis[];
  values: Numbers;
}

interface Archive {
  label: string;
  data: Member;
  entries: Entries;
  has(key: string): boolean;
  read(key: string): Promise<Member>;
}

function requireFit(label: string, fits: boolean, keys: string): void {
  if (!fits) throw corrupt(label, `its arrays ${keys} do not fit together`);
}

/** CSR is BSR with blocks of one entry, and CSC is its transpose. */
async function readCompressed({ label, data, entries, read }: Archive, transposed: boolean): Promise<void> {
  const [starts, indices] = [(await read("indptr")).values, (await read("indices")).values];
  const single = { length: 1, step: 0 };
  const [blocks, down = single, across = single] = data.axes;
  const lines = starts.length - 1;
  const ascending = starts.every((start, line) => start >= (starts[line - 1] ?? 0));
  const fits = starts[0] === 0 && ascending && starts[lines] <= indices.length && indices.length === blocks?.length;
  requireFit(label, fits && lines * down.length === entries.size, "shape, indptr, indices and data");
  const [{ values }, { step }, width] = [data, blocks, across.length];
  for (let row = 0; row < entries.size; row++) {
    const line = Math.floor(row / down.length);
    for (let j = 0; j < width; j++) {
      const within = (row % down.length) * down.step + j * across.step;
      for (let at = starts[line], end = starts[line + 1]; at < end; at++) {
        if (transposed) entries.add(indices[at], row, values[at * step]);
        else entries.add(row, indices[at] * width + j, values[at * step + within]);
      }
    }
  }
}

async function readCoordinates({ label, data, entries, has, read }: Archive): Promise<void> {
  const count = data.values.length;
  if (has("coords")) {
    const { axes, values } = await read("coords");
    requireFit(label, `${shapeOf(axes)}` === `2,${count}`, "coords and data");
    const [{ step: toColumn }, { step }] = axes;
    for (let i = 0; i < count; i++) entries.add(values[i * step], values[i * step + toColumn], data.values[i]);
    return;
  }
  const [rows, columns] = [(await read("row")).values, (await read("col")).values];
  requireFit(label, rows.length === count && columns.length === count, "row, col and data");
  for (let i = 0; i < count; i++) entries.add(rows[i], columns[i], data.values[i]);
}

/** Each diagonal is stored by column. What falls outside the matrix is padding. */
async function readDiagonals({ label, data, entries, read }: Archive): Promise<void> {
  const offsets = (await read("offsets")).values;
  const [diagonals, along] = data.axes;
  requireFit(label, data.axes.length === 2 && diagonals.length === offsets.length, "offsets and data");
  for (const [i, offset] of offsets.entries()) {
    const end = Math.min(along.length, entries.size, entries.size + offset);
    for (let column = Math.max(0, offset); column < end; column++) {
      entries.add(column - offset, column, data.values[i * diagonals.step + column * along.step]);
    }
  }
}

const FORMATS: Record<string, (archive: Archive) => Promise<void>> = {
  csr: (archive) => readCompressed(archive, false),
  bsr: (archive) => readCompressed(archive, false),
  csc: (archive) => readCompressed(archive, true),
  coo: readCoordinates,
  dia: readDiagonals,
};

/** Three letters end the member, as bytes or as UTF-32. */
async function formatName(file: InputFile, member: ZipMember): Promise<string> {
  const bytes = await openZipMember(file, member, file.label);
  const tail = await readBuffer(file.label, bytes, bytes.length - 12, 12).finally(() => bytes.close?.());
  return tail.toString("latin1").replaceAll("\0", "").slice(-3);
}

export async function scipyEntries(file: InputFile): Promise<Entries> {
  const { label } = file;
  const members = readZipDirectory(file);
  const format = members.get("format.npy");
  const readFormat = format && FORMATS[await formatName(file, format)];
  if (!readFormat) throw new FileError(`${label} holds no sparse matrix. Save it with scipy.sparse.save_npz.`);
  const { arrays } = npzContents(file, members);

  async function read(key: string): Promise<Member> {
    const array = await arrays.get(key)?.(`${label}:${key}`);
    if (!array) throw corrupt(label, `it lacks the array ${key}`);
    if ("unreadable" in array) throw new FileError(`${label} ${array.unreadable}`);
    const { axes, bytes, dtype, start } = array;
    try {
      const content = await readBuffer(label, bytes, start, product(shapeOf(axes)) * dtype.size);
      await bytes.verify?.([]);
      return { axes, values: dtype.decode(content) };
    } finally {
      bytes.close?.();
    }
  }

  const [shape, data] = [await read("shape"), await read("data")];
  const entries = new Entries(label, [...shape.values], data.values.length);
  await readFormat({ label, data, entries, read, has: (key) => arrays.has(key) });
  return entries;
}
