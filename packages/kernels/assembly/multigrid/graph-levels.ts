// The levels under a graph. Each halves the one before, and a smoother runs on those that the last one no longer covers.
import { aggregatesOf } from "./aggregates/aggregates";
import { addSmoother, Builder, isMostlyGround, newBuilder, TWICE_EVERY } from "./builder";
import { coarsen } from "./coarsen";
import { Level } from "./level";
import { restrict } from "./transfer";

/** A graph is smoothed each time its nodes have fallen by this factor. */
const SMOOTH_EVERY: f64 = 2.5;
/** The more levels, the more their errors add up. So a large graph has its first double visit after a smaller fall. */
const LARGE: usize = 30000;
const TWICE_FIRST: f64 = 3;
/** Overflow can leave nodes that neither join nor ground. */
const MAX_DEPTH: i32 = 128;

/** Builds all levels under this one as graphs. */
export function addGraphs(builder: Builder, first: Level): void {
  let level = first;
  for (let depth = 1; depth <= MAX_DEPTH && !(level.inverse && isMostlyGround(level)); depth++) {
    const next = coarsen(level, builder.scratch);
    const isLast = !next.edgeCount || depth === MAX_DEPTH;
    const stalls = next.nodes * 4 > level.nodes * 3;
    // Along a chain, one halving already doubles the spacing.
    const isDue = aggregatesOf(level).chained * 2 > next.nodes || SMOOTH_EVERY * <f64>next.nodes < builder.smoothed;
    if (isLast || stalls || isDue) addSmoother(builder, next);
    else restrict(level, level.mass);
    level = next;
  }
}

export function buildUnderGraph(top: Level): void {
  const builder = newBuilder(top, TWICE_EVERY);
  if (top.nodes > LARGE) builder.doubled *= TWICE_EVERY / TWICE_FIRST;
  addSmoother(builder, top);
  addGraphs(builder, top);
}
