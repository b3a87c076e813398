// A symmetric matrix that no network of its own lies under. A Cholesky factor proves A >= share diag(A), which is a
// network with no edges, and the same factor proposes. With no ground, one node stands for it, and the network is a star.
import { NOWHERE, type Spread, type Vector } from "@rb/kernels";
import {
  type Capacity,
  checkMatrix,
  Equation,
  type Factored,
  type Field,
  type Flow,
  FREE,
  factorDefinite,
  Graph,
  InputError,
  type Known,
  Network,
  NO_RUN,
  type Output,
  type OutputSpec,
  type Proposer,
  type ResidualSizes,
  type RightSide,
  type Rows,
  rootAbove,
  type Slot,
  type Solver,
  type SparseMatrix,
  type Task,
  type Value,
} from "@rb/network";
import { largestOf, listPairs, type Pairs } from "./pairs.js";
import type { Split } from "./split.js";
import { GROUNDING, type SystemEquation, type SystemInputs } from "./system-equation.js";

const ROUNDING: Slot<Vector> = {};

/** sign * A over the free nodes, with a row of the identity for each held one. Its diagonal may be raised by a share. */
function freeBlock(
  { size, rowStart, columns, values }: Rows,
  { sign, roles, diagonal }: Split,
  raise = 0,
): SparseMatrix {
  const room = values.length + size;
  const block = {
    size,
    rowStart: new Int32Array(size + 1),
    columns: new Int32Array(room),
    values: new Float64Array(room),
  };
  let used = 0;
  for (let row = 0; row < size; row++) {
    const isHeld = roles && roles.of[row] !== FREE;
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) {
      if (isHeld ? columns[entry] !== row : roles && roles.of[columns[entry]] !== FREE) continue;
      block.columns[used] = columns[entry];
      block.values[used++] = isHeld ? 1 : sign * values[entry];
    }
    if (raise > 0) {
      block.columns[used] = row;
      block.values[used++] = raise * Math.abs(diagonal[row]);
    }
    block.rowStart[row + 1] = used;
  }
  return { ...block, columns: block.columns.subarray(0, used), values: block.values.subarray(0, used) };
}

/** The edges' Laplacian, with node 0 tied to ground. Each diagonal entry is left as its terms, whose sum is bounded. */
function anchoredLaplacian({ edges, diagonal }: Split): SparseMatrix {
  const rows = Array.from(diagonal, (): number[] => []);
  rows[0].push(0, Math.abs(diagonal[0]));
  for (const [e, conductance] of edges.values.entries()) {
    rows[edges.from[e]].push(edges.from[e], conductance, edges.to[e], -conductance);
    rows[edges.to[e]].push(edges.to[e], conductance, edges.from[e], -conductance);
  }
  const rowStart = [0];
  for (const row of rows) rowStart.push(rowStart[rowStart.length - 1] + row.length / 2);
  const entries = rows.flat();
  return {
    size: rows.length,
    rowStart,
    columns: entries.filter((_, i) => i % 2 === 0),
    values: entries.filter((_, i) => i % 2),
  };
}

/** Of the matrix with its diagonal raised by this share. */
export interface SystemFactor extends Factored {
  raise: number;
}

/** A problem in time needs no ground, so its matrix may be singular, or indefinite by as much as rounding makes it. */
const RAISES_IN_TIME = [0, 2 ** -42, 2 ** -32, 2 ** -22];

export function factorSystem(matrix: Rows, { parts, floats, capacity }: SystemInputs): SystemFactor {
  for (const raise of capacity === undefined ? [0] : RAISES_IN_TIME) {
    const factored = factorDefinite(
      checkMatrix("system.matrix", floats ? anchoredLaplacian(parts) : freeBlock(matrix, parts, raise)),
    );
    if (factored) return { ...factored, raise };
  }
  throw notDefinite();
}

function notDefinite(): InputError {
  return new InputError(
    "system.matrix cannot be proven positive definite: it is indefinite, singular, or too nearly so, and gets no " +
      'bracket. If its rows sum to 0, give "gauge": "zero-mean"; otherwise calibrate its residuals for a statistical bound',
    "system.matrix",
  );
}

function networkUnder({ memory, nodes, network }: SystemEquation, conductances: Float64Array): Network {
  const { floats } = network;
  const spokes = conductances.subarray(floats ? 1 : conductances.length);
  const centre = new Int32Array(spokes.length);
  const star: Pairs = { from: centre.map((_, i) => i + 1), to: centre, values: spokes };
  const edges = new Graph(memory, listPairs(memory.workspace, star), largestOf(spokes));
  const sink = memory.zeros();
  if (!floats) memory.view(sink).set(conductances);
  return new Network({ nodes, edges, links: NO_RUN, sink: nodes.keepFree(sink), floats, grounding: GROUNDING });
}

export class FactoredEquation extends Equation<Value> {
  readonly #system: SystemEquation;
  readonly #factored: SystemFactor;
  /** From each node to ground, or to the star's centre. */
  readonly #conductances: Float64Array;
  readonly #asymmetry: number;
  readonly #flow: Flow;
  readonly #drops: Vector;

