// Meshers list nodes and elements in no useful order. Taken box by box, each finds its neighbours in the cache.
import { Address, Vector } from "../address";
import { accumulate, entry, take } from "../mesh-edge";

const BOXES: usize = 4096;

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

/** Moves each value to its place. */
export function moveToPlaces(values: Vector, places: Address, count: usize, out: Vector): void {
  for (let i: usize = 0; i < count; i++) store<f64>(out + entry(places, i) * 8, load<f64>(values + i * 8));
}
