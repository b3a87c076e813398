// What the kernels share with src/workspace.ts.

/** Where the first free address is kept. */
const TOP: usize = 256;

/** Grows the memory to hold `bytes` more above the top, or throws. */
declare function grow(bytes: usize): void;

/** Takes bytes from the workspace. Successive calls give adjacent memory, with whatever was in it. */
export function reserve(bytes: usize): usize {
  const top = load<usize>(TOP);
  const whole = (bytes + 15) & ~15;
  if (whole > ((<usize>memory.size()) << 16) - top) grow(whole);
  store<usize>(TOP, top + whole);
  return top;
}

/** A kernel with several results leaves them here, in order. @inline */
export function report(index: usize, value: f64): void {
  store<f64>(index * 8, value);
}
