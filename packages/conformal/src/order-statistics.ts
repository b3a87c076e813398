import { allRows, take } from "./sampling.js";

/**
 * The `rank`-th smallest value, counted from 1, or Infinity past the end. Reorders `values`.
 * Random pivots keep the time linear on any order, and stopping at equal values keeps it linear on ties.
 */
export function selectRank(values: Float64Array, rank: number): number {
  if (rank > values.length) return Infinity;
  const wanted = rank - 1;
  let left = 0;
  let right = values.length - 1;
  while (left < right) {
    const pivot = values[left + Math.floor(Math.random() * (right - left + 1))];
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < wanted) left = i;
    if (wanted < i) right = j;
  }
  return values[wanted];
}

/** The first index in [0, length) at which `reached` holds, or `length`; once it holds it must keep holding. */
export function firstIndex(length: number, reached: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Bits sorted in one pass: few enough that all the places being written to stay in the cache. */
const DIGIT_BITS = 11;
/** Below this, the passes cost more than comparing does. */
const FEW = 256;

type Pairs = [keys: Float64Array, values: Float64Array];

/** Copies in ascending order of key, in linear time: doubles that are not negative sort as their bits do. */
export function sortPairs(keys: Float64Array, values: Float64Array): Pairs {
  if (keys.length < FEW) {
    const rows = allRows(keys.length).sort((a, b) => keys[a] - keys[b]);
    return [take(keys, rows), take(values, rows)];
  }
  let from: Pairs = [keys.slice(), values.slice()];
  let to: Pairs = [new Float64Array(keys.length), new Float64Array(keys.length)];
  for (const word of [0, 1]) {
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      distribute(from, to, word, shift);
      [from, to] = [to, from];
    }
  }
  return from;
}

/** A stable counting sort by one digit of the keys' low (0) or high (1) word. */
function distribute([keys, values]: Pairs, [sortedKeys, sortedValues]: Pairs, word: number, shift: number): void {
  const words = new Int32Array(keys.buffer);
  // The sign is left out, so that -0 sorts as 0.
  const mask = (2 ** DIGIT_BITS - 1) & (word === 1 ? 0x7fffffff >>> shift : -1);
  const starts = new Uint32Array(mask + 2);
  for (let i = 0; i < keys.length; i++) starts[((words[2 * i + word] >>> shift) & mask) + 1]++;
  for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
  for (let i = 0; i < keys.length; i++) {
    const place = starts[(words[2 * i + word] >>> shift) & mask]++;
    sortedKeys[place] = keys[i];
    sortedValues[place] = values[i];
  }
}