  constructor(system: SystemEquation, factored: SystemFactor) {
    const conductances = factored.diagonal.map((entry) => entry * factored.share);
    super(networkUnder(system, conductances), system.start, system.startResidual);
    this.#system = system;
    this.#factored = factored;
    this.#conductances = conductances;
    this.#asymmetry = system.skewNorm && system.skewNorm / conductances.reduce((a, b) => Math.min(a, b));
    const { workspace } = this.memory;
    this.#drops = this.memory.vector();
    this.#flow = { drops: workspace.reserve(20), size: 8, scale: 1 };
    workspace.u32.set([NOWHERE, NOWHERE, NOWHERE, this.#drops, this.#drops + 8], this.#flow.drops / 4);
  }

  override get coercivity(): number {
    return this.#factored.raise > 0 ? 0 : 1;
  }

  override get reactionRate(): number | undefined {
    const capacity = this.capacity();
    if (!capacity) return undefined;
    const { diagonal, raise } = this.#factored;
    const rates = this.memory.view(capacity.lumped).map((entry, node) => entry && diagonal[node] / entry);
    return raise * largestOf(rates) * (1 + this.sumError);
  }

  override requireWellPosed(): void {
    if (this.coercivity === 0) throw notDefinite();
    super.requireWellPosed();
  }

  override get asymmetry(): number {
    return this.#asymmetry;
  }

  override get sumError(): number {
    return this.#system.sumError;
  }

  override get flowNames(): string[] {
    return [];
  }

  override capacity(): Capacity | undefined {
    return this.#system.capacity();
  }

  /** With no ground, errors that do not sum to 0 meet a field of zero mean, so each is priced by the reach. */
  override residual(w: Vector, s: Vector, reach: Spread, rightSide: RightSide = this.rightSide): ResidualSizes {
    const { memory, network, sumError: gamma } = this;
    const { energy } = this.#system.residual(w, s, this.#system.network.zero, rightSide);
    if (reach === network.zero) return { energy, rounding: Number.POSITIVE_INFINITY };
    const errors = memory.shared(ROUNDING);
    this.#system.residualByNode(w, s, errors, rightSide);
    if (network.floats)
      return { energy, rounding: memory.workspace.exact.dot(reach, errors, memory.count).mass * (1 + 2 * gamma) };
    const square = memory
      .view(errors)
      .reduce((sum, error, node) => sum + (error / this.#conductances[node]) * error, 0);
    return { energy, rounding: rootAbove(square, gamma) };
  }

  override residualByNode(w: Vector, s: Vector, rounding: Vector, rightSide: RightSide = this.rightSide): void {
    this.#system.residualByNode(w, s, rounding, rightSide);
  }

  override solver(rate = 0): Solver {
    const lumped = rate > 0 ? this.capacity()?.lumped : undefined;
    const solve = this.#factored.solverWith(lumped && this.memory.view(lumped).map((entry) => rate * entry));
    return { propose: (task) => this.#refinement(task, solve) };
  }

  override diagonal(): Vector {
    return this.#system.diagonal();
  }

  override exchange(): undefined {}

  override allowedRange(): undefined {}

  override known(u: Field): Known {
    return this.#system.known(u);
  }

  override output(label: string, spec: OutputSpec): Output {
    return this.#system.output(label, spec);
  }

  override unsolvable(steps: number): InputError {
    return this.#system.unsolvable(steps);
  }

  protected override place(rhs: Value): RightSide {
    return this.#system.place(rhs, this);
  }

  protected override flow(): undefined {}

  /** Iterative refinement, which one step nearly ends. */
  #refinement(task: Task, solve: (s: Float64Array) => Float64Array): Proposer {
    const { memory, nodes } = this;
    const { exact } = memory.workspace;
    const correctionFor = (s: Vector): { change: Float64Array; energy: number } => {
      const residual = memory.view(s);
      const change = solve(residual);
      return { change, energy: change.reduce((sum, entry, node) => sum + entry * residual[node], 0) };
    };
    let next = correctionFor(task.startResidual);
    const proposer = {
      field: task.start,
      steps: 0,
      gained: 0,
      remaining: next.energy,
      exhausted: false,
      step: (): void => {
        memory.view(this.#drops).set(next.change);
        exact.addScaled(task.field, proposer.field, 1, this.#drops, nodes.count);
        proposer.field = task.field;
        proposer.steps++;
        proposer.gained += next.energy;
        task.refresh(task.field);
        next = correctionFor(task.residual);
        proposer.exhausted = !(next.energy < proposer.remaining / 2);
        proposer.remaining = next.energy;
      },
      balance: (s: Vector): Flow => {
        memory.view(this.#drops).set(memory.view(s).map((entry, node) => entry / this.#conductances[node]));
        return this.#flow;
      },
      restart: (): void => {},
      stall: (): void => {
        proposer.exhausted = true;
      },
    };
    return proposer;
  }
}
