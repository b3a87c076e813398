// The P1 stiffness matrix as a weight on each edge, with a bound on its rounding, and a network that lies under it.
// docs/proofs.md has the argument. A constant flag, `solid`, picks tetrahedra or triangles.
import { Address, Spread, Vector } from "../address";
import { PAIR_BYTES, Pair, PairEdge, scaled } from "../elements/pair";
import { measureTetrahedra } from "../elements/tetrahedra";
import { measureTriangles } from "../elements/triangles";
import { report, reserve } from "../host";
import { abs, add, div, larger, mul, smaller, splat, sub } from "../lanes";
import { EPSILON, entry, MeshEdge, SHRINK } from "../mesh-edge";
import { spreadAt } from "../spread";

/** @inline */
function lane(x: v128, second: bool): f64 {
  return second ? f64x2.extract_lane(x, 1) : f64x2.extract_lane(x, 0);
}

/** @inline */
function above(x: v128): v128 {
  return larger(splat(0), x);
}

/** @inline */
function measure(solid: bool, precise: bool, points: usize, first: usize, second: usize, pair: Pair): v128 {
  return solid
    ? measureTetrahedra(precise, points, first, second, pair)
    : measureTriangles(precise, points, first, second, pair);
}

function measurePrecisely(solid: bool, points: usize, first: usize, second: usize, pair: Pair): v128 {
  return measure(solid, true, points, first, second, pair);
}

/** Scales an edge's product to its weight, and gives the least that the exact weight can be. @inline */
function weigh(edge: PairEdge, scale: v128, relative: v128): v128 {
  const weight = mul(edge.product, scale);
  const error = add(mul(edge.productError, scale), mul(abs(weight), relative));
  edge.product = weight;
  edge.productError = error;
  return sub(weight, error);
}

/** The most that a negative weight takes from the energy of a unit gradient. @inline */
function loss(edge: PairEdge, least: v128): v128 {
  return mul(above(f64x2.neg(least)), edge.length2);
}

/** @inline */
function blend(edge: PairEdge, least: v128, ofWeights: v128, ofLengths: v128): v128 {
  return add(mul(ofWeights, above(least)), div(ofLengths, edge.length2));
}

/** @inline */
function addLane(second: bool, address: usize, own: PairEdge, conductance: v128): void {
  const both = second
    ? f64x2.shuffle(own.product, own.productError, 1, 3)
    : f64x2.shuffle(own.product, own.productError, 0, 2);
  v128.store(address, add(v128.load(address, 8), both), 8);
  changetype<MeshEdge>(address).conductance += lane(conductance, second);
}

/** Adds to one edge of both elements, whose rows of edges start at `first` and `second`. @inline */
function addEdge(first: usize, second: usize, pair: Pair, index: usize, conductance: v128): void {
  addLane(false, entry(first, index), pair.edge(index), conductance);
  if (second !== first) addLane(true, entry(second, index), pair.edge(index), conductance);
}

/** @inline */
function addBoth(address: usize, terms: v128): void {
  v128.store(address, add(v128.load(address), terms));
}

/** Stores an element's size, and shares that and k times it among its corners. @inline */
function addSize(solid: bool, cell: usize, both: v128, address: usize, sums: usize): void {
  const shares = scaled(solid ? 1.0 / 4 : 1.0 / 3, both);
  store<f64>(address, lane(both, false));
  addBoth(sums + entry(cell, 0) * 16, shares);
  addBoth(sums + entry(cell, 1) * 16, shares);
  addBoth(sums + entry(cell, 2) * 16, shares);
  if (solid) addBoth(sums + entry(cell, 3) * 16, shares);
}

/**
 * Adds the weights of a pair, and a blend of two networks that lie under each element: its positive weights times
 * `kept`, and `whole` / (edges * length^2). The first is the closer unless the element is far from acute; some of the
 * second keeps every conductance positive. `whole` is k |T|.
 * @inline
 */
