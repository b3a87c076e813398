// Pairs that lie side by side make a far better coarse level than staggered ones, like bricks in a wall. A graph has no
// coordinates, but where its nodes are numbered along axes, their numbers show which pairs would line up.
import { EDGE_BYTES, Edge, edgeAt } from "../edges";
import { Level } from "../level";
import { aggregatesOf } from "./aggregates";

const SAMPLES: usize = 24;
const NEAR_EDGES: usize = 7;

/** Whether most of a sample of the edges have the same stride as one that is listed close by. */
export function runsAlongAxes(level: Level): bool {
  const links = (aggregatesOf(level).linksEnd - level.edges) / EDGE_BYTES;
  let excess = 0;
  for (let k: usize = 0; k + NEAR_EDGES < links; k += (links / SAMPLES) | NEAR_EDGES) {
    const e = level.edges + k * EDGE_BYTES;
    let repeats = 0;
    for (let other = e + NEAR_EDGES * EDGE_BYTES; other > e; other -= EDGE_BYTES) {
      repeats |= <i32>(edgeAt(other).to - edgeAt(other).from === edgeAt(e).to - edgeAt(e).from);
    }
    excess += 2 * repeats - 1;
  }
  return excess > 0;
}

/** This holds for every second edge of a line of cells, and alike in all lines. The edge must join two nodes. @inline */
export function isOnBeat(edge: Edge): bool {
  const low = min(edge.from, edge.to);
  return !((low / ((edge.from ^ edge.to ^ low) - low)) & 1);
}
