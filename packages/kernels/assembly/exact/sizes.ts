// The sizes of the terms that a residual sums in each node, which bound its rounding there. Each kernel adds to `size`.
import { Address, Spread, Vector } from "../address";
import { listedEdgeAt } from "../edge";
import { abs, add, get, mul, positive, put, splat, sub, VECTOR } from "../lanes";
import { latticeAt } from "../lattice";
import { linkAt } from "../link";
import { spreadLanes } from "../spread";

/** @inline */
function along(t: usize, u: usize, stride: usize): v128 {
  const ahead = mul(get(t), sub(get(u), get(u + stride)));
  return add(abs(ahead), abs(mul(get(t - stride), sub(get(u), get(u - stride)))));
}

/** @inline */
function addAt(address: usize, term: f64): void {
  store<f64>(address, load<f64>(address) + Math.abs(term));
}

export function faceSizes(address: Address, u: Vector, size: Vector): void {
  const lattice = latticeAt(address);
  const t0 = lattice.t0;
  const t1 = lattice.t1;
  const t2 = lattice.t2;
  const s0 = lattice.stride0 * 8;
  const s1 = lattice.stride1 * 8;
  const bytes = lattice.cells * 8;
  let i: usize = 0;
  do {
    let sum = add(along(t2 + i, u + i, 8), along(t1 + i, u + i, s1));
    if (s0) sum = add(sum, along(t0 + i, u + i, s0));
    put(size + i, add(get(size + i), sum));
    i += VECTOR;
  } while (i < bytes);
}

export function edgeSizes(edges: Address, count: usize, u: Vector, size: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const edge = listedEdgeAt(edges, i);
    const flow = edge.conductance * (load<f64>(u + edge.from) - load<f64>(u + edge.to));
    addAt(size + edge.from, flow);
    addAt(size + edge.to, flow);
  }
}

export function linkSizes(links: Address, count: usize, loaded: f64, u: Vector, size: Vector): void {
  for (let i: usize = 0; i < count; i++) {
    const link = linkAt(links, i);
    const flow = link.conductance * (load<f64>(u + link.offset) - loaded * link.value);
    addAt(size + link.offset, Math.abs(flow) + Math.abs(loaded * link.inflow));
  }
}

export function nodeSizes(count: usize, u: Vector, supply: Spread, sink: Spread, size: Vector): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    const given = spreadLanes(supply, i);
    const sunk = mul(spreadLanes(sink, i), get(u + i));
    put(size + i, add(get(size + i), add(abs(given), abs(sunk))));
  }
  store<f64>(size + count * 8, 0);
}

/** Turns sizes into bounds on rounding: a share of each, and what underflow can take. Nodes with no volume get 0. */
export function toRounding(size: Vector, share: f64, volume: Spread, count: usize): void {
  for (let i: usize = 0; i < count * 8; i += VECTOR) {
    const isFree = positive(spreadLanes(volume, i));
    put(size + i, v128.and(add(mul(splat(share), get(size + i)), splat(1e-300)), isFree));
  }
  store<f64>(size + count * 8, 0);
}
