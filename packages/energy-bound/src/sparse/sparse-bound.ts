import { InputError } from "@rb/fv-operators";
import { type ClassicalBound, classicalResult } from "../classical/result.js";
import { Cholesky } from "./cholesky.js";
import {
  type CheckedMatrix,
  checkMatrix,
  checkVector,
  identity,
  type SparseMatrix,
  symmetricSum,
} from "./sparse-matrix.js";

export interface SparseSystem {
  /** A, symmetric positive definite. */
  matrix: SparseMatrix;
  /** f. It may be given to `evaluate` instead. */
  rhs?: ArrayLike<number>;
  /** L, symmetric positive definite. Default: the identity. */
  reference?: SparseMatrix;
  /** A number for which A - c L is positive semidefinite. */
  c: number;
}

export interface SparseBound {
  /** Bounds the error of u in the norm of A, for the prepared right-hand side or for this one. */
  evaluate(u: ArrayLike<number>, rhs?: ArrayLike<number>): ClassicalBound;
}

/** A sharp c, such as min k, leaves A - c L singular, so that only a slightly smaller one can be proven. */
const CONCESSIONS = [1e-10, 1e-7, 1e-4, 1e-1];
/** More than underflow can take from a sum of squares. */
const UNDERFLOW = 1e-300;

/**
 * If A >= c L, then ||A^-1 f - u||_A <= ||f - A u||_{L^-1} / sqrt(c). Proves the premise and factors L, after which
 * each evaluation is one product with A and one triangular solve. Rounding is inside the bound.
 */
export function prepareSparseBound(system: SparseSystem): SparseBound {
  const matrix = checkMatrix("matrix", system.matrix);
  const { size } = matrix;
  const reference = checkMatrix("reference", system.reference ?? identity(size));
  if (reference.size !== size) {
    throw new InputError(`reference has ${reference.size} rows, but matrix has ${size}`, "reference");
  }
  const prepared = system.rhs && Float64Array.from(checkVector("rhs", system.rhs, size));
  const { factor, share, diagonal } = factorReference(reference);
  const c = provenConstant(matrix, reference, system.c);
  const { rowStart, columns, values } = matrix;
  const weights = diagonal.map((entry) => 1 / Math.sqrt(entry));
  const residual = new Float64Array(size);

  return {
    evaluate(prediction, rhs) {
      const u = checkVector("prediction", prediction, size);
      const f = rhs === undefined && prepared ? prepared : checkVector("rhs", rhs, size);
      let energy = 0;
      let rounding = UNDERFLOW;
      for (let row = 0; row < size; row++) {
        let product = 0;
        let magnitude = Math.abs(f[row]);
        for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) {
          const term = values[entry] * u[columns[entry]];
          product += term;
          magnitude += Math.abs(term);
        }
        residual[row] = f[row] - product;
        energy += product * u[row];
        rounding += ((rowStart[row + 1] - rowStart[row] + 1) * Number.EPSILON * magnitude * weights[row]) ** 2;
      }
      const norm = Math.sqrt(factor.inverseForm(residual) + UNDERFLOW) + Math.sqrt(rounding / share);
      return classicalResult((norm / Math.sqrt(c)) * (1 + (size + 8) * Number.EPSILON), Math.sqrt(energy));
    },
  };
}

/** Factors L, and proves that it is at least `share` times its diagonal, which prices the residual's rounding. */
function factorReference(reference: CheckedMatrix): { factor: Cholesky; share: number; diagonal: Float64Array } {
  const symmetric = symmetricSum([reference], [1]);
  const factor = new Cholesky(symmetric);
  if (factor.provesDefinite(symmetric)) {
    // A smooth probe is often near the lowest mode. A share that is too small only raises the floor.
    const guess = reference.size / 4 / factor.inverseForm(reference.diagonal.map(Math.sqrt));
    const trial = new Cholesky(symmetric);
    for (let share = guess; share > Number.EPSILON ** 2; share /= 64) {
      if (trial.provesDefinite(symmetric, share)) return { factor, share, diagonal: symmetric.diagonal };
    }
  }
  throw new InputError("reference is not positive definite, or is too nearly singular to prove it", "reference");
}

function provenConstant(matrix: CheckedMatrix, reference: CheckedMatrix, c: number): number {
  const refusal = (fault: string) => new InputError(fault, "c");
  if (!(Number.isFinite(c) && c > 0)) throw refusal(`c must be positive and finite, but is ${c}`);
  const excess = (constant: number) => symmetricSum([matrix, reference], [1, -constant]);
  const claimed = excess(c);
  const cholesky = new Cholesky(claimed);
  if (cholesky.provesDefinite(claimed)) return c;
  if (!cholesky.mayBeSemidefinite(claimed)) {
    throw refusal(`matrix >= c * reference is false for c = ${c}. Give a smaller c, if matrix is positive definite`);
  }
  const proven = CONCESSIONS.map((share) => c * (1 - share)).find((less) => cholesky.provesDefinite(excess(less)));
  if (proven !== undefined) return proven;
  throw refusal(`matrix >= c * reference cannot be proven for c = ${c}: matrix is too nearly singular`);
}
