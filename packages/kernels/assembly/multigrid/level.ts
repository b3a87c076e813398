import { reserve } from "../host";
import { put, Real, SIZE, splat, VECTOR } from "../lanes";

/** A stencil takes this many bytes at a time. */
export const OVERRUN: usize = 4 * VECTOR;

/**
 * One network of the hierarchy: a lattice of cells, further nodes after them, and a list of edges between any of these.
 * An even grid needs only the lattice, and a graph has no cells. In between, the list holds what the lattice cannot:
 * periodic seams, and the links of nodes that would not pair off. A node is known by its byte offset in a vector.
 */
@unmanaged
export class Level {
  /** The lattice, as in ../lattice.ts: its sizes, its faces, and the balanced flow's drops across them. */
  n0: usize;
  n1: usize;
  n2: usize;
  t0: usize;
  t1: usize;
  t2: usize;
  drop0: usize;
  drop1: usize;
  drop2: usize;
  /** Whether the top lattice was known to be even, and whether this lies under it. */
  isEven: bool;
  isCoarse: bool;
  /** Of the diagonal, the share that is owed to the weakest axis that is halved before the next smoothing. */
  axisShare: f32;

  nodes: usize;
  ground: usize;
  dropGround: usize;
  /** The share that is left of each node's summed ground, once the resistance inside the node is counted. */
  groundKept: usize;

  edges: usize;
  edgeCount: usize;
  edgeDrops: usize;
  /** As `groundKept`. */
  edgeKept: usize;
  /** The drops that would carry the same flows through the summed conductances, which the finer level takes. */
  summedDrops: usize;

  /** One over the diagonal; 0 in a node with no links. Only a level that is smoothed has it. */
  inverse: usize;
  /** On a graph: the root of that, and the edges as gauss-seidel.ts lists them. */
  scale: usize;
  sweeps: usize;
  rhs: usize;
  x: usize;
  work: usize;
  /** Two more vectors, on a level that takes two conjugate-gradient steps at each visit. */
  firstX: usize;
  firstKx: usize;
  /** x'rhs and x'K x, for the last x that K was applied to. */
  slope: f64;
  curvature: f64;

  /** The next coarser level, or 0. */
  next: usize;
  /** How cells pair off to give it, or 0. */
  pairs: usize;
  /** Where all other nodes, and the edges, go; or 0. */
  aggregates: usize;
  /** Or where the nodes lie in it, if it is a lattice over a mesh; or 0. */
  embedding: usize;

  /** @inline */
  get coarser(): Level {
    return changetype<Level>(this.next);
  }

  /** @inline */
  get cells(): usize {
    return this.n0 * this.n1 * this.n2;
  }

  /** @inline */
  get bytes(): usize {
    return this.nodes * SIZE;
  }

  /** While the hierarchy is built: each node's share of the last smoother's diagonal. @inline */
  get mass(): usize {
    return this.rhs;
  }

  /** While the hierarchy is built: each node's resistance to the centre of its coarse node, signed by side. @inline */
  get eccentricity(): usize {
    return this.x;
  }

  /** @inline */
  size(axis: i32): usize {
    return load<usize>(changetype<usize>(this) + <usize>axis * 4, offsetof<Level>("n0"));
  }

  /** @inline */
  faces(axis: i32): usize {
    return load<usize>(changetype<usize>(this) + <usize>axis * 4, offsetof<Level>("t0"));
  }

  /** @inline */
  drops(axis: i32): usize {
    return load<usize>(changetype<usize>(this) + <usize>axis * 4, offsetof<Level>("drop0"));
  }

  /** In bytes; 0 on an outer axis with no faces, whose margin is then not needed. @inline */
  stride(axis: i32): usize {
    if (axis === 0) return this.n0 > 1 ? this.n1 * this.n2 * SIZE : 0;
    if (axis === 1) return this.n1 > 1 ? this.n2 * SIZE : 0;
    return SIZE;
  }

  /** An array with room for the last vectors to run over, which holds zeros. */
  vector(): usize {
    return reserveBetweenZeros(this.bytes, VECTOR, 1);
  }

  /** The same, with zeros where each cell's neighbours would be. */
  stencilVector(): usize {
    return reserveBetweenZeros(this.bytes, this.margin, 1);
  }

  /** @inline */
  get margin(): usize {
    return (max(this.stride(0), this.stride(1)) + VECTOR) & ~15;
  }
}

/** Makes `count` arrays, one `pitchOf` apart, and returns the first. */
function reserveBetweenZeros(bytes: usize, margin: usize, count: usize): usize {
  const body = bytes & ~15;
  const pitch = pitchOf(bytes, margin);
  const first = reserve(count * pitch + OVERRUN);
  // The zeros after one array run on into those before the next.
  for (let i: usize = 0; i < margin; i += VECTOR) put(first + i, splat(0));
  for (let end = first + margin + body, left = count; left; left--, end += pitch) {
    const last = end + OVERRUN + (left > 1 ? 2 * margin : margin);
    let at = end;
    do {
      for (let shift: usize = 0; shift < 4 * VECTOR; shift += VECTOR) {
        put(at + shift, splat(0));
      }
      at += OVERRUN;
    } while (at < last);
  }
  return first + margin;
}

/** @inline */
function pitchOf(bytes: usize, margin: usize): usize {
  return (bytes & ~15) + 2 * margin + OVERRUN;
}

/** A record whose fields are all 0. @inline */
export function blank<Record>(): Record {
  const address = reserve(offsetof<Record>());
  for (let i: usize = 0; i < offsetof<Record>(); i += VECTOR) put(address + i, splat(0));
  return changetype<Record>(address);
}

/** A level with all its arrays but the edges'. A graph has `n2` 0. */
export function newLevel(n0: usize, n1: usize, n2: usize, furtherNodes: usize): Level {
  const level = blank<Level>();
  level.n0 = n0;
  level.n1 = n1;
  level.n2 = n2;
  level.nodes = level.cells + furtherNodes;
  const pitch = pitchOf(level.bytes, level.margin);
  level.ground = reserveBetweenZeros(level.bytes, level.margin, n2 === 0 ? 4 : n0 > 1 ? 9 : 7);
  level.rhs = level.ground + pitch;
  level.x = level.rhs + pitch;
  level.work = level.x + pitch;
  // The cycle and the balanced flow never run at once.
  level.dropGround = level.x;
  if (n2 === 0) return level;
  level.t1 = level.work + pitch;
  level.t2 = level.t1 + pitch;
  level.drop1 = level.t2 + pitch;
  level.drop2 = level.work;
  // An axis with no faces needs only finite drops.
  level.drop0 = n0 > 1 ? level.drop1 + pitch : level.drop1;
  if (n0 > 1) level.t0 = level.drop0 + pitch;
  return level;
}

/** @inline */
export function at(array: usize, node: usize): Real {
  return load<Real>(array + node);
}

/** @inline */
export function set(array: usize, node: usize, value: Real): void {
  store<Real>(array + node, value);
}

/** @inline */
export function raise(array: usize, node: usize, by: Real): void {
  store<Real>(array + node, load<Real>(array + node) + by);
}
