// The two walks through the hierarchy: the multigrid cycle, and the balanced flow.
import { Real } from "../lanes";
import { balanceAggregates, gaussSeidel, graphResidual, spreadAggregates, sumAggregates } from "./graph";
import { Level, realAt, setReal } from "./level";
import { balancePairs, spreadPairs, sumPairs } from "./pairs";
import { firstResidual, relax, relaxFromZero } from "./stencil";

// Jacobi weights. The coarse correction is constant on each block, so most smoothing goes after it: three steps,
// near the roots of a Chebyshev polynomial.
const BEFORE: Real = 0.9;
const AFTER_1: Real = 2;
const AFTER_2: Real = 0.84;
const AFTER_3: Real = 0.53;

function restrict(level: Level, fine: usize): void {
  if (level.axis < 0) sumAggregates(level, fine, level.coarser.rhs);
  else sumPairs(level, fine, level.coarser.rhs);
}

function cycleOnGraph(graph: Level): void {
  const x = graph.x;
  memory.fill(x, 0, graph.bytes);
  gaussSeidel(graph, 1);
  for (let visit = 0; visit < graph.visits; visit++) {
    graphResidual(graph, graph.work);
    restrict(graph, graph.work);
    cycle(graph.coarser);
    spreadAggregates(graph, graph.coarser.x, x, x);
    gaussSeidel(graph, -1);
  }
}

function cycleOnLattice(level: Level): void {
  const x = level.x;
  const work = level.work;
  relaxFromZero(level, x, BEFORE);
  firstResidual(level, x, work, BEFORE);
  restrict(level, work);
  cycle(level.coarser);
  if (level.axis < 0) spreadAggregates(level, level.coarser.x, x, work);
  else spreadPairs(level, level.coarser.x, x, work);
  relax(level, work, x, AFTER_1);
  relax(level, x, work, AFTER_2);
  relax(level, work, x, AFTER_3);
}

/** Approximates level.x = K^-1 level.rhs. */
export function cycle(level: Level): void {
  if (!level.next) relaxFromZero(level, level.x, 1);
  else if (level.rows) cycleOnGraph(level);
  else if (level.smooths) cycleOnLattice(level);
  else {
    restrict(level, level.rhs);
    cycle(level.coarser);
    spreadPairs(level, level.coarser.x, 0, level.x);
  }
}

/** Finds drops whose flow carries level.rhs to ground: first between blocks, then inside each. */
export function balance(level: Level): void {
  if (level.next) {
    restrict(level, level.rhs);
    balance(level.coarser);
    if (level.axis < 0) balanceAggregates(level);
    else balancePairs(level);
  } else if (!level.rows) {
    const ground = realAt(level.ground, 0);
    setReal(level.dropGround, 0, ground > 0 ? realAt(level.rhs, 0) / ground : 0);
  }
}
