import type { Field } from "./field.js";
import { networkOf } from "./network.js";
import { residual } from "./norms.js";
import type { Problem } from "./problem.js";
import { FREE } from "./roles.js";

/** Compressed sparse rows, with each row's columns in order. */
export interface SparseMatrix {
  size: number;
  rowStart: Int32Array;
  columns: Int32Array;
  values: Float64Array;
}

/** K u = rhs over the free cells, in integrated form. */
export interface SparseSystem {
  matrix: SparseMatrix;
  rhs: Float64Array;
  /** Each row's cell, as an index into a field. */
  cells: Int32Array;
}

/** The diagonal of K; 0 in fixed and inactive cells. */
export function diagonal(problem: Problem): Field {
  const network = networkOf(problem);
  const result = network.read(network.ground());
  for (const [axis, { stride }] of problem.operator.geometry.axes.entries()) {
    const faces = network.workspace.view(network.frame.faces[axis], network.cells);
    for (let i = 0; i + stride < faces.length; i++) {
      result.data[i] += faces[i];
      result.data[i + stride] += faces[i];
    }
  }
  return result;
}

export function sparseMatrix(problem: Problem): SparseSystem {
  const { geometry, roles } = problem.operator;
  const b = residual(problem, { shape: problem.shape, data: new Float64Array(geometry.cells) }).data;
  const centre = diagonal(problem).data;
  const { workspace, frame } = networkOf(problem);
  const faces = frame.faces.map((address) => workspace.view(address, geometry.cells));
  const cells = Int32Array.from(centre.keys()).filter((cell) => (roles?.of[cell] ?? FREE) === FREE);
  const rowOf = new Int32Array(geometry.cells);
  for (const [row, cell] of cells.entries()) rowOf[cell] = row;

  const rowStart = new Int32Array(cells.length + 1);
  const columns = new Int32Array(cells.length * (2 * faces.length + 1));
  const values = new Float64Array(columns.length);
  let used = 0;
  const enter = (cell: number, value: number): void => {
    if (!value) return;
    columns[used] = rowOf[cell];
    values[used++] = value;
  };
  for (const [row, cell] of cells.entries()) {
    for (let axis = 0; axis < faces.length; axis++) {
      const before = cell - geometry.axes[axis].stride;
      if (before >= 0) enter(before, -faces[axis][before]);
    }
    enter(cell, centre[cell]);
    for (let axis = faces.length - 1; axis >= 0; axis--) enter(cell + geometry.axes[axis].stride, -faces[axis][cell]);
    rowStart[row + 1] = used;
  }
  const matrix = { size: cells.length, rowStart, columns: columns.slice(0, used), values: values.slice(0, used) };
  return { matrix, rhs: Float64Array.from(cells, (cell) => b[cell]), cells };
}
