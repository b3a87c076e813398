// Checks of a user's arrays. A loop in JavaScript costs several times a copy to the kernels and their loop together.
import { sharedWorkspace, type Vector } from "@rb/kernels";
import type { Range } from "@rb/network";

/** So many entries at a time stay in the cache. */
const CHUNK = 8192;

/** Whether every entry is from 0 to `count` - 1. */
export function areBelow(indices: Int32Array, count: number): boolean {
  const workspace = sharedWorkspace();
  const address = workspace.reserve(4 * CHUNK);
  for (let at = 0; at < indices.length; at += CHUNK) {
    const chunk = indices.subarray(at, at + CHUNK);
    workspace.u32.set(chunk, address / 4);
    if (workspace.exact.largestIndex(address, chunk.length) >= count) return false;
  }
  return true;
}

/** Both ends are NaN if an entry is not finite. */
export function scanRange(values: Float64Array | Float32Array): Range {
  const workspace = sharedWorkspace();
  const address = workspace.reserve(8 * CHUNK) as Vector;
  let [least, most] = [Infinity, -Infinity];
  for (let at = 0; at < values.length; at += CHUNK) {
    const chunk = values.subarray(at, at + CHUNK);
    workspace.f64.set(chunk, address / 8);
    const found = workspace.exact.range(address, chunk.length);
    [least, most] = [Math.min(least, found.least), Math.max(most, found.most)];
  }
  return { least, most };
}
