import type { Field, Value } from "./field.js";
import type { Geometry } from "./geometry.js";
import { InputError } from "./input-error.js";
import type { Roles } from "./roles.js";
import type { Scheme } from "./schemes.js";
import type { Sides } from "./sides.js";

/** What queries that share K have in common. Its identity tells whether a network can be reused. */
export interface Operator {
  readonly geometry: Geometry;
  readonly roles: Roles | undefined;
}

export type ProblemParts = { [Key in keyof Problem]: Problem[Key] };

/**
 * A checked problem, with its own copy of every array. Treat it as read-only.
 * It is a class so that an altered copy, which would still name the old operator, can be told apart and refused.
 */
export class Problem {
  declare private readonly checked: never;
  readonly shape: number[];
  readonly scheme: Scheme;
  readonly widths: readonly Float64Array[];
  /** One for each axis. */
  readonly k: readonly Value[];
  readonly source: Value;
  readonly reaction: Value;
  readonly sides: Sides;
  readonly active: Field | undefined;
  readonly fixed: { where: Field; value: Value } | undefined;
  readonly operator: Operator;

  constructor(parts: ProblemParts) {
    this.shape = parts.shape;
    this.scheme = parts.scheme;
    this.widths = parts.widths;
    this.k = parts.k;
    this.source = parts.source;
    this.reaction = parts.reaction;
    this.sides = parts.sides;
    this.active = parts.active;
    this.fixed = parts.fixed;
    this.operator = parts.operator;
  }
}

export function requireProblem(problem: Problem): void {
  if (problem instanceof Problem) return;
  throw new InputError("problem must come from createProblem, darcyProblem or withLoads; a copy of one will not do");
}
