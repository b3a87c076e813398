// Decides which levels are smoothed, and which are visited twice.
import { get, mul, Real, splat, VECTOR } from "../lanes";
import { MOSTLY_GROUND } from "./aggregates/aggregates";
import { Scratch } from "./aggregates/scratch";
import { blank, Level } from "./level";
import { findDiagonal } from "./stencil";
import { invert } from "./vectors";

/** A level is visited twice each time the nodes and edges have fallen by this factor, unless it has only a few nodes. */
export const TWICE_EVERY: f64 = 10;
const TWICE_FROM: f64 = 100;

@unmanaged
export class Builder {
  /** The nodes of the last level that is smoothed. */
  smoothed: f64;
  /** The size of the last level that is visited twice, or else of the top. */
  doubled: f64;
  twiceEvery: f64;
  scratch: Scratch;
}

/** Its nodes and edges, roughly. In a graph with links between distant nodes, the edges fall far more slowly. */
function sizeOf(level: Level): f64 {
  return <f64>(level.nodes + level.edgeCount + 2 * level.cells);
}

export function newBuilder(top: Level, twiceEvery: f64): Builder {
  const builder = blank<Builder>();
  builder.doubled = sizeOf(top);
  builder.twiceEvery = twiceEvery;
  builder.scratch = blank<Scratch>();
  return builder;
}

export function addSmoother(builder: Builder, level: Level): void {
  const nodes = <f64>level.nodes;
  level.inverse = level.stencilVector();
  findDiagonal(level, level.mass);
  invert(level, level.mass, level.inverse);
  builder.smoothed = nodes;
  if (nodes < TWICE_FROM || builder.twiceEvery * sizeOf(level) > builder.doubled) return;
  builder.doubled = sizeOf(level);
  level.firstX = level.stencilVector();
  level.firstKx = level.vector();
}

/** Whether ground is so much of every node's diagonal that the smoother needs no coarser level. */
export function isMostlyGround(level: Level): bool {
  for (let i: usize = 0, bytes = level.bytes; i < bytes; i += VECTOR) {
    const enough = mul(splat(MOSTLY_GROUND), get(level.mass + i));
    if (v128.any_true(v128.lt<Real>(get(level.ground + i), enough))) return false;
  }
  return true;
}
