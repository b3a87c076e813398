// A user's matrix as the parts that a network has: edges, ground, upwind fluxes, and rows that fix their unknowns.
import { allFree, FIXED, FREE, InputError, type Roles, type Rows, rolesOf, transpose, UNDERFLOW } from "@rb/network";
import { NO_PAIRS, PairList, type Pairs } from "./pairs.js";

const NAME = "system.matrix";
/** Inside this range, a product with a field neither overflows nor loses digits sooner than the field's square does. */
const DIAGONAL = { least: 1e-100, most: 1e100 };

/** Over the free nodes, sign * A = the edges' Laplacian + the fluxes, upwind + diag(ground). */
export interface Split {
  sign: 1 | -1;
  roles: Roles | undefined;
  /** Of A, as it was given. */
  diagonal: Float64Array;
  /** Exact. One is negative where A has positive entries on both sides of its diagonal. */
  edges: Pairs;
  /** What is not symmetric. Each is positive, and rounded once. */
  fluxes: Pairs;
  /** The sum of each column, which is within one rounding and `groundError` of its exact value. */
  ground: Float64Array;
  groundError: Float64Array;
  /** The entries of sign * A from free rows to held columns. */
  couplings: Pairs;
  /** The most entries in a row and its column. */
  degree: number;
  /** The most that a held row has off its diagonal, in all, as a share of that. Only a penalty's row has any. */
  pull: number;
}

/** `matrix` must be canonical. */
export function diagonalOf({ size, rowStart, columns, values }: Rows): Float64Array {
  const diagonal = new Float64Array(size);
  for (let row = 0; row < size; row++) {
    let entry = rowStart[row];
    const end = rowStart[row + 1];
    while (entry < end && columns[entry] < row) entry++;
    if (entry < end && columns[entry] === row) diagonal[row] = values[entry];
    if (Math.abs(diagonal[row]) >= DIAGONAL.least && Math.abs(diagonal[row]) <= DIAGONAL.most) continue;
    const fault =
      diagonal[row] === 0
        ? "so it is neither an M-matrix nor positive definite. Leave out unknowns that no equation uses, and eliminate constraints"
        : `outside ${DIAGONAL.least} to ${DIAGONAL.most} in size. Scale the system`;
    throw new InputError(`${NAME} has ${diagonal[row]} on its diagonal in row ${row}, ${fault}`, NAME, [row]);
  }
  return diagonal;
}

function signOf(diagonal: Float64Array, roles: Uint8Array): 1 | -1 {
  const first = roles.indexOf(FREE);
  const sign = diagonal[first] < 0 ? -1 : 1;
  let other = 0;
  while (other < diagonal.length && !(roles[other] === FREE && sign * diagonal[other] < 0)) other++;
  if (other === diagonal.length) return sign;
  throw new InputError(
    `${NAME} has diagonal entries of both signs, in rows ${first} and ${other}, so it is neither an M-matrix nor ` +
      "positive definite. Write every equation with the same sign, or calibrate its residuals for a statistical bound",
    NAME,
    [other],
  );
}

/** Over the free nodes. A row cancels nearly to nothing, so what each addition loses is kept (Knuth's two-sum). */
function sumRows(
  { size, rowStart, columns, values }: Rows,
  of: Uint8Array,
  sign: number,
): Pick<Split, "ground" | "groundError"> {
  const ground = new Float64Array(size);
  const groundError = new Float64Array(size);
  for (let row = 0; row < size; row++) {
    if (of[row] !== FREE) continue;
    const end = rowStart[row + 1];
    let sum = 0;
    let lost = 0;
    let lostSize = 0;
    for (let entry = rowStart[row]; entry < end; entry++) {
      if (of[columns[entry]] !== FREE) continue;
      const term = sign * values[entry];
      const next = sum + term;
      const taken = next - sum;
      const error = sum - (next - taken) + (term - taken);
      sum = next;
      lost += error;
      lostSize += Math.abs(error);
    }
    ground[row] = sum + lost;
    groundError[row] = (end - rowStart[row]) * Number.EPSILON * lostSize;
  }
  return { ground, groundError };
}

