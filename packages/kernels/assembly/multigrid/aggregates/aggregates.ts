// The nodes that no pair takes are loose: all of a graph's, and on a lattice the further nodes and the detached cells.
// Each joins a neighbour that it is strongly tied to, or stays alone.
import { Real, SIZE } from "../../lanes";
import { Level } from "../level";

/** A node needs no coarser level once ground is this share of its mass. */
export const MOSTLY_GROUND: Real = 0.6;

/** The owner of a node so well grounded that it is ground to its neighbours. It lies in a vector's margin. */
export const GROUNDED: usize = 0 - SIZE;

@unmanaged
export class Aggregates {
  /** A Member for each loose node. */
  members: usize;
  membersEnd: usize;
  /** A Tie for each node that joined another, in the order in which they joined. */
  ties: usize;
  tiesEnd: usize;
  /** The level's edges go on to here, with the loose cells' faces. */
  linksEnd: usize;
  /** For each of those links, the address of its coarse drop, plus 1 if that runs the other way. */
  sources: usize;
  /** How many pairs lie along a chain, as they do where one direction conducts far better than the others. */
  chained: usize;
}

@unmanaged
export class Member {
  node: usize;
  /** Its node in the next level, or GROUNDED. */
  owner: usize;
}

@unmanaged
export class Tie {
  node: usize;
  /** The address of the edge by which it joined. */
  edge: usize;
}

export const MEMBER_BYTES: usize = 8;
export const TIE_BYTES: usize = 8;

/** @inline */
export function aggregatesOf(level: Level): Aggregates {
  return changetype<Aggregates>(level.aggregates);
}

/** @inline */
export function memberAt(address: usize): Member {
  return changetype<Member>(address);
}

/** @inline */
export function tieAt(address: usize): Tie {
  return changetype<Tie>(address);
}
