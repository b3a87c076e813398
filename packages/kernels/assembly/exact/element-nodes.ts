// Checks a mesh's node numbers, and gives each node its role.
import { Address, Vector } from "../address";
import { report } from "../host";
import { get, VECTOR } from "../lanes";
import { entry } from "../mesh-edge";

// The roles of nodes/roles.ts in @rb/network.
const FREE: u8 = 0;
const INACTIVE: u8 = 1;
const FIXED: u8 = 2;

/** The largest of some u32. */
export function largestIndex(indices: Address, count: usize): f64 {
  let most = i32x4.splat(0);
  let i: usize = 0;
  for (; i + VECTOR <= count * 4; i += VECTOR) most = i32x4.max_u(most, get(indices + i));
  for (; i < count * 4; i += 4) most = i32x4.max_u(most, v128.load32_splat(indices + i));
  most = i32x4.max_u(most, i32x4.shuffle(most, most, 2, 3, 0, 1));
  return <f64>max<u32>(i32x4.extract_lane(most, 0), i32x4.extract_lane(most, 1));
}

/**
 * A node with no volume is inactive, and any other is held if its entry of `holders` is not 0. Writes each one's role as a
 * byte, and lists those two kinds. Gives their numbers, and the smallest volume of a free node.
 * @reports heldCount inactiveCount smallestVolume
 */
export function assignRoles(
  holders: Address,
  volumes: Vector,
  count: usize,
  roles: Address,
  held: Address,
  inactive: Address,
): void {
  let heldCount: usize = 0;
  let inactiveCount: usize = 0;
  let smallest = Infinity;
  for (let node: usize = 0; node < count; node++) {
    const volume = load<f64>(volumes + node * 8);
    const role = volume === 0 ? INACTIVE : entry(holders, node) ? FIXED : FREE;
    store<u8>(roles + node, role);
    if (role === INACTIVE) store<usize>(inactive + 4 * inactiveCount++, node);
    else if (role === FIXED) store<usize>(held + 4 * heldCount++, node);
    else if (volume < smallest) smallest = volume;
  }
  report(0, <f64>heldCount);
  report(1, <f64>inactiveCount);
  report(2, smallest);
}
