// Any solver's exported matrix and right side.
import type { Workspace } from "@rb/kernels";
import {
  checked,
  checkRows,
  type Equation,
  InputError,
  isZeroMean,
  type Operator,
  POSITIVE,
  Problem,
  type Rows,
  requireEntries,
  requireKeys,
  requireLoads,
  type SparseMatrix,
  sameShape,
  snapshot,
  type Value,
} from "@rb/network";
import { MAX_EDGES, VOLUME } from "../graph/network-problem.js";
import { MAX_CELLS } from "../grid/geometry.js";
import { canonical } from "./canonical.js";
import { findDetours } from "./detours.js";
import { FactoredEquation, factorSystem, type SystemFactor } from "./factored-equation.js";
import { holdsFirmly, leastPenalty } from "./penalty.js";
import { diagonalOf, firstRealFlux, type Split, split, withoutGround } from "./split.js";
import { SystemEquation, type SystemInputs } from "./system-equation.js";

export interface SystemSpec {
  system: {
    /** A row fixes its unknown if it holds only its diagonal, or a penalty there. A negative diagonal turns the whole system over. */
    matrix: SparseMatrix;
    rhs: Value;
    /** The weights of the L2 norm. Default: 1. */
    volume?: Value;
  };
  /** If given, the number of unknowns. */
  shape?: readonly number[];
  gauge?: "zero-mean";
  /** The coefficient of du/dt, for each unit of volume. */
  capacity?: Value;
}

type SystemOperator = Operator<Value> & Pick<SystemSpec, "gauge" | "capacity"> & { matrix: Rows; volume: Value };

type Lower = (workspace: Workspace) => Equation<Value>;

/** Up to this size, an M-matrix that no flow certifies is factored, which gives it an energy norm. */
const MAX_FACTORED_M_MATRIX = 100_000;

function readMatrix(given: SparseMatrix): Rows {
  if (given?.size > MAX_CELLS || given?.values?.length > 2 * MAX_EDGES) {
    const limits = `${MAX_CELLS} rows and ${2 * MAX_EDGES} entries`;
    throw new InputError(`system.matrix is over the limit of ${limits}; use a coarser model`, "system.matrix");
  }
  return canonical(checkRows("system.matrix", given));
}

/** The first edge that stands for a positive entry, or -1. */
function firstNegativeEdge({ edges: { values } }: Split): number {
  for (let e = 0; e < values.length; e++) if (values[e] < 0) return e;
  return -1;
}

function requireCertifiable(parts: Split): void {
  const { edges, fluxes } = parts;
  const skew = firstRealFlux(parts);
  const positive = skew < 0 ? -1 : firstNegativeEdge(parts);
  if (positive < 0) return;
  throw new InputError(
    `system.matrix is not an M-matrix, as it has a positive entry between unknowns ${edges.from[positive]} and ` +
      `${edges.to[positive]}, and is not symmetric, as between ${fluxes.from[skew]} and ${fluxes.to[skew]}, so it gets ` +
      "no bracket. Store both triangles, use upwind fluxes, or calibrate its residuals for a statistical bound",
    "system.matrix",
  );
}

/** A flow or a barrier where one serves, and else a factor, which is made once. */
function lowering(matrix: Rows, inputs: SystemInputs): Lower {
  const { parts, capacity } = inputs;
  requireCertifiable(parts);
  const isMMatrix = firstNegativeEdge(parts) < 0;
  const prefersFactor = capacity === undefined && matrix.size <= MAX_FACTORED_M_MATRIX && firstRealFlux(parts) < 0;
  let factored: SystemFactor | undefined;
  let detours = isMMatrix || capacity !== undefined ? undefined : findDetours(parts);
  return (workspace) => {
    const detoured = detours && new SystemEquation(workspace, { ...inputs, detours });
    if (detoured?.coercivity) return detoured;
    detours = undefined;
    const system = new SystemEquation(workspace, inputs);
    if (isMMatrix && (!prefersFactor || system.coercivity > 0)) return system;
    factored ??= factorSystem(matrix, inputs);
    return new FactoredEquation(system, factored);
  };
}

/** Penalties hold their unknowns only in a steady problem, and only if they prove large enough. */
function loweringWithPenalties(matrix: Rows, given: Omit<SystemInputs, "parts">): Lower {
  const diagonal = diagonalOf(matrix);
  if (given.floats) return lowering(matrix, { ...given, parts: withoutGround(split(matrix, diagonal)) });
  const parts = split(matrix, diagonal, given.capacity === undefined ? leastPenalty(matrix, diagonal) : undefined);
  const held = lowering(matrix, { ...given, parts });
  let plain: Lower | undefined;
  return (workspace) => {
    const equation = plain ? undefined : held(workspace);
    if (equation && holdsFirmly(equation, parts)) return equation;
    plain ??= lowering(matrix, { ...given, parts: split(matrix, diagonal) });
    return plain(workspace);
  };
}

export class SystemProblem extends Problem<SystemOperator, Value> {
  static create(spec: SystemSpec): SystemProblem {
    requireKeys("a system", spec, ["system", "shape", "gauge", "capacity"], "system");
    requireKeys("system", spec.system, ["matrix", "rhs", "volume"]);
    const matrix = readMatrix(spec.system.matrix);
    const shape = [matrix.size];
    if (spec.shape && !sameShape(spec.shape, shape)) {
      throw new InputError(`shape is (${spec.shape.join(", ")}), but system.matrix has ${matrix.size} rows`, "shape");
    }
    const volume = snapshot("system.volume", spec.system.volume ?? 1, shape);
    requireEntries("system.volume", volume, VOLUME);
    const capacity = spec.capacity === undefined ? undefined : snapshot("capacity", spec.capacity, shape);
    if (capacity !== undefined) requireEntries("capacity", capacity, POSITIVE);
    const floats = isZeroMean(spec.gauge) && capacity === undefined;
    const lower = loweringWithPenalties(matrix, { shape, volume, capacity, floats });
    const operator = { shape, matrix, volume, capacity, gauge: spec.gauge, lower };
    return checked(new SystemProblem(operator, snapshot("system.rhs", spec.system.rhs, shape)));
  }

  override get spec(): SystemSpec {
    return this.show("", ({ matrix, volume, gauge, capacity }, rhs) => ({
      system: { matrix, rhs, volume },
      gauge,
      capacity,
    }));
  }

  override withLoads(loads: { rhs?: Value }): SystemProblem {
    requireLoads(loads, ["rhs"]);
    const rhs = loads.rhs === undefined ? this.ownLoads : snapshot("system.rhs", loads.rhs, this.shape);
    return checked(new SystemProblem(this, rhs));
  }
}
