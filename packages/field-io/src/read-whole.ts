import { type Field, showShape } from "./field.js";
import { FileError } from "./file-error.js";
import { shapeOf } from "./formats/stored-array.js";
import { type OpenArray, openArray } from "./refs/open-array.js";
import { openSource } from "./refs/open-source.js";
import type { Ref } from "./refs/ref.js";
import type { Source } from "./refs/source.js";

async function readAll(open: OpenArray, names: string, shape: number[]): Promise<{ source: Source; field: Field }> {
  const source = await openSource(open.ref.label, open, {
    grid: { names, declared: true },
    shape,
    because: "it needs",
  });
  try {
    const data = await source.read(0, source.count);
    await source.verify();
    return { source, field: { shape, data } };
  } finally {
    source.close();
  }
}

/** A whole array of any number of axes, with the shape that the file gives it. */
export async function readArray(from: string, options: { base?: string } = {}): Promise<Field> {
  const open = await openArray(from, options.base);
  const shape = shapeOf(open.array.axes);
  const names = String.fromCharCode(...shape.map((_, axis) => "a".charCodeAt(0) + axis));
  return (await readAll(open, names, shape)).field;
}

/** A list of numbers, one a query: a vector, "file.csv:column", or a file of one row or column. */
export async function readNumbers(
  ref: Ref,
  options: { base?: string } = {},
): Promise<{ values: Float64Array; label: string; files: string[] }> {
  const open = await openArray(ref, options.base);
  const { label, channel } = open.ref;
  const shape = shapeOf(open.array.axes).slice(0, channel === undefined ? undefined : -1);
  if (shape.filter((length) => length > 1).length > 1) {
    const { file } = open;
    file?.close();
    if (file?.unlessGrid) throw new FileError(file.unlessGrid);
    const columns = file?.format === "delimited text" ? file.listKeys() || `0 to ${shape[1] - 1}` : undefined;
    const remedy = columns ? `Name a column, as in ${label}:COLUMN. It has: ${columns}.` : "Save them as a vector.";
    throw new FileError(`${label} has shape ${showShape(shape)}, but one number a query is needed. ${remedy}`);
  }
  const { source, field } = await readAll(open, "", []);
  const values = field.data instanceof Float64Array ? field.data : new Float64Array(field.data);
  return { values, label: source.label, files: source.files };
}
