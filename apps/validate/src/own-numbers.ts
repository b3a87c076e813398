import { type Ref, readNumbers, refFiles } from "@rb/field-io";
import { BadInputError, within } from "./bad-input.js";
import { fitRange, readRange } from "./numbers.js";
import { type CheckOptions, flagOf } from "./options.js";
import { flagValue, type ProblemInput } from "./problem/declaration.js";
import type { Input } from "./provenance.js";

/** The user's own residuals and errors, for a PDE that we know nothing of. */
export interface OwnNumbers {
  start: number;
  residuals: Float64Array;
  errors?: Float64Array;
  given: Record<string, string>;
}

const NEED_A_PROBLEM = [
  ...["k", "source", "prediction", "truth", "scheme", "model", "modelInput"],
  ...["continuum", "corrected", "errorMap"],
] as (keyof CheckOptions)[];

/** True with --residuals, which takes the place of a problem and may not be mixed with one. */
export function usesOwnNumbers(problem: ProblemInput, options: CheckOptions): boolean {
  if (options.residuals === undefined) {
    if (options.errors !== undefined) throw new BadInputError("--errors needs --residuals. For labels, use --truth.");
    return false;
  }
  const option = NEED_A_PROBLEM.find((name) => options[name] !== undefined);
  const hasProblem = typeof problem === "string" || Object.keys(problem ?? {}).length > 0;
  if (hasProblem || option) {
    throw new BadInputError(
      `--residuals takes the place of a problem: leave out ${option ? flagOf(option) : "the problem file"}.`,
    );
  }
  return true;
}

function refsOf(options: CheckOptions): [role: string, ref: Ref][] {
  const roles = (["residuals", "errors"] as const).filter((role) => options[role] !== undefined);
  return roles.map((role) => [role, within(flagOf(role), () => flagValue(options[role] as Ref))]);
}

export function ownInputs(options: CheckOptions): Input[] {
  return refsOf(options).flatMap(([role, ref]) => refFiles(ref).map((path) => ({ role, path })));
}

export async function readOwnNumbers(options: CheckOptions): Promise<OwnNumbers> {
  const refs = refsOf(options);
  const columns = await Promise.all(refs.map(([, ref]) => readNumbers(ref)));
  const [count, ...others] = columns.map(({ values }) => values.length);
  if (others.some((other) => other !== count)) {
    const counts = columns.map(({ label, values }) => `${label} has ${values.length}`).join(", but ");
    throw new BadInputError(`Each query needs one residual and one error: ${counts}.`);
  }
  const [start, end] = fitRange(readRange(options.queries), count);
  const [residuals, errors] = columns.map(({ label, values }, column) => {
    const used = values.subarray(start, end);
    const bad = used.findIndex((value) => !(value >= 0));
    if (bad < 0) return used;
    throw new BadInputError(
      `${label}, query ${start + bad}: ${refs[column][0]} must be 0 or more, but this is ${used[bad]}.`,
    );
  });
  const given = Object.fromEntries(columns.map(({ label }, column) => [refs[column][0], label]));
  return { start, residuals, errors, given };
}
