import { auditLabels, createProblem, errorAgainst, type Field, type LabelledSample } from "@rb/fv-operators";
import { BadInputError, isBadInput, messageOf } from "../bad-input.js";
import { readWhole } from "../numbers.js";
import type { ProblemOptions } from "../options.js";
import { Outputs } from "../outputs.js";
import { declareProblem, type ProblemInput } from "../problem/declaration.js";
import { describeOpening, describeProblem } from "../problem/description.js";
import { type QuerySet, readQueries, withQueries } from "../problem/query-set.js";
import { cellsOf, fieldOf } from "../problem/reader.js";
import { percent, table } from "../wording.js";

/** The audit fits a few samples, but looks through all that it is given for impossible values. */
const DEFAULT_CELLS = 4e6;

type Audit = ReturnType<typeof auditLabels>;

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
      const audit = auditOrBlame(samples, set);
      const { shape } = set.plan;
      const document = { schemaVersion: 1, problem: describeProblem(declaration, shape), audit };
      await outputs.text("out", () => `${JSON.stringify(document, null, 2)}\n`);
      return [...describeOpening(declaration, shape, samples.length), "", ...describe(audit)];
    }),
  );
}

/** The audit refuses its samples as a whole, so the query at fault is found by meeting the same fault one by one. */
function auditOrBlame(samples: LabelledSample[], { declaration, reader, plan }: QuerySet): Audit {
  try {
    return auditLabels(samples, { written: declaration.keys });
  } catch (error) {
    if (!isBadInput(error)) throw error;
    const zero = fieldOf(0, plan.shape);
    const culprit = samples.find(({ spec, truth }) => {
      try {
        // A boolean k must not hide a fault in another array.
        errorAgainst(createProblem(error.field === "k" ? spec : { ...spec, k: 1 }), zero, truth);
        return false;
      } catch (fault) {
        return messageOf(fault) === error.message;
      }
    });
    throw reader.located(error, culprit?.index);
  }
}

function describe({ summary, ranking, findings }: Audit): string[] {
  const rows = ranking.map(({ scheme, distance }) => [scheme, percent(distance)]);
  const slips = findings.flatMap(({ message, mend, alternative }) => [
    "",
    `${alternative ? "Or else: " : ""}${message}`,
    ...mend.map((line) => `    ${line}`),
  ]);
  return [summary, "", ...table([["scheme", "distance of the labels from its solution"], ...rows]), ...slips];
}
