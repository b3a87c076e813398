// What each command that reads a problem does first.

import { limitThreads } from "@rb/field-io";
import { readWhole } from "./numbers.js";
import { type ProblemOptions, refuseUnknownOptions } from "./options.js";
import { snapshot } from "./problem/in-memory.js";
import { pathFrom } from "./problem/paths.js";
import { type ProblemInput, type Statement, stateProblem } from "./problem/statement.js";
import { InputFiles } from "./provenance.js";

const MAY_HOLD_ARRAYS = ["k", "source", "prediction", "truth", "keys", "residuals", "errors"] as const;

export interface Run<Options> {
  statement: Statement;
  options: Options;
  /** Each file joins them before it is first read. */
  inputs: InputFiles;
}

/** Nothing that the caller changes afterwards reaches this copy. */
export function ownOptions<Options extends ProblemOptions>(given: Options, known: string[]): Options {
  refuseUnknownOptions(given, known);
  const options = { ...given };
  if (given.borrow) return options;
  for (const name of MAY_HOLD_ARRAYS) if (name in given) options[name] = snapshot(given[name]) as never;
  return options;
}

/** Call it before the first await, while the caller's arrays are still as they were given. */
export function startRun<Options extends ProblemOptions>(
  problem: ProblemInput,
  given: Options,
  known: string[],
): Run<Options> {
  const options = ownOptions(given, known);
  limitThreads(readWhole(options.threads, "--threads"));
  const file = typeof problem === "string" ? [{ role: "problem", path: pathFrom(options.base, problem) }] : [];
  const inputs = new InputFiles(file);
  return { options, inputs, statement: stateProblem(options.borrow ? problem : snapshot(problem), options) };
}
