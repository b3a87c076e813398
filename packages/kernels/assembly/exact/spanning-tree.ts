// Whether a graph reaches ground, by union-find. It takes one pass over the edges, where short paths take a search.
import { Address, Spread, Vector } from "../address";
import { LISTED_EDGE_BYTES, listedEdgeAt } from "../edge";
import { report } from "../host";
import { spreadAt } from "../spread";

/** A node is known by the address of its parent's address. Ground comes first, and the lower of two roots stays one. @inline */
function rootOf(node: usize): usize {
  let at = load<usize>(node);
  while (load<usize>(at) !== at) {
    const above = load<usize>(load<usize>(at));
    store<usize>(at, above);
    at = above;
  }
  store<usize>(node, at);
  return at;
}

/**
 * Ties the nodes to ground by the first edges that will do, of those that conduct more than `faint`. Gives the sum of
 * their resistances, which is infinite if a node with a volume is left out, and the largest resistance of a node's own
 * ground. `parents` needs 4 bytes a node, and 4 more.
 * @reports alongEdges toGround
 */
export function spanTree(
  edges: Address,
  edgeCount: usize,
  count: usize,
  ground: Vector,
  volume: Spread,
  faint: f64,
  parents: Address,
): void {
  const first = parents + 4;
  let weakest = Infinity;
  store<usize>(parents, parents);
  for (let i: usize = 0; i < count; i++) {
    const own = load<f64>(ground + i * 8);
    store<usize>(first + i * 4, own > faint ? parents : first + i * 4);
    if (own > faint && own < weakest) weakest = own;
  }
  let resistance: f64 = 0;
  for (let e = edges, end = edges + edgeCount * LISTED_EDGE_BYTES; e < end; e += LISTED_EDGE_BYTES) {
    const edge = listedEdgeAt(e, 0);
    const from = first + (edge.from >> 1);
    const to = first + (edge.to >> 1);
    if (load<usize>(load<usize>(from)) === load<usize>(load<usize>(to))) continue;
    const a = rootOf(from);
    const b = rootOf(to);
    if (a === b || !(edge.conductance > faint)) continue;
    store<usize>(max(a, b), min(a, b));
    resistance += 1 / edge.conductance;
  }
  for (let i: usize = 0; i < count; i++) {
    if (rootOf(first + i * 4) !== parents && spreadAt(volume, i * 8) > 0) resistance = Infinity;
  }
  report(0, resistance);
  report(1, 1 / weakest);
}
