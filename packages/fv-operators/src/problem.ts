import { Problem, type ProblemParts, requireProblem } from "./checked-problem.js";
import { FINITE, type Field, isField, requireEntries, requireShape, type Value, valueAt } from "./field.js";
import { type Grid, type GridKeys, geometryOf } from "./geometry.js";
import { InputError } from "./input-error.js";
import { networkOf } from "./network.js";
import { FIXED, INACTIVE, rolesOf } from "./roles.js";
import { ruleOf, type Scheme } from "./schemes.js";
import { type Boundary, filmOf, readSides, type Side, ZERO_OR_POSITIVE } from "./sides.js";
import { snapshot } from "./snapshot.js";

export type { Problem };

/** -div(k grad u) + reaction u = source on a tensor grid of 1 to 3 axes. */
export interface ProblemSpec {
  /** Needed only where no field gives it. */
  shape?: readonly number[];
  /** Default: the unit box. */
  grid?: Grid;
  /** Default: "cell-harmonic". */
  scheme?: Scheme;
  /** One value, or one for each axis. */
  k: Value | readonly Value[];
  /** Default: 1. */
  source?: Value;
  /** Default: 0. */
  reaction?: Value;
  /** Default: 0 on every side. Once given, it must cover every side. */
  boundary?: Boundary;
  /** Cells where this is 0 carry no flow, and whatever other fields hold there is ignored. */
  active?: Field;
  fixed?: { where: Field; value: Value };
}

/** What may change between queries that share K. */
export interface Loads {
  source?: Value;
  /** Each side keeps its kind and its h. */
  boundary?: Boundary;
  fixedValue?: Value;
}

function shapeOf(spec: ProblemSpec): readonly number[] {
  if (spec.shape) return spec.shape;
  if (isField(spec.k)) return spec.k.shape;
  const field = [spec.k, spec.source, spec.reaction, spec.active, spec.fixed?.where].flat().find(isField);
  if (field) return field.shape;
  const { widths }: GridKeys = spec.grid ?? {};
  if (widths) return widths.map((along) => along.length);
  throw new InputError("no input is a field ({ shape, data } with a typed array), so give the grid's shape", "shape");
}

function readConductivity(given: Value | readonly Value[], shape: number[]): Value[] {
  if (!Array.isArray(given)) {
    const k = snapshot("k", given as Value, shape);
    return shape.map(() => k);
  }
  if (given.length === shape.length) return given.map((k) => snapshot("k", k, shape));
  throw new InputError(`k lists ${given.length} values, but the grid has ${shape.length} axes; give one for each`, "k");
}

function readMask(name: string, mask: Field, shape: number[]): Field {
  requireShape(name, mask, shape);
  return snapshot(name, mask, shape) as Field;
}

/** Lowering checks k and the source in passes that it makes anyway, and that every region reaches ground. */
function checked(parts: ProblemParts): Problem {
  const problem = new Problem(parts);
  const roles = problem.operator.roles?.of;
  if (problem.fixed) requireEntries("fixed.value", problem.fixed.value, FINITE, (i) => roles?.[i] !== FIXED);
  networkOf(problem);
  return problem;
}

export function createProblem(spec: ProblemSpec): Problem {
  const scheme = spec.scheme ?? "cell-harmonic";
  const geometry = geometryOf(shapeOf(spec), spec.grid, ruleOf(scheme).layout);
  // The geometry is shared between problems, so its own array never reaches a user.
  const shape = geometry.shape.slice();
  const active = spec.active && readMask("active", spec.active, shape);
  const fixed = spec.fixed && {
    where: readMask("fixed.where", spec.fixed.where, shape),
    value: snapshot("fixed.value", spec.fixed.value, shape),
  };
  const sides = readSides(spec.boundary, geometry.walls, active?.data);
  const roles = rolesOf(geometry, sides, active, fixed?.where);
  const reaction = snapshot("reaction", spec.reaction ?? 0, shape);
  requireEntries("reaction", reaction, ZERO_OR_POSITIVE, (i) => roles?.of[i] === INACTIVE);
  return checked({
    shape,
    scheme,
    widths: geometry.axes.map((axis) => axis.widths),
    k: readConductivity(spec.k, shape),
    source: snapshot("source", spec.source ?? 1, shape),
    reaction,
    sides,
    active,
    fixed,
    operator: { geometry, roles },
  });
}

/** -div(a grad u) = source on the unit box, with zero walls and harmonic faces. */
export function darcyProblem(a: Field, source: Value = 1): Problem {
  return createProblem({ k: a, source });
}

/** -div(k grad T) = q on the unit box, with zero walls and harmonic faces. */
export function heatConductionProblem(k: Value, q: Value): Problem {
  return createProblem({ k, source: q });
}

/** The same K under other loads. The two problems share their network and its multigrid. */
export function withLoads(problem: Problem, { source, boundary, fixedValue }: Loads): Problem {
  requireProblem(problem);
  const { walls } = problem.operator.geometry;
  const { shape } = problem;
  const sides = boundary ? readSides(boundary, walls, problem.active?.data) : problem.sides;
  for (const { name, cells } of boundary ? walls : []) {
    const [before, after] = [problem.sides[name] as Side, sides[name] as Side];
    const isSame = (i: number): boolean => valueAt(filmOf(before), i) === valueAt(filmOf(after), i);
    const sameFilm = cells.every((cell, i) => isSame(i) || problem.active?.data[cell] === 0);
    if (sameFilm && "h" in before === "h" in after) continue;
    throw new InputError(`withLoads cannot change the kind or h of side ${name}; use createProblem`, "boundary");
  }
  let { fixed } = problem;
  if (fixedValue !== undefined) {
    if (!fixed) throw new InputError("fixedValue needs a problem with fixed cells", "fixed");
    fixed = { where: fixed.where, value: snapshot("fixed.value", fixedValue, shape) };
  }
  const supplied = source === undefined ? problem.source : snapshot("source", source, shape);
  return checked({ ...problem, source: supplied, sides, fixed });
}
