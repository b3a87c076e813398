// The two walks through the hierarchy: the V-cycle, and the balanced flow.
import { Real } from "../lanes";
import { balanceAggregates, gaussSeidel, graphResidual, spreadAggregates, sumAggregates } from "./graph";
import { Level, realAt, setReal } from "./level";
import { balancePairs, spreadPairs, sumPairs } from "./pairs";
import { relax, relaxFromZero, residual } from "./stencil";
import { tune } from "./tune";

function restrict(level: Level, fine: usize): void {
  if (level.axis < 0) sumAggregates(level, fine, level.coarser.rhs);
  else sumPairs(level, fine, level.coarser.rhs);
}

/** Approximates level.x = K^-1 level.rhs. */
export function cycle(level: Level): void {
  const x = level.x;
  const work = level.work;
  if (!level.next) {
    relaxFromZero(level, x, 1);
  } else if (level.rows) {
    memory.fill(x, 0, level.bytes);
    gaussSeidel(level, 1);
    for (let k = 0; k < (level.cells < <usize>tune(10) ? 2 : 1); k++) {
      graphResidual(level, work);
      restrict(level, work);
      cycle(level.coarser);
      spreadAggregates(level, level.coarser.x, x, x);
      gaussSeidel(level, -1);
    }
  } else if (!level.smooths) {
    restrict(level, level.rhs);
    cycle(level.coarser);
    spreadPairs(level, level.coarser.x, 0, x);
  } else {
    const pre = <i32>tune(0);
    const post = <i32>tune(12);
    let a = x;
    let b = work;
    relaxFromZero(level, a, <Real>tune(pre === 1 ? 9 : pre === 2 ? 1 : 13));
    for (let k = 1; k < pre; k++) {
      relax(level, a, b, <Real>tune(pre === 2 ? 2 : 13 + k));
      const t = a;
      a = b;
      b = t;
    }
    residual(level, a, b);
    restrict(level, b);
    cycle(level.coarser);
    if (level.axis < 0) spreadAggregates(level, level.coarser.x, a, b);
    else spreadPairs(level, level.coarser.x, a, b);
    for (let k = post - 1; k >= 0; k--) {
      relax(level, b, a, <Real>tune(post === 1 ? 9 : post === 2 ? 1 + k : 13 + k));
      const t = a;
      a = b;
      b = t;
    }
    if (b !== x) memory.copy(x, b, level.bytes);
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
