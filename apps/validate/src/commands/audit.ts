import { auditLabels, type Field } from "@rb/fv-operators";
import { BadInputError } from "../bad-input.js";
import { readWhole } from "../numbers.js";
import type { ProblemOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { declareProblem, type ProblemInput } from "../problem/declaration.js";
import { describeOpening, describeProblem } from "../problem/description.js";
import { readQueries, withQueries } from "../problem/query-set.js";
import { cellsOf } from "../problem/reader.js";
import { percent, table } from "../wording.js";

/** The audit fits a few samples, but looks through all that it is given for impossible values. */
const DEFAULT_CELLS = 4e6;

export interface AuditOptions extends ProblemOptions {
  samples?: string;
  out?: string;
}

/** Says which discrete problem the labels solve. Returns the lines of its summary. */
export async function auditCommand(problem: ProblemInput, options: AuditOptions): Promise<string[]> {
  const declaration = declareProblem(problem, options, ["prediction"]);
  if (declaration.keys.truth === undefined) throw new BadInputError("audit needs labels: give --truth FILE:KEY.");
  // The audit finds the two levels that a boolean k stands for.
  if (declaration.requests.k) declaration.requests.k.allowBoolean = true;
  const count = readWhole(options.samples, "--samples");

  return Outputs.write(options, declaration.named, (outputs) =>
    withQueries(declaration, options, async (set) => {
      const [start, end] = set.range;
      const most = count ?? Math.ceil(DEFAULT_CELLS / Math.max(cellsOf(set.plan.shape), 1000));
      const indices = Array.from({ length: Math.min(most, end - start) }, (_, row) => start + row);
      const queries = await readQueries(set, indices);
      await set.files.verify();
      const samples = queries.map((query) => ({ ...query, truth: query.truth as Field }));
      const audit = set.reader.about(undefined, () => auditLabels(samples, { written: declaration.keys }));
      const { shape } = set.plan;
      const document = { schemaVersion: 1, problem: describeProblem(declaration, shape), audit };
      await outputs.text("out", () => `${JSON.stringify(document, null, 2)}\n`);
      return [...describeOpening(declaration, shape, samples.length), "", ...describe(audit)];
    }),
  );
}

function describe({ summary, ranking, findings }: ReturnType<typeof auditLabels>): string[] {
  const rows = ranking.map(({ scheme, distance }) => [scheme, percent(distance)]);
  const slips = findings.flatMap(({ message, mend, alternative }) => [
    "",
    `${alternative ? "Or else: " : ""}${message}`,
    ...mend.map((line) => `    ${line}`),
  ]);
  return [summary, "", ...table([["scheme", "distance of the labels from its solution"], ...rows]), ...slips];
}
