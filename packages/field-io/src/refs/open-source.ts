import { product, sameShape, showShape } from "../field.js";
import { FileError } from "../file-error.js";
import { shapeOf } from "../formats/stored-array.js";
import { countOf, type Grid, type Layout, numberLayout, possibleLayouts, requireUsable } from "./layout.js";
import { type OpenArray, openArray } from "./open-array.js";
import type { Ref } from "./ref.js";
import { sampleReader } from "./sample-reader.js";
import { Source } from "./source.js";

/** The samples that an array must hold. */
export interface Expected {
  grid: Grid;
  shape: readonly number[];
  /** Who says so, for messages: "k (data.npz:a) has". */
  because: string;
  queries?: readonly [number, number];
}

/**
 * The reading that gives samples of this shape, or else one number a query. A bare list of numbers may as well be a
 * flat field or a side of the wrong length, so it counts as the latter only when it is known to have `count` queries.
 */
export function fittingLayout(open: OpenArray, grid: Grid, shape: readonly number[], count = 1): Layout | undefined {
  const { array, ref } = open;
  const field = possibleLayouts(array, ref, grid).find((layout) => sameShape(shapeOf(layout.cellAxes), shape));
  const numbers = numberLayout(array, ref);
  if (field || !numbers) return field;
  const stored = array.axes.length - (ref.channel === undefined ? 0 : 1);
  const spelledOut = ref.shape ? product(ref.shape) === 1 : stored > grid.names.length;
  return spelledOut || countOf(numbers) === 1 || countOf(numbers) === count ? numbers : undefined;
}

const asNumbers = ({ names }: Grid): string => `"shape": [${[...names].fill("1").join(", ")}]`;

/** A column of N values, on N queries of N cells, is as likely one for each cell as one for each query. */
export function refuseTwoReadings(
  name: string,
  { array, ref }: OpenArray,
  grid: Grid,
  source: Source,
  count: number,
): void {
  const isColumn = !ref.shape && sameShape(shapeOf(array.axes), [count, 1]) && sameShape(source.shape, [count]);
  if (count === 1 || !isColumn) return;
  throw new FileError(
    `${name} has shape (${count}, 1), which may be one value a cell or one a query. ` +
      `Give it "shape": [${count}] for the first, or ${asNumbers(grid)} for the second.`,
  );
}

export function tooFewAxes(name: string, { array }: OpenArray, grid: Grid): FileError {
  return new FileError(
    `${name} has shape ${showShape(shapeOf(array.axes))}: too few axes for a ${grid.names.length}-D grid. ` +
      'Give "shape" if its samples are flat, or a "grid" of the right dimension.',
  );
}

function misfit(name: string, open: OpenArray, { grid, shape, because }: Expected): FileError {
  const [layout] = possibleLayouts(open.array, open.ref, grid);
  const list = numberLayout(open.array, open.ref);
  if (list && countOf(list) !== product(shape)) {
    return new FileError(
      `${name} is a list of ${countOf(list)} values, but ${because} ${shape.join(" x ")} cells. ` +
        `If it holds one value a query, give it ${asNumbers(grid)}.`,
    );
  }
  if (!layout) return tooFewAxes(name, open, grid);
  const found = shapeOf(layout.cellAxes);
  let remedy = 'Check "channel", "shape", "axes" and "stride", and the dimension of "grid".';
  if (sameShape(found.toReversed(), shape)) {
    remedy = `If one is transposed, give it "axes": "${[...grid.names].reverse().join("")}".`;
  } else if (found.at(-1) === product(shape))
    remedy = `If its samples are flat, give it "shape": [${shape.join(", ")}].`;
  return new FileError(`${name} has samples of ${found.join(" x ")}, but ${because} ${shape.join(" x ")}. ${remedy}`);
}

/** The number of queries that these sources agree on. */
export function commonCount(named: [name: string, count: number][]): number {
  const [first, ...others] = named.filter(([, count]) => count !== 1);
  const other = others.find(([, count]) => count !== first[1]);
  if (!other) return first?.[1] ?? 1;
  throw new FileError(
    `${first[0]} has ${first[1]} queries, but ${other[0]} has ${other[1]}. Each needs the same number, or just one.`,
  );
}

/** Takes over the open file, and closes it on failure. */
export async function openSource(name: string, open: OpenArray, expected: Expected, count?: number): Promise<Source> {
  const { ref, base, files, file, array } = open;
  const { grid, queries } = expected;
  const operands: Source[] = [];
  try {
    if (file?.unlessGrid && (grid.names.length < 2 || ref.shape)) throw new FileError(file.unlessGrid);
    const layout = fittingLayout(open, grid, expected.shape, count);
    if (!layout) throw misfit(name, open, expected);
    requireUsable(name, array, layout, grid);

    const operand = async (role: string, value: number | Ref | undefined): Promise<number | Source | undefined> => {
      if (value === undefined || typeof value === "number") return value;
      const inner = await openArray(value, base, "array");
      const shape = shapeOf(layout.cellAxes);
      const fit = { ...expected, shape, because: `${name} has` };
      const source = await openSource(`The ${role} ${inner.ref.label}`, inner, fit, countOf(layout));
      operands.push(source);
      return source;
    };
    const scale = await operand("scale", ref.scale);
    const offset = await operand("offset", ref.offset);
    commonCount([[name, countOf(layout)], ...operands.map(({ label, count }): [string, number] => [label, count])]);

    const reader = await sampleReader(ref.label, array, layout, queries);
    return new Source({
      label: ref.label,
      files,
      file,
      array,
      layout,
      reader,
      queries,
      levels: ref.levels,
      scale,
      offset,
    });
  } catch (error) {
    for (const source of operands) source.close();
    file?.close();
    throw error;
  }
}
