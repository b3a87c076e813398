// The files that an ONNX model is made of. Finding them needs no runtime.
import { existsSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { BadInputError, messageOf } from "../bad-input.js";

/** The key of the entry of a tensor's external_data that names its file, and the tag of that entry's value. */
const LOCATION = Buffer.from("\x0a\x08location\x12", "latin1");
/** The protobuf tag of TensorProto.external_data. Metadata may have the same key, under another tag. */
const EXTERNAL_DATA = 0x6a;

/** The files that hold a model's weights, as it names them. */
export function weightFiles(path: string, graph: Buffer): string[] {
  const names = new Set<string>();
  for (let at = graph.indexOf(LOCATION); at >= 0; at = graph.indexOf(LOCATION, at + 1)) {
    // Lengths are varints. No path needs more than two bytes.
    const tag = graph[at - (graph[at - 2] >= 0x80 ? 3 : 2)];
    const start = at + LOCATION.length;
    const [width, length] =
      graph[start] < 0x80 ? [1, graph[start]] : [2, graph[start] - 0x80 + 0x80 * graph[start + 1]];
    if (tag === EXTERNAL_DATA) names.add(graph.toString("utf8", start + width, start + width + length));
  }
  for (const name of names) {
    if (isAbsolute(name) || name.split(/[/\\]/).includes("..")) {
      throw new BadInputError(
        `${path} has weights outside its folder, in ${name}, which ONNX forbids. Export it again.`,
      );
    }
    if (!existsSync(join(dirname(path), name))) {
      throw new BadInputError(`${path} has its weights in ${name}, which is missing. Copy that file beside the model.`);
    }
  }
  return [...names].sort();
}

/** The model, and the files of its external weights. */
export function modelFiles(path: string): string[] {
  let graph: Buffer;
  try {
    graph = readFileSync(path);
  } catch (error) {
    throw new BadInputError(`Cannot read ${path}: ${messageOf(error)}`);
  }
  return [path, ...weightFiles(path, graph).map((name) => join(dirname(path), name))];
}
