// How a grid fits the input that a model declares.
import { cellCount } from "@rb/network";

export const IN_PYTHON =
  "Run the model in Python, and pass its output in physical units to the Python package: rb_validate.check(k=k, prediction=u).";

type Declared = readonly (number | string)[];

function fits(axes: Declared, lengths: Declared): boolean {
  const isDynamic = (axis: Declared[number]) => typeof axis === "string";
  return (
    axes.length === lengths.length &&
    axes.every((axis, i) => isDynamic(axis) || isDynamic(lengths[i]) || axis === lengths[i])
  );
}

/** Fits a grid to an input's declared shape: plain, with a channel axis first or last, flat, or with no batch axis. */
export function fitLayout(declared: Declared, shape: readonly number[]) {
  const [batch, ...axes] = declared;
  const sample = [shape, [1, ...shape], [...shape, 1], [cellCount(shape)]].find((lengths) => fits(axes, lengths));
  // Two dynamic axes fit a 2-D grid and a batch of flat ones alike. Only the name of the first can tell.
  const isBatch = typeof batch === "string" && /batch|^(n|b|bs|samples?)$/i.test(batch);
  if (fits(declared, shape) && !(sample && isBatch)) return { sample: shape, batched: false, fixedRows: 1 };
  return sample && { sample, batched: true, fixedRows: typeof batch === "number" ? batch : undefined };
}

export function misfit(declared: Declared, shape: readonly number[]): string {
  const takes = `the model takes ${declared.join(" x ")}`;
  const withChannels = [shape, [cellCount(shape)]].flatMap((cells) => [
    ["c", ...cells],
    [...cells, "c"],
  ]);
  const axes = declared.slice(1);
  const channels = withChannels.filter((lengths) => fits(axes, lengths)).map((lengths) => axes[lengths.indexOf("c")]);
  const count = channels.find((length) => typeof length === "number");
  if (count === undefined) return `${takes}, which does not fit a grid of ${shape.join(" x ")}. ${IN_PYTHON}`;
  return `${takes}: it wants ${count} inputs for each cell, such as k and coordinates, but can be given only one. ${IN_PYTHON}`;
}
