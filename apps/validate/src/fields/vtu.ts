// --corrected and --error-map as .vtu files, which hold the mesh too.
import { VtuWriter, type WholeFile } from "@rb/field-io";
import { BadInputError } from "../bad-input.js";
import { meshOf } from "../engine/domains/mesh.js";
import type { Queries } from "../engine/queries/queries.js";
import type { FieldName } from "../engine/tasks/bounds.js";
import { flagOf } from "../options.js";
import type { Outputs } from "../outputs.js";
import { readSpooled } from "./spool.js";
import type { FrameStream } from "./streams.js";

const ARRAYS = { corrected: "corrected", errorMap: "error" };

/** Numbers of one width, so that ParaView lists them in order. */
const padded = (index: number, end: number) => String(index).padStart(String(end - 1).length, "0");

/**
 * One file with an array for each query and frame; or, where the path has a `*`, a file for each query.
 * Returns the function that writes them, once the spool is full.
 */
export function planVtu(
  queries: Queries,
  name: FieldName,
  path: string,
  outputs: Outputs,
  spool: FrameStream,
): () => Promise<void> {
  const { plan, range } = queries;
  const [start, end] = range;
  const rows = Array.from({ length: end - start }, (_, row) => row);
  const sharesMesh = !queries.ownDomains && !Object.keys(plan.varying).some((key) => key.startsWith("mesh."));
  if (!path.includes("*") && !sharesMesh && rows.length > 1) {
    const remedy = `Put a * where the query's number goes, as in "${path.replace(/\.vtu$/i, "_*$&")}".`;
    throw new BadInputError(
      `${flagOf(name)} ${path}: each query has its own mesh, and so needs its own file. ${remedy}`,
    );
  }
  const files = path.includes("*")
    ? rows.map((row) => ({ file: outputs.another(name, path.replaceAll("*", `${start + row}`)), held: [row] }))
    : [{ file: outputs.file(name) as WholeFile, held: rows }];

  return async () => {
    for (const { file, held } of files) {
      const [first] = await queries.read([start + held[0]]);
      const writer = new VtuWriter(file, meshOf(first.spec));
      for (const row of held) {
        const array = held.length > 1 ? `${ARRAYS[name]}_${padded(start + row, end)}` : ARRAYS[name];
        for (let frame = 0; frame < spool.frames; frame++) {
          const named = plan.steps ? `${array}_frame${padded(frame, spool.frames)}` : array;
          writer.write(named, readSpooled(spool, row, frame));
        }
      }
      writer.end();
    }
  };
}
