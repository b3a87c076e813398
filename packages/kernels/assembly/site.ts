/** Where a node of a mesh lies in a lattice, whose points are numbered as in lattice.ts. */
@unmanaged
export class Site {
  /** 16 times the number of the first corner of its box. */
  corner: usize;
  /** How far it is across that box, from 0 to 1: along the contiguous axis, the middle one and the outer one. */
  x: f32;
  y: f32;
  z: f32;
}

export const SITE_BYTES: usize = 16;

/** @inline */
export function siteAt(address: usize): Site {
  return changetype<Site>(address);
}
