// A process of its own. Prints the seconds that its first pass over a batch takes, and the best of later passes.
// usage: first-queries.js BATCH.npz MEASURE, where the measure may also be "classical"
import { encloseError, energyErrorBound, type Measure } from "@rb/energy-bound";
import { readArray } from "@rb/field-io";
import { createProblem, type Field } from "@rb/fv-operators";

const LATER_PASSES = 8;

const [path, measure] = process.argv.slice(2) as [string, Measure | "classical"];

async function samples(key: string): Promise<Field[]> {
  const { shape: stacked, data } = await readArray(`${path}:${key}`);
  const [count, ...shape] = stacked;
  const cells = data.length / count;
  return Array.from({ length: count }, (_, i) => ({ shape, data: data.subarray(i * cells, (i + 1) * cells) }));
}

const [k, u] = [await samples("a"), await samples("u")];

function pass(): number {
  const start = performance.now();
  for (let i = 0; i < k.length; i++) {
    const problem = createProblem({ k: k[i] });
    if (measure === "classical") energyErrorBound(problem, u[i]);
    else encloseError(problem, u[i], { measure });
  }
  return (performance.now() - start) / 1000;
}

console.log(JSON.stringify({ first: pass(), warm: Math.min(...Array.from({ length: LATER_PASSES }, pass)) }));
