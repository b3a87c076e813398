import { reserve } from "../../host";
import { Real, SIZE } from "../../lanes";

/** The sum of the links between two coarse nodes. A loss is the conductance times the eccentricity at that end. */
@unmanaged
export class Sum {
  /** The lower node, and after it the higher. */
  ends: u64;
  lossFrom: f32;
  lossTo: f32;
  conductance: Real;
}

export const SUM_BYTES: usize = 16 + SIZE;

/** Links are summed in blocks of this many. */
export const BLOCK: usize = 128;

/** Arrays that serve each level in turn while a hierarchy is built. */
@unmanaged
export class Scratch {
  nodes: usize;
  links: usize;
  /** By node: its coarse node, in a Real's room, and its strongest edge, in twice that. */
  owners: usize;
  strongest: usize;
  /** A hash table, or a list of links. */
  table: usize;
  sums: usize;
  /** As sums.ts uses them: a block of links, the next sum, and what turns a link's ends into a slot. */
  block: usize;
  fresh: usize;
  stretch: usize;
  mask: usize;

  fit(nodes: usize, links: usize): void {
    if (!this.block) this.block = reserve(20 * BLOCK);
    if (nodes > this.nodes) {
      this.nodes = nodes;
      this.owners = reserve(nodes * SIZE);
      this.strongest = reserve(nodes * 2 * SIZE);
    }
    if (links > this.links || !this.table) {
      // On a lattice the lists grow from level to level, but stay short.
      this.links = links < nodes ? 2 * links : links;
      this.table = reserve(tableBytes(this.links));
      this.sums = reserve((this.links + 3) * SUM_BYTES);
    }
  }
}

/** A power of two, with two to four slots for each link. @inline */
export function tableBytes(links: usize): usize {
  return (<usize>8) << (32 - clz(links | 1));
}

/** @inline */
export function indexAt(array: usize, node: usize): usize {
  return load<usize>(array + node);
}

/** @inline */
export function setIndex(array: usize, node: usize, index: usize): void {
  store<usize>(array + node, index);
}
