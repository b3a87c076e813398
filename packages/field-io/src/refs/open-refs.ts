import type { Checksums } from "../bytes/bytes.js";
import { product, sameShape } from "../field.js";
import { FileError } from "../file-error.js";
import { shapeOf } from "../formats/stored-array.js";
import { type Grid, possibleLayouts, requireUsable } from "./layout.js";
import { type OpenArray, openArray } from "./open-array.js";
import { commonCount, fittingLayout, openSource, refuseTwoReadings, tooFewAxes } from "./open-source.js";
import type { Ref } from "./ref.js";
import { mergeChecksums, type Source } from "./source.js";

export interface RefRequest {
  ref: Ref;
  /** The folder that its paths are relative to. Default: the working directory. */
  base?: string;
  /** It is a value on a side across this axis, and so has one axis fewer than the grid. */
  side?: number;
  /** A boolean array needs no `levels`: it is a mask. */
  allowBoolean?: boolean;
}

export interface GridOptions {
  /** 1, 2 or 3. Without it the grid is 2-D, and more than one query axis is refused, as it may be a 3-D field. */
  dimension?: number;
  /** The grid's shape, where it is known. */
  shape?: readonly number[];
  /** A promise to read only samples A to B - 1, which saves work on column-major files. */
  queries?: readonly [number, number];
}

export interface OpenRefs<Name extends string = string> {
  shape: number[];
  count: number;
  sources: Record<Name, Source>;
  verify(others?: readonly Checksums[]): Promise<void>;
  checksums(): Checksums;
  close(): void;
}

interface Opened extends RefRequest {
  key: string;
  /** For messages. */
  name: string;
  open: OpenArray;
  grid: Grid;
}

const without = <T>(items: Iterable<T>, side: number | undefined): T[] => [...items].filter((_, axis) => axis !== side);

function gridOf({ dimension, shape }: GridOptions, side: number | undefined): Grid {
  const declared = dimension ?? shape?.length;
  if (declared !== undefined && ![1, 2, 3].includes(declared)) {
    throw new FileError(`A grid has 1, 2 or 3 dimensions, not ${declared}.`);
  }
  return { names: without("xyz".slice(0, declared ?? 2), side).join(""), declared: declared !== undefined };
}

/** The likeliest shape that every array can have; failing that, the likeliest, so that the misfit can be named. */
function agreeOnShape(opened: Opened[]): { shape: number[]; because: string } {
  const fields = opened.filter(({ side }) => side === undefined);
  const readings = fields.map(({ name, open, grid }) =>
    possibleLayouts(open.array, open.ref, grid).map((layout) => ({ layout, shape: shapeOf(layout.cellAxes), name })),
  );
  // One number, or one a query, fits any grid and so says nothing about it.
  const isNumber = (options: (typeof readings)[number]): boolean => options.some(({ shape }) => product(shape) === 1);
  const candidates = readings.toSorted((a, b) => Number(isNumber(a)) - Number(isNumber(b)));
  const fitsAll = ({ shape }: { shape: number[] }): boolean =>
    opened.every(({ open, grid, side }) => fittingLayout(open, grid, without(shape, side)));
  const isEveryField = (option: { shape: number[] }): boolean =>
    fitsAll(option) && readings.every((options) => options.some(({ shape }) => sameShape(shape, option.shape)));
  const first = candidates.find((options) => options.length > 0);
  if (!first) {
    if (fields.length > 0) throw tooFewAxes(fields[0].name, fields[0].open, fields[0].grid);
    throw new FileError("No array gives the grid's shape. Give one of the fields as a file.");
  }
  const options = isNumber(first) ? candidates.flat() : first;
  const { shape, name, layout } = options.find(isEveryField) ?? options.find(fitsAll) ?? first[0];
  const { open, grid } = fields[readings.findIndex((options) => options.some((option) => option.layout === layout))];
  requireUsable(name, open.array, layout, grid);
  return { shape, because: `${name} has` };
}

function requireLevels({ name, allowBoolean }: Opened, source: Source): void {
  if (!source.boolean || allowBoolean) return;
  throw new FileError(
    `${name} is boolean. Say in the problem file which values false and true stand for, ` +
      `as in {"from": "${source.label}", "levels": [3, 12]}.`,
  );
}

/** Opens the REFs of one problem, by name. They must agree on the grid's shape and on the number of queries. */
export async function openRefs<Name extends string>(
  requests: Record<Name, RefRequest>,
  options: GridOptions = {},
): Promise<OpenRefs<Name>> {
  const opened: Opened[] = [];
  const sources: Source[] = [];
  const close = (): void => {
    for (const source of sources) source.close();
    for (const { open } of opened) open.file?.close();
  };
  try {
    for (const [key, request] of Object.entries<RefRequest>(requests)) {
      const grid = gridOf(options, request.side);
      const open = await openArray(request.ref, request.base, key || undefined);
      const name = key && open.file ? `${key} (${open.ref.label})` : open.ref.label;
      opened.push({ ...request, key, name, open, grid });
    }
    const { shape, because } = options.shape
      ? { shape: [...options.shape], because: "the grid has" }
      : agreeOnShape(opened);
    for (const entry of opened) {
      const { name, open, grid, side } = entry;
      const expected = {
        grid,
        shape: without(shape, side),
        because: side === undefined ? because : "that side has",
        queries: options.queries,
      };
      sources.push(await openSource(name, open, expected));
      requireLevels(entry, sources[sources.length - 1]);
    }
    const count = commonCount(opened.map(({ name }, i) => [name, sources[i].count]));
    for (const [i, { name, open, grid }] of opened.entries()) refuseTwoReadings(name, open, grid, sources[i], count);
    return {
      shape,
      count,
      sources: Object.fromEntries(opened.map(({ key }, i) => [key, sources[i]])) as Record<Name, Source>,
      async verify(others) {
        for (const source of sources) await source.verify(others);
      },
      checksums: () => mergeChecksums(sources.map((source) => source.checksums())),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** Opens one REF. A value on a side needs the grid's `shape`. */
export async function openRef(ref: Ref, options: Omit<RefRequest, "ref"> & GridOptions = {}): Promise<Source> {
  return (await openRefs({ "": { ...options, ref } }, options)).sources[""];
}
