// A process of its own, because WebAssembly memory never shrinks. Prints how many bytes one bracket makes it grow.
// usage: footprint.js BATCH.npz MEASURE
import { encloseError, type Measure } from "@rb/energy-bound";
import { readArray } from "@rb/field-io";
import { darcyProblem, type Field } from "@rb/fv-operators";
import { makeQueries } from "./queries.js";

const [path, measure] = process.argv.slice(2) as [string, Measure];

async function onlySample(key: string): Promise<Field> {
  const { shape, data } = await readArray(`${path}:${key}`);
  return { shape: shape.slice(1), data };
}

const [k, u] = [await onlySample("a"), await onlySample("u")];
// Compiled code is not a cost of the cells.
for (const small of makeQueries("contrast 4", [12, 12, 12], 0)) {
  encloseError(darcyProblem(small.spec.k), small.u, { measure });
}
const before = process.memoryUsage.rss();
encloseError(darcyProblem(k), u, { measure });
console.log(process.memoryUsage.rss() - before);
