// Sums the links between the same two coarse nodes, by hashing. The sums keep the order of their first links.
import { get, mul, put, SIZE, splat, VECTOR } from "../../lanes";
import { BATCH, EDGE_BYTES, edgeAt } from "../edges";
import { at } from "../level";
import { BLOCK, Scratch, SUM_BYTES, Sum, tableBytes } from "./scratch";

/** Knuth's multiplier for hashing. */
const GOLDEN: u32 = 0x9e3779b1;

// Where a block's arrays are in `Scratch.block`: each link's coarse ends, its losses at those, and its first slot.
const ENDS: usize = 0;
const LOSSES: usize = 8 * BLOCK;
const SLOTS: usize = 16 * BLOCK;

/** @inline */
function endOf(isTo: bool, batch: usize, lane: usize): usize {
  return isTo ? edgeAt(batch + lane * EDGE_BYTES).to : edgeAt(batch + lane * EDGE_BYTES).from;
}

/** The 32 bits that an array holds for one end of each of four links. @inline */
function gather(isTo: bool, batch: usize, array: usize): v128 {
  let lanes = v128.load32_zero(array + endOf(isTo, batch, 0));
  lanes = v128.load32_lane(array + endOf(isTo, batch, 1), lanes, 1);
  lanes = v128.load32_lane(array + endOf(isTo, batch, 2), lanes, 2);
  return v128.load32_lane(array + endOf(isTo, batch, 3), lanes, 3);
}

/** @inline */
function lossAt(isTo: bool, batch: usize, lane: usize, eccentricity: usize): f32 {
  return <f32>(edgeAt(batch + lane * EDGE_BYTES).conductance * at(eccentricity, endOf(isTo, batch, lane)));
}

/** @inline */
function lossesAt(isTo: bool, batch: usize, eccentricity: usize): v128 {
  if (SIZE === 8) {
    return f32x4(
      lossAt(isTo, batch, 0, eccentricity),
      lossAt(isTo, batch, 1, eccentricity),
      lossAt(isTo, batch, 2, eccentricity),
      lossAt(isTo, batch, 3, eccentricity),
    );
  }
  const conductances = i32x4.shuffle(get(batch), get(batch + 2 * EDGE_BYTES), 0, 3, 4, 7);
  return mul(conductances, gather(isTo, batch, eccentricity));
}

/** @inline */
function putWoven(address: usize, a: v128, b: v128): void {
  put(address, i32x4.shuffle(a, b, 0, 4, 1, 5));
  put(address + VECTOR, i32x4.shuffle(a, b, 2, 6, 3, 7));
}

/**
 * Fills the block from the links that start at `first`, and points their sources at `drops`. Those that join no two
 * coarse nodes get the ends 0 and 0. Returns a bit for each four links of which one has a grounded end.
 */
export function placeLinks(
  scratch: Scratch,
  first: usize,
  count: usize,
  eccentricity: usize,
  sources: usize,
  drops: usize,
): u32 {
  const owners = scratch.owners;
  const block = scratch.block;
  const stretch = i32x4.splat(<i32>scratch.stretch);
  const mask = i32x4.splat(<i32>scratch.mask);
  let grounded: u32 = 0;
  let batch = first;
  let i: usize = 0;
  do {
    const a = gather(false, batch, owners);
    const b = gather(true, batch, owners);
    const lossA = lossesAt(false, batch, eccentricity);
    const lossB = lossesAt(true, batch, eccentricity);
    const turned = i32x4.gt_s(a, b);
    const isGrounded = i32x4.shr_s(v128.or(a, b), 31);
    const isIdle = v128.or(i32x4.eq(a, b), isGrounded);
    const low = v128.andnot(i32x4.min_s(a, b), isIdle);
    const high = v128.andnot(i32x4.max_s(a, b), isIdle);
    const swap = v128.and(v128.xor(lossA, lossB), turned);
    // A link's slot lies near those of its neighbours in memory, for the cache's sake.
    const slot = i32x4.add(i32x4.mul(low, stretch), i32x4.shr_u(i32x4.mul(high, i32x4.splat(GOLDEN)), 22));
    putWoven(block + ENDS + 2 * i, low, high);
    putWoven(block + LOSSES + 2 * i, v128.xor(lossA, swap), v128.xor(lossB, swap));
    put(block + SLOTS + i, v128.andnot(i32x4.max_u(v128.and(slot, mask), i32x4.splat(4)), isIdle));
    put(sources + i, i32x4.sub(i32x4.splat(<i32>drops), turned));
    grounded |= (<u32>v128.any_true(isGrounded)) << (<u32>(i / VECTOR));
    batch += BATCH;
    i += VECTOR;
  } while (i < count * 4);
  return grounded;
}