/** Takes each entry with its mirror image. As the rows go by, so do the entries that each row has before its diagonal. */
function pairEntries(
  { size, rowStart, columns, values }: Rows,
  of: Uint8Array,
  sign: number,
): Pick<Split, "edges" | "fluxes" | "couplings" | "degree"> {
  const [edges, fluxes, couplings] = [new PairList((values.length - size) >> 1), new PairList(), new PairList()];
  const unpaired = rowStart.slice();
  /** For each column, its entries that have no mirror image. */
  const lone = new Int32Array(size);
  const take = (i: number, j: number, ij: number, ji: number): void => {
    if (ij === 0) lone[i]++;
    if (ji === 0) lone[j]++;
    if (of[i] !== FREE || of[j] !== FREE) {
      if (of[i] === FREE && ij !== 0) couplings.add(i, j, ij);
      if (of[j] === FREE && ji !== 0) couplings.add(j, i, ji);
      return;
    }
    const shared = Math.max(ij, ji);
    if (shared !== 0) edges.add(i, j, -shared);
    if (ji < ij) fluxes.add(i, j, ij - ji);
    if (ij < ji) fluxes.add(j, i, ji - ij);
  };
  /** Takes the entries that are left in a row before this column, and returns where they end. */
  const takeBefore = (row: number, column: number): number => {
    let entry = unpaired[row];
    for (; columns[entry] < column; entry++) take(columns[entry], row, 0, sign * values[entry]);
    return entry;
  };
  for (let i = 0; i < size; i++) {
    for (let entry = takeBefore(i, i) + 1, end = rowStart[i + 1]; entry < end; entry++) {
      const j = columns[entry];
      let mirror = takeBefore(j, i);
      take(i, j, sign * values[entry], columns[mirror] === i ? sign * values[mirror++] : 0);
      unpaired[j] = mirror;
    }
  }
  let degree = 0;
  for (let i = 0; i < size; i++) if (of[i] === FREE) degree = Math.max(degree, rowStart[i + 1] - rowStart[i] + lone[i]);
  return { edges: edges.pairs, fluxes: fluxes.pairs, couplings: couplings.pairs, degree };
}

/** `matrix` must be canonical. A row is held if it has only its diagonal, or if that is at least `penalty` in size. */
export function split(matrix: Rows, diagonal: Float64Array, penalty = Number.POSITIVE_INFINITY): Split {
  const { size, rowStart, columns, values } = matrix;
  const of = allFree(size);
  let pull = 0;
  for (let row = 0; row < size; row++) {
    if (rowStart[row + 1] - rowStart[row] > 1 && Math.abs(diagonal[row]) < penalty) continue;
    of[row] = FIXED;
    let others = 0;
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) {
      if (columns[entry] !== row) others += Math.abs(values[entry]);
    }
    if (others > 0) pull = Math.max(pull, others / Math.abs(diagonal[row]), UNDERFLOW);
  }
  const sign = signOf(diagonal, of);
  const pairs = pairEntries(matrix, of, sign);
  const roles = of.includes(FIXED) ? rolesOf(size, of) : undefined;
  const columnSums = sumRows(pairs.fluxes.values.length > 0 ? transpose(matrix) : matrix, of, sign);
  return { sign, roles, diagonal, pull, ...pairs, ...columnSums };
}

/** Assembly in single precision leaves less than this share of a diagonal entry. */
export const ASSEMBLY_ERROR = 1e-5;

/** The first flux that is more than assembly's rounding, or -1. */
export function firstRealFlux({ fluxes: { from, to, values }, diagonal }: Split): number {
  return values.findIndex((flux, e) => flux > ASSEMBLY_ERROR * Math.sqrt(diagonal[from[e]] * diagonal[to[e]]));
}

/** For a gauge: the symmetric matrix whose rows sum to 0, which A must be to within the rounding of its assembly. */
export function withoutGround(parts: Split): Split {
  const { ground, diagonal, roles } = parts;
  const grounded =
    roles?.held[0] ?? ground.findIndex((sum, row) => Math.abs(sum) > ASSEMBLY_ERROR * Math.abs(diagonal[row]));
  if (grounded >= 0 || firstRealFlux(parts) >= 0) {
    const fault = grounded >= 0 ? `row ${grounded} of ${NAME} does not sum to 0` : `${NAME} is not symmetric`;
    throw new InputError(`gauge is for a symmetric matrix whose rows sum to 0, but ${fault}; leave gauge out`, "gauge");
  }
  const zeros = new Float64Array(ground.length);
  return { ...parts, fluxes: NO_PAIRS, ground: zeros, groundError: zeros };
}
