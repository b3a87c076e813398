import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** Draws from [0, 1), with 32 bits: enough to pick rows, at half the cost of 53. */
export type Uniform = () => number;

export function seededUniform(seed: number): Uniform {
  const generator = xoroshiro128plus(seed);
  // Without the jump, nearby seeds start with nearly equal draws.
  generator.jump();
  return () => (generator.next() >>> 0) / 2 ** 32;
}

/** Moves a uniformly random choice of `count` rows to the front. */
export function shuffleFront(rows: Uint32Array, count: number, uniform: Uniform): void {
  for (let i = 0; i < count; i++) {
    const j = i + Math.floor(uniform() * (rows.length - i));
    const row = rows[j];
    rows[j] = rows[i];
    rows[i] = row;
  }
}

export function allRows(count: number): Uint32Array {
  const rows = new Uint32Array(count);
  for (let i = 0; i < count; i++) rows[i] = i;
  return rows;
}

export function take(values: Float64Array, rows: ArrayLike<number>): Float64Array {
  const taken = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) taken[i] = values[rows[i]];
  return taken;
}
