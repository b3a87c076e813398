// Boxes over a mesh. Meshers list nodes and elements in no useful order, but taken box by box, each finds its neighbours in
// the cache. Boxes also make the lattice that a multigrid may use.
import { Address, Vector } from "../address";
import { report } from "../host";
import { larger, smaller, splat } from "../lanes";
import { accumulate, entry, take } from "../mesh-edge";
import { SITE_BYTES, Site, siteAt } from "../site";

const BOXES: usize = 4096;
/** Added to a whole number, 2^52 leaves it in the low bits. That is faster than a conversion. */
const WHOLE: f64 = 4503599627370496;

/** Gives each node the number of its box, as a u16. */
function placeNodes(points: usize, nodes: usize, axes: usize, boxes: usize): void {
  const along: usize = axes === 2 ? 64 : 16;
  memory.fill(boxes, 0, nodes * 2);
  for (let axis: usize = 0; axis < axes; axis++) {
    let least = Infinity;
    let most = -Infinity;
    for (let node: usize = 0; node < nodes; node++) {
      const x = load<f64>(points + (node * axes + axis) * 8);
      if (x < least) least = x;
      if (x > most) most = x;
    }
    const scale = <f64>along / (most - least);
    for (let node: usize = 0; node < nodes; node++) {
      const step = min(<usize>((load<f64>(points + (node * axes + axis) * 8) - least) * scale), along - 1);
      store<u16>(boxes + node * 2, <usize>load<u16>(boxes + node * 2) * along + step);
    }
  }
}

/**
 * Copies `cells` to `sorted`, notes where each went in `places`, and lists the nodes in `order`. `scratch` needs 2 bytes a
 * node, and 16384 more.
 */
export function sortByBox(
  points: Address,
  nodes: usize,
  cells: Address,
  count: usize,
  corners: usize,
  sorted: Address,
  places: Address,
  order: Address,
  scratch: Address,
): void {
  const runs = scratch;
  const boxes = scratch + BOXES * 4;
  placeNodes(points, nodes, corners - 1, boxes);
  memory.fill(runs, 0, BOXES * 4);
  for (let node: usize = 0; node < nodes; node++) take(runs, load<u16>(boxes + node * 2));
  accumulate(runs, BOXES);
  for (let node: usize = 0; node < nodes; node++)
    store<usize>(order + take(runs, load<u16>(boxes + node * 2)) * 4, node);

  memory.fill(runs, 0, BOXES * 4);
  for (let i: usize = 0; i < count; i++) {
    const box = <usize>load<u16>(boxes + entry(cells, i * corners) * 2);
    store<usize>(places + i * 4, box);
    take(runs, box);
  }
  accumulate(runs, BOXES);
  for (let i: usize = 0; i < count; i++) {
    const place = take(runs, entry(places, i));
    const from = cells + i * corners * 4;
    const to = sorted + place * corners * 4;
    store<usize>(places + i * 4, place);
    store<u64>(to, load<u64>(from));
    store<u64>(to + corners * 4 - 8, load<u64>(from + corners * 4 - 8));
  }
}

/** The range of one coordinate, over the nodes that have a volume. @reports least most */
export function extentAlong(points: Address, axes: usize, axis: usize, volumes: Vector, nodes: usize): void {
  let least = splat(Infinity);
  let most = splat(-Infinity);
  for (let node: usize = 0; node < nodes; node++) {
    if (load<f64>(volumes + node * 8) === 0) continue;
    const x = v128.load64_splat(points + (node * axes + axis) * 8);
    least = smaller(least, x);
    most = larger(most, x);
  }
  report(0, f64x2.extract_lane(least, 0));
  report(1, f64x2.extract_lane(most, 0));
}

/**
 * Adds one axis to each node's site, which must start as zeros. The lattice has `size` points along it, `stride` apart in
 * their numbering, and the first is at `least`. A node outside it goes to its edge.
 */
export function locateAlong(
  points: Address,
  axes: usize,
  axis: usize,
  nodes: usize,
  least: f64,
  spacing: f64,
  size: f64,
  stride: usize,
  sites: Address,
): void {
  const scale = 1 / spacing;
  for (let node: usize = 0; node < nodes; node++) {
    const place = splat((load<f64>(points + (node * axes + axis) * 8) - least) * scale);
    const inside = f64x2.extract_lane(smaller(splat(size - 1.000001), larger(splat(0), place)), 0);
    const box = Math.floor(inside);
    const site = sites + node * SITE_BYTES;
    siteAt(site).corner += <usize>reinterpret<u64>(box + WHOLE) * stride * 16;
    store<f32>(site + axis * 4, <f32>(inside - box), offsetof<Site>("x"));
  }
}

/** Moves each value to its place. */
export function moveToPlaces(values: Vector, places: Address, count: usize, out: Vector): void {
  for (let i: usize = 0; i < count; i++) store<f64>(out + entry(places, i) * 8, load<f64>(values + i * 8));
}
