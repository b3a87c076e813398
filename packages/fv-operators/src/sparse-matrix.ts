import { equationOf, FREE, InputError, type Problem, residual } from "@rb/network";
import { canonical } from "./system/canonical.js";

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

/** For a grid or a network, with no term but diffusion and a reaction. */
export function sparseMatrix(problem: Problem): SparseSystem {
  const equation = equationOf(problem);
  const { nodes, network } = equation;
  if (!(equation.isMMatrix && equation.hasEnergy && "inputs" in equation)) {
    throw new InputError("sparseMatrix covers diffusion and a positive reaction, on a grid or a network");
  }
  const b = residual(problem, { shape: problem.shape, data: new Float64Array(nodes.count) }).data;
  const centre = nodes.read(equation.diagonal()).data;
  const cells = Int32Array.from(centre.keys()).filter((cell) => nodes.roleOf(cell) === FREE);
  const rowOf = new Int32Array(nodes.count);
  for (const [row, cell] of cells.entries()) rowOf[cell] = row;

  const size = cells.length;
  const rowStart = new Int32Array(size + 1).fill(1, 1);
  network.edges.forEach((from, to) => {
    rowStart[rowOf[from] + 1]++;
    rowStart[rowOf[to] + 1]++;
  });
  for (let row = 0; row < size; row++) rowStart[row + 1] += rowStart[row];
  const next = rowStart.slice();
  const columns = new Int32Array(rowStart[size]);
  const values = new Float64Array(rowStart[size]);
  const enter = (row: number, column: number, value: number): void => {
    columns[next[row]] = column;
    values[next[row]++] = value;
  };
  for (const [row, cell] of cells.entries()) enter(row, row, centre[cell]);
  network.edges.forEach((from, to, conductance) => {
    enter(rowOf[from], rowOf[to], -conductance);
    enter(rowOf[to], rowOf[from], -conductance);
  });
  return {
    matrix: canonical({ size, rowStart, columns, values }),
    rhs: Float64Array.from(cells, (cell) => b[cell]),
    cells,
  };
}
