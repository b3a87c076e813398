import type { ModelResult } from "./study.js";

const points = (share: number) => (100 * share).toFixed(1);

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The results as two Markdown tables. */
export function tables(results: ModelResult[]): string {
  const overall = table(
    ["Model", "Median error", `Coverage over ${results[0].coverage.coverages.length} splits`, "Violations"],
    results.map(({ name, medianError, coverage, violations, checked }) => [
      name,
      `${(100 * medianError).toPrecision(2)} %`,
      `${points(coverage.mean)} % (std ${points(coverage.std)})`,
      `${violations} of ${checked}`,
    ]),
  );
  const shifted = table(
    ["Model", "Queries", "Map", "Coverage from labels", "Coverage from no labels"],
    results.flatMap(({ name, tests }) =>
      tests.map(({ set, mode, labelled, unlabelled }) => [
        name,
        `${labelled.count}, ${set}`,
        mode,
        `${points(labelled.coverage)} %, ${labelled.status}`,
        `${points(unlabelled.lower)} to ${points(unlabelled.upper)} %, ${unlabelled.status}`,
      ]),
    ),
  );
  return `${overall}\n\n${shifted}`;
}
