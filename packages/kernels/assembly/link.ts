/** A link from a cell to ground, kept apart from the supply so that an offset in `value` costs no digits. */
@unmanaged
export class Link {
  conductance: f64;
  value: f64;
  /** A prescribed flow into the cell. */
  inflow: f64;
  /** The cell's byte offset in an array of f64. */
  offset: usize;
}

export const LINK_BYTES: usize = 32;

/** @inline */
export function linkAt(links: usize, index: usize): Link {
  return changetype<Link>(links + index * LINK_BYTES);
}