/** A sum is known by the offset of its drop. @inline */
function sumAt(sums: usize, index: usize): Sum {
  return changetype<Sum>(sums + index * (SUM_BYTES / SIZE));
}

/** The sum in a slot of the table. An empty slot takes the fresh one. @inline */
function claim(slot: usize, fresh: usize): usize {
  const index = min(load<usize>(slot), fresh);
  store<usize>(slot, index);
  return index;
}

/** Empties the table. The first sum is for the links that join no two coarse nodes. */
export function startSums(scratch: Scratch, links: usize, coarseBytes: usize): void {
  const bytes = tableBytes(links);
  scratch.mask = bytes - 4;
  scratch.stretch = (bytes / (coarseBytes + 1)) | 1;
  scratch.fresh = SIZE;
  memory.fill(scratch.table, 255, bytes);
  store<usize>(scratch.table, 0);
  sumAt(scratch.sums, 0).ends = 0;
}

/** Replaces each slot of the block by the sum that it holds, which may be that of other ends. New sums are cleared. */
function claimSlots(scratch: Scratch, count: usize): void {
  const table = scratch.table;
  let fresh = scratch.fresh;
  let slot = scratch.block + SLOTS;
  const end = slot + count * 4;
  do {
    const index = claim(table + load<usize>(slot), fresh);
    store<usize>(slot, index);
    fresh += <usize>(index === fresh) * SIZE;
    slot += 4;
  } while (slot < end);
  const last = changetype<usize>(sumAt(scratch.sums, fresh));
  for (let at = changetype<usize>(sumAt(scratch.sums, scratch.fresh)); at < last; at += VECTOR) put(at, splat(0));
  scratch.fresh = fresh;
}

/** For ends whose first slot was taken. If the second is too, they get a parallel edge, which does no harm. @inline */
function secondSum(scratch: Scratch, ends: u64): usize {
  const mixed = (<u32>ends * GOLDEN + <u32>(ends >> 32)) * GOLDEN;
  const fresh = scratch.fresh;
  const sum = changetype<usize>(sumAt(scratch.sums, fresh));
  put(sum, splat(0));
  put(sum + VECTOR, splat(0));
  const held = claim(scratch.table + (rotl<u32>(mixed, 20) & scratch.mask), fresh);
  const index = sumAt(scratch.sums, held).ends === ends ? held : fresh;
  scratch.fresh = fresh + <usize>(index === fresh) * SIZE;
  return index;
}

/** Adds the block's links to their sums, and moves their sources on to those sums' drops. */
export function sumLinks(scratch: Scratch, first: usize, count: usize, sources: usize): void {
  claimSlots(scratch, count);
  const sums = scratch.sums;
  const block = scratch.block;
  let edge = first;
  let i: usize = 0;
  do {
    const ends = load<u64>(block + 2 * i, ENDS);
    let index = load<usize>(block + i, SLOTS);
    const held = sumAt(sums, index).ends;
    if (min(held, held ^ ends)) index = secondSum(scratch, ends);
    store<usize>(sources + i, load<usize>(sources + i) + index);
    const sum = sumAt(sums, index);
    const losses = changetype<usize>(sum) + offsetof<Sum>("lossFrom");
    sum.ends = ends;
    v128.store64_lane(losses, f32x4.add(v128.load64_zero(losses), v128.load64_zero(block + 2 * i, LOSSES)), 0);
    sum.conductance += edgeAt(edge).conductance;
    edge += EDGE_BYTES;
    i += 4;
  } while (i < count * 4);
}