function addEdges(
  solid: bool,
  pair: Pair,
  scale: v128,
  relative: v128,
  k: v128,
  whole: v128,
  first: usize,
  second: usize,
): void {
  const ab = weigh(pair.edge(0), scale, relative);
  const ac = weigh(pair.edge(1), scale, relative);
  const bc = weigh(pair.edge(2), scale, relative);
  const isAcute = solid ? splat(0) : f64x2.gt(smaller(ab, smaller(ac, bc)), scaled(1.0 / 1024, k));
  if (!solid && i64x2.all_true(isAcute)) {
    addEdge(first, second, pair, 0, scaled(SHRINK, ab));
    addEdge(first, second, pair, 1, scaled(SHRINK, ac));
    addEdge(first, second, pair, 2, scaled(SHRINK, bc));
    return;
  }
  const ad = solid ? weigh(pair.edge(3), scale, relative) : splat(0);
  const bd = solid ? weigh(pair.edge(4), scale, relative) : splat(0);
  const cd = solid ? weigh(pair.edge(5), scale, relative) : splat(0);
  let total = add(add(whole, loss(pair.edge(0), ab)), add(loss(pair.edge(1), ac), loss(pair.edge(2), bc)));
  if (solid) total = add(add(total, loss(pair.edge(3), ad)), add(loss(pair.edge(4), bd), loss(pair.edge(5), cd)));
  const kept = div(whole, total);
  const lost2 = mul(sub(splat(1), kept), sub(splat(1), kept));
  const share = v128.andnot(add(splat(1.0 / 64), scaled(63.0 / 64, mul(lost2, lost2))), isAcute);
  const ofWeights = mul(scaled(SHRINK, sub(splat(1), share)), kept);
  const ofLengths = mul(scaled(solid ? SHRINK / 6 : SHRINK / 3, share), whole);
  addEdge(first, second, pair, 0, blend(pair.edge(0), ab, ofWeights, ofLengths));
  addEdge(first, second, pair, 1, blend(pair.edge(1), ac, ofWeights, ofLengths));
  addEdge(first, second, pair, 2, blend(pair.edge(2), bc, ofWeights, ofLengths));
  if (!solid) return;
  addEdge(first, second, pair, 3, blend(pair.edge(3), ad, ofWeights, ofLengths));
  addEdge(first, second, pair, 4, blend(pair.edge(4), bd, ofWeights, ofLengths));
  addEdge(first, second, pair, 5, blend(pair.edge(5), cd, ofWeights, ofLengths));
}

/** The last of an odd number fills both lanes, and is added once. @inline */
function assemble(
  solid: bool,
  points: usize,
  cells: usize,
  count: usize,
  k: usize,
  valence: f64,
  edgesOf: usize,
  sizes: usize,
  sums: usize,
): void {
  const pair = changetype<Pair>(reserve(PAIR_BYTES));
  const cellBytes: usize = solid ? 16 : 12;
  const rowBytes: usize = solid ? 24 : 12;
  const perDet = solid ? 1.0 / 6 : 1.0 / 2;
  // Forming a weight, and summing it with the others on its edge.
  const afterwards = splat((4 + valence) * EPSILON);
  let worst = splat(0);
  let i: usize = 0;
  report(0, -1);
  do {
    const j = min(i + 1, count - 1);
    const first = cells + i * cellBytes;
    const second = cells + j * cellBytes;
    if (!i64x2.all_true(measure(solid, false, points, first, second, pair))) {
      const sound = i64x2.bitmask(measurePrecisely(solid, points, first, second, pair));
      if (sound !== 3) {
        report(0, <f64>(sound & 1 ? j : i));
        break;
      }
    }
    const conductivity = f64x2(spreadAt(k, i * 8), spreadAt(k, j * 8));
    const inverse = div(splat(1), pair.det);
    const size = scaled(perDet, pair.det);
    const sizeError = add(mul(pair.detError, inverse), splat(2 * EPSILON));
    worst = larger(worst, sizeError);
    const whole = mul(conductivity, size);
    addSize(solid, first, f64x2.shuffle(size, whole, 0, 2), sizes + i * 8, sums);
    if (j !== i) addSize(solid, second, f64x2.shuffle(size, whole, 1, 3), sizes + j * 8, sums);
    const scale = mul(scaled(perDet, conductivity), inverse);
    const relative = add(scaled(1.001, sizeError), afterwards);
    addEdges(solid, pair, scale, relative, conductivity, whole, edgesOf + i * rowBytes, edgesOf + j * rowBytes);
    i += 2;
  } while (i < count);
  report(1, max(lane(worst, false), lane(worst, true)));
}

/**
 * Adds the elements' stiffness to the edges, and fills `sizes`. Each node gets the integrals of 1 and of k against its basis
 * function. No node is in more than `valence` elements. Gives the first that is flat or has a length out of range, or -1;
 * and the largest relative error of a size. It reserves its own scratch.
 * @reports flat sizeError
 */
export function assembleStiffness(
  points: Address,
  nodes: usize,
  cells: Address,
  count: usize,
  corners: usize,
  k: Spread,
  valence: f64,
  edgesOf: Address,
  sizes: Address,
  volumes: Vector,
  conductivity: Vector,
): void {
  const sums = reserve(nodes * 16);
  memory.fill(sums, 0, nodes * 16);
  if (corners === 4) assemble(true, points, cells, count, k, valence, edgesOf, sizes, sums);
  else assemble(false, points, cells, count, k, valence, edgesOf, sizes, sums);
  for (let i: usize = 0; i < nodes * 8; i += 8) {
    store<f64>(volumes + i, load<f64>(sums + 2 * i));
    store<f64>(conductivity + i, load<f64>(sums + 2 * i, 8));
  }
}
