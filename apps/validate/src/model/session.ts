import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Field } from "@rb/network";
import { BadInputError, messageOf } from "../bad-input.js";
import { weightFiles } from "./files.js";
import { fitLayout, IN_PYTHON, misfit } from "./layout.js";

/** A surrogate that maps one field to one field on the same grid. */
export interface Model {
  /** Takes any number of fields of one shape, and runs them in batches. */
  predict(inputs: readonly Field[]): Promise<Field[]>;
  release(): Promise<void>;
}

/** A network's activations take a few hundred times its input. */
const CELLS_PER_RUN = 1 << 15;

async function importRuntime() {
  try {
    return await import("onnxruntime-web");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new BadInputError(
      "A model needs the optional ONNX runtime. Install it beside rb: npm install onnxruntime-web",
    );
  }
}

/** Loads an ONNX model with one input, in physical units. Its first output is the prediction. */
export async function loadModel(path: string): Promise<Model> {
  const runtime = await importRuntime();
  // Each of our threads has a session of its own.
  runtime.env.wasm.numThreads = 1;
  runtime.env.logLevel = "fatal";
  const refuse = (cause: string): never => {
    throw new BadInputError(`${path}: ${cause}`);
  };
  const open = async () => {
    const graph = await readFile(path);
    const read = async (name: string) => ({ path: name, data: await readFile(join(dirname(path), name)) });
    const externalData = await Promise.all(weightFiles(path, graph).map(read));
    return runtime.InferenceSession.create(graph, { externalData, logSeverityLevel: 4 });
  };
  const session = await open().catch((error) => {
    if (error instanceof BadInputError) throw error;
    return refuse(`cannot load this ONNX model: ${messageOf(error)}`);
  });
  const [input, ...others] = session.inputMetadata;
  if (others.length > 0 || !input?.isTensor || (input.type !== "float32" && input.type !== "float64")) {
    await session.release();
    const inputs = session.inputMetadata.map((wanted) => `${wanted.name}${wanted.isTensor ? ` (${wanted.type})` : ""}`);
    return refuse(
      `the model wants the inputs ${inputs.join(", ") || "(none)"}, but can be given only one float32 or float64 field. ${IN_PYTHON}`,
    );
  }
  const { name, type } = input;
  // An axis with neither a size nor a name is dynamic too.
  const declared = input.shape.map((axis) =>
    typeof axis === "number" && axis > 0 && axis < 2 ** 31 ? axis : typeof axis === "string" && axis ? axis : "?",
  );

  async function run(fields: readonly Field[], rows: number, dimensions: number[]): Promise<Field[]> {
    const { shape, data: first } = fields[0];
    const cells = first.length;
    const stacked = new (type === "float32" ? Float32Array : Float64Array)(rows * cells);
    for (let row = 0; row < rows; row++) stacked.set(fields[Math.min(row, fields.length - 1)].data, row * cells);
    const results = await session
      .run({ [name]: new runtime.Tensor(type, stacked, dimensions) })
      .catch((error) => refuse(`the model fails on an input of ${dimensions.join(" x ")}: ${messageOf(error)}`));
    const { data, dims } = results[session.outputNames[0]];
    const isGrid = [
      [rows, ...shape],
      [rows, cells],
    ].some((expected) => longAxes(expected) === longAxes(dims));
    if (!isGrid || !(data instanceof Float32Array || data instanceof Float64Array)) {
      return refuse(
        `the model must return floats of ${[rows, ...shape].join(" x ")}, but returns ${dims.join(" x ")}. ${IN_PYTHON}`,
      );
    }
    return fields.map((_, row) => ({ shape, data: data.subarray(row * cells, (row + 1) * cells) }));
  }

  return {
    async predict(inputs) {
      if (inputs.length === 0) return [];
      const { shape, data } = inputs[0];
      const layout = fitLayout(declared, shape) ?? refuse(misfit(declared, shape));
      const size = layout.fixedRows ?? Math.ceil(CELLS_PER_RUN / data.length);
      const outputs: Field[] = [];
      for (let start = 0; start < inputs.length; start += size) {
        const fields = inputs.slice(start, start + size);
        const rows = layout.fixedRows ?? fields.length;
        outputs.push(...(await run(fields, rows, layout.batched ? [rows, ...layout.sample] : [...shape])));
      }
      return outputs;
    },
    release: () => session.release(),
  };
}

function longAxes(shape: readonly number[]): string {
  return shape.filter((length) => length !== 1).join();
}
