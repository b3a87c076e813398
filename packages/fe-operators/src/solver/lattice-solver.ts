// Where the elements are about one size and k is mild, a lattice over the mesh is a better coarse level than aggregates
// of nodes, and costs far less to build. It gives no flow. Instead, its steps go on until the residual itself is small
// enough to be left unbalanced.
import type { MultigridKernels, Vector } from "@rb/kernels";
import {
  cellCount,
  type Flow,
  Graph,
  layLattice,
  Multigrids,
  multigridSolver,
  type Network,
  NO_FLOW,
  type Proposer,
  type Solver,
} from "@rb/network";
import type { Listed, Matrix } from "../equation/matrix.js";
import type { Elements } from "../mesh/elements.js";
import { balancedFlow } from "./balanced-flow.js";

const FEWEST_NODES = 500;
/** At a jump in k of more than this, interpolation is slower than aggregates, which follow the jump. */
const MOST_CONTRAST = 10;
/** A box has the volume of this many nodes, or of the largest one. */
const NODES_IN_BOX = { usual: 3, most: 7 };
/** A step that gains more than this share of the one before shows that the lattice does not suit the mesh. */
const SLOW = 0.09;

interface Axis {
  least: number;
  spacing: number;
  size: number;
}

/** From x on; undefined if the mesh is too uneven, or fills too little of its bounding box. */
function axesOver({ memory, points, corners, contrast }: Elements, { nodes }: Network): Axis[] | undefined {
  const { exact } = memory.workspace;
  const volumes = nodes.volume as Vector;
  const free = nodes.count - nodes.held.count - nodes.inactive.count;
  if (free < FEWEST_NODES || contrast > MOST_CONTRAST) return undefined;
  const [dimension, mean] = [corners - 1, nodes.freeVolume / free];
  const box = Math.max(NODES_IN_BOX.usual * mean, exact.range(volumes, nodes.count).most);
  if (box > NODES_IN_BOX.most * mean) return undefined;
  const axes = Array.from({ length: dimension }, (_, axis) => {
    const { least, most } = exact.extentAlong(points, dimension, axis, volumes, nodes.count);
    const boxes = Math.round((most - least) / box ** (1 / dimension));
    return { least, spacing: (most - least) / boxes, size: boxes + 1 };
  });
  const sizes = axes.map(({ size }) => size);
  return Math.min(...sizes) > 1 && cellCount(sizes) <= 2 * free ? axes : undefined;
}

class EmbeddedGraph extends Graph {
  constructor(
    private readonly elements: Elements,
    private readonly network: Network,
    private readonly axes: Axis[],
    { list, largest }: Graph,
  ) {
    super(elements.memory, list, largest);
  }

  override buildMultigrid(kernels: MultigridKernels, ground: Vector, unit: number): number {
    const { elements, axes, list } = this;
    const { workspace, count } = elements.memory;
    const zeros = (length: number): Vector => {
      const vector = workspace.reserve(8 * length) as Vector;
      workspace.exact.clear(vector, length);
      return vector;
    };
    const sites = zeros(2 * count);
    let points = 1;
    for (const [axis, { least, spacing, size }] of axes.entries()) {
      workspace.exact.locateAlong(elements.points, axes.length, axis, count, least, spacing, size, points, sites);
      points *= size;
    }
    const { address, faces } = layLattice(workspace, axes.map(({ size }) => size).reverse());
    for (const vector of faces) workspace.exact.clear(vector, points);
    const spacings = workspace.copy([2, 1, 0].map((axis) => axes[axis]?.spacing ?? 1));
    const conductivity = this.network.nodes.keepFree(elements.conductivity);
    return kernels.buildOnMesh(
      count,
      list.address,
      list.count,
      ground,
      unit,
      sites,
      conductivity,
      address,
      spacings,
      zeros(points + 8),
    );
  }
}

/** Gives up as soon as it is slow, or has met rounding. A flow needs a graph's multigrid, so only its last field gets one. */
class LatticeRefinement implements Proposer {
  exhausted = false;
  #lastGain = Number.POSITIVE_INFINITY;

  /** With no flow, eta squared is about `caution` times what it would be with one. */
  constructor(
    private readonly inner: Proposer,
    private readonly caution: number,
    private readonly flows: Multigrids,
  ) {}

  get field(): Vector {
    return this.inner.field;
  }

  get steps(): number {
    return this.inner.steps;
  }

  get gained(): number {
    return this.inner.gained;
  }

  get remaining(): number {
    return this.inner.remaining * (this.exhausted ? 1 : this.caution);
  }

  step(): void {
    const before = this.gained;
    this.inner.step();
    const gain = this.gained - before;
    this.exhausted = this.inner.exhausted || gain > SLOW * this.#lastGain;
    this.#lastGain = gain;
  }

  balance(s: Vector, isLast?: boolean): Flow {
    return this.exhausted || isLast ? balancedFlow(this.flows.get("cheap"), s) : NO_FLOW;
  }

  restart(): void {
    this.#lastGain = Number.POSITIVE_INFINITY;
    this.inner.restart();
  }

  stall(): void {
    this.exhausted = true;
  }
}

/** A few hundredths of the condition number that the certificate will see. It only times the first certificate. */
function cautionFor({ isNetwork, memory }: Matrix, network: Network, dimension: number): number {
  const { count } = memory;
  const { largest } = network.edges;
  const condition =
    isNetwork && !network.floats
      ? count ** (2 / dimension) / 10 + (count * largest) / memory.workspace.exact.sum(network.ground(), count)
      : (network.reach().span ** 2 * largest * count) / network.nodes.freeVolume;
  return Math.min(dimension ** 2 * 0.01 * condition, count ** 2);
}

/** Undefined where a lattice is unlikely to serve. `flows` are the network's own multigrids. */
export function latticeSolver(
  operator: Matrix,
  network: Network,
  matrix: Listed,
  flows: Multigrids,
): Solver | undefined {
  const { elements, memory } = operator;
  const axes = axesOver(elements, network);
  if (!axes) return undefined;
  const edges = new EmbeddedGraph(elements, network, axes, matrix.edges);
  const solver = multigridSolver(new Multigrids(memory, { ...flows.matrix, ground: matrix.ground, edges }));
  const caution = cautionFor(operator, network, axes.length);
  return { propose: (task) => new LatticeRefinement(solver.propose(task), caution, flows) };
}
