// Corrections come from a multigrid on the matrix's own weights: by way of a lattice if the mesh is even, or else of
// aggregates. A sliver defeats both: it ties its nodes by a stiff constraint that no single node can relax. So slivers'
// nodes are solved together, and as a last resort all nodes are.
import type { Spread } from "@rb/kernels";
import {
  type Flow,
  Multigrids,
  multigridSolver,
  multigridsOf,
  type Network,
  type Slot,
  type Solver,
} from "@rb/network";
import type { Listed, Matrix } from "../equation/matrix.js";
import { diagonalOf, freeNodes, MOST_FACTORED } from "../equation/rows.js";
import { factorBlock } from "./block.js";
import { BlockRefinement } from "./block-refinement.js";
import { Escalation, type Stage } from "./escalation.js";
import { latticeSolver } from "./lattice-solver.js";

/** A flow whose cost grows by more than this on the network would take more steps than a second multigrid costs. */
const DEAREST_FLOW = 8;
/** A node is in a sliver if its diagonal is this many times the network's. */
const STIFF = 4;
/** Scattered slivers fill in far less than a whole mesh, so this share of a large one's nodes may be factored. */
const MOST_SLIVERS = 1 / 8;

/** The matrix's multigrid also gives a flow, which usually costs little more on the network, and spares a second one. */
function plainSolver(network: Network, matrix: Listed, flows: Multigrids, carries: boolean): Solver {
  const { memory } = network;
  const carry = ({ drops, size }: Flow): boolean => {
    const [own, under] = [matrix.edges.list, network.edges.list];
    const { exact } = memory.workspace;
    const { ground } = flows.matrix;
    const found = exact.carryOnNetwork(
      own.address,
      matrix.ground,
      under.address,
      ground,
      own.count,
      memory.count,
      drops,
      size,
    );
    return found.cost <= DEAREST_FLOW * found.before;
  };
  return multigridSolver(new Multigrids(memory, { ...flows.matrix, ...matrix }), flows, carries ? carry : undefined);
}

/** For the operator; or for the operator plus the mass matrix of `density`, under which `flows` lies. */
export function meshSolver(
  operator: Matrix,
  network: Network,
  flows: Multigrids = multigridsOf(network),
  density?: Spread,
): Solver {
  const { memory, nodes } = network;
  const matrix = operator.list(density);
  nodes.keepFree(matrix.ground);
  const most = MOST_FACTORED[operator.elements.mesh.dimension];

  const blockSolver = (isWhole: boolean): Solver | undefined => {
    const diagonal = diagonalOf(memory, matrix.edges, matrix.ground);
    let block = freeNodes(nodes);
    if (isWhole && block.length > most) return undefined;
    if (!isWhole) {
      const stiffness = diagonalOf(memory, network.edges, flows.matrix.ground).map(
        (under, node) => diagonal[node] / under,
      );
      block = block.filter((node) => stiffness[node] > STIFF).sort((a, b) => stiffness[b] - stiffness[a]);
      block = block.slice(0, Math.max(most, MOST_SLIVERS * nodes.count));
    }
    const solveBlock = block.length > 0 && factorBlock(memory, block, matrix, diagonal);
    return solveBlock
      ? { propose: (task) => new BlockRefinement({ network, matrix, flows, solveBlock, isWhole }, task) }
      : undefined;
  };
  const once = (make: Stage): Stage => {
    const slot: Slot<Solver | null> = {};
    return () => memory.keep(slot, () => make() ?? null) ?? undefined;
  };
  const lattice = once(() =>
    density || operator.deficit ? undefined : latticeSolver(operator, network, matrix, flows),
  );
  // A negative reaction draws on a ground that the network lacks, so its flow cannot be carried over.
  const plain = once(() => plainSolver(network, matrix, flows, !operator.deficit));
  const [slivers, whole] = [false, true].map((isWhole) => once(() => blockSolver(isWhole)));
  return { propose: (task) => new Escalation(memory, matrix.edges.largest, [lattice, plain, slivers, whole], task) };
}
