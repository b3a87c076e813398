// A positive entry off the diagonal is an edge of negative conductance, and a negative row sum is such an edge to ground.
// By Cauchy-Schwarz, such an edge takes no more energy than detours of two positive edges give, if they conduct as much.
// Where the detours need only a share of each positive edge, the positive edges are a network under the matrix.
import type { Vector } from "@rb/kernels";
import type { Memory, Run, Term } from "@rb/network";
import { largestOf, PairList, type Pairs } from "./pairs.js";
import type { Split } from "./split.js";

/** The load that the rounds aim at, and the most that is accepted. Each halving of what is left costs about a step. */
const LOAD = { aim: 0.7, most: 0.92 };
const MAX_ROUNDS = 10;
/** Finding the detours costs the square of a row's length. */
const MAX_DEGREE = 128;
/** Under this share of the diagonal, an entry is the rounding of an assembly, and not worth a detour. */
const NOISE = 1e-13;

export interface Detours {
  positive: Pairs;
  negative: Pairs;
  /** The detours take at most this share of each positive edge and ground. */
  load: number;
  /** For each node, the negative ground that makes up for whatever has no detour. */
  deficits: Float64Array;
}

/** The positive edges at each node. Its ground is not among them, but is known as edge `count` + the node. */
interface Neighbours {
  starts: Int32Array;
  nodes: Int32Array;
  edges: Int32Array;
}

function neighboursOf({ from, to }: Pairs, size: number): Neighbours {
  const starts = new Int32Array(size + 2);
  for (let e = 0; e < from.length; e++) {
    starts[from[e] + 2]++;
    starts[to[e] + 2]++;
  }
  for (let i = 2; i < starts.length; i++) starts[i] += starts[i - 1];
  const nodes = new Int32Array(2 * from.length);
  const edges = new Int32Array(nodes.length);
  for (let e = 0; e < from.length; e++) {
    nodes[starts[from[e] + 1]] = to[e];
    edges[starts[from[e] + 1]++] = e;
    nodes[starts[to[e] + 1]] = from[e];
    edges[starts[to[e] + 1]++] = e;
  }
  return { starts, nodes, edges };
}

/**
 * Lists each detour as its two edges. The first detour of each negative edge has that edge's size for its value, and
 * the others have 0. An edge with no detour goes to the deficits, since (x - y)^2 <= 2 x^2 + 2 y^2.
 */
function listDetours({ ground, diagonal }: Split, positive: Pairs, negative: Pairs, deficits: Float64Array): Pairs {
  const { starts, nodes, edges } = neighboursOf(positive, ground.length);
  const grounds = positive.values.length;
  const detours = new PairList(negative.values.length);
  const edgeTo = new Int32Array(ground.length).fill(-1);
  let unplaced = 0;
  const add = (first: number, second: number): void => {
    detours.add(first, second, unplaced);
    unplaced = 0;
  };
  for (let e = 0; e < negative.values.length; e++) {
    const [i, j] = [negative.from[e], negative.to[e]];
    unplaced = -negative.values[e];
    if (unplaced > NOISE * Math.abs(diagonal[i])) {
      for (let k = starts[i]; k < starts[i + 1]; k++) edgeTo[nodes[k]] = edges[k];
      for (let k = starts[j]; k < starts[j + 1]; k++) if (edgeTo[nodes[k]] >= 0) add(edgeTo[nodes[k]], edges[k]);
      for (let k = starts[i]; k < starts[i + 1]; k++) edgeTo[nodes[k]] = -1;
      if (ground[i] > 0 && ground[j] > 0) add(grounds + i, grounds + j);
    }
    deficits[i] += 2 * unplaced;
    deficits[j] += 2 * unplaced;
  }
  for (let i = 0; i < ground.length; i++) {
    unplaced = Math.max(-ground[i], 0);
    if (unplaced > NOISE * Math.abs(diagonal[i])) {
      for (let k = starts[i]; k < starts[i + 1]; k++) if (ground[nodes[k]] > 0) add(edges[k], grounds + nodes[k]);
    }
    deficits[i] += unplaced;
  }
  return detours.pairs;
}

/** Each negative edge takes the same multiple of the `offered` conductance of all its detours' edges: just enough. */
function sumMultiples({ from, to, values }: Pairs, offered: Float64Array, multiples: Float64Array): void {
  multiples.fill(0);
  for (let first = 0, end = 0; first < values.length; first = end) {
    let conducted = 0;
    do conducted += 1 / (1 / offered[from[end]] + 1 / offered[to[end]]);
    while (++end < values.length && values[end] === 0);
    const multiple = values[first] / conducted;
    for (let d = first; d < end; d++) {
      multiples[from[d]] += multiple;
      multiples[to[d]] += multiple;
    }
  }
}

/** The largest share that the detours take of any conductance. An edge that gives too much offers less next round. */
function leastLoad(detours: Pairs, conductances: Float64Array): number {
  const offered = conductances.slice();
  const loads = new Float64Array(offered.length);
  let most = Number.POSITIVE_INFINITY;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    sumMultiples(detours, offered, loads);
    for (let e = 0; e < loads.length; e++) {
      if (loads[e] === 0) continue;
      loads[e] *= offered[e] / conductances[e];
      if (loads[e] > LOAD.aim) offered[e] *= LOAD.aim / loads[e];
    }
    const before = most;
    most = Math.min(most, largestOf(loads));
    if (!(most > 1.1 * LOAD.aim && most < 0.98 * before)) break;
  }
  // All sums are of positive terms, and of far fewer than a million.
  return most + 1e-9;
}

/** Undefined where the positive edges cannot bear the negative ones, as on most meshes of tetrahedra. */
export function findDetours(parts: Split): Detours | undefined {
  if (parts.degree > MAX_DEGREE) return undefined;
  const { from, to, values } = parts.edges;
  const lists = [new PairList(values.length), new PairList(values.length)];
  for (let e = 0; e < values.length; e++) lists[values[e] > 0 ? 0 : 1].add(from[e], to[e], values[e]);
  const [positive, negative] = lists.map(({ pairs }) => pairs);
  const deficits = new Float64Array(parts.ground.length);
  const conductances = new Float64Array(positive.values.length + deficits.length);
  conductances.set(positive.values);
  conductances.set(parts.ground, positive.values.length);
  const load = leastLoad(listDetours(parts, positive, negative, deficits), conductances);
  return load <= LOAD.most ? { positive, negative, load, deficits } : undefined;
}

/** The negative edges' part of a residual. A node has at most `degree` of them, and each addition rounds. */
export function negativeEdges(memory: Memory, { address, count }: Run, degree: number): Term {
  const { exact } = memory.workspace;
  const summed = memory.vector();
  const zero = memory.workspace.uniform(0);
  const share = memory.workspace.uniform(degree / 16);
  return {
    isLinear: true,
    subtract: (w: Vector, s: Vector, size: Vector): void => {
      exact.throughEdges(address, count, w, zero, s);
      exact.edgeSizes(address, count, w, memory.clear(summed));
      exact.addScaled(size, size, 1 + degree / 16, summed, memory.count);
      exact.nodeSizes(memory.count, s, zero, share, size);
    },
    addSlope: () => {},
  };
}
