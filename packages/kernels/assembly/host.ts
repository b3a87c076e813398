// What the kernels share with src/workspace.ts.

/** Takes bytes from the workspace. Successive calls give adjacent memory, with whatever was in it. */
export declare function reserve(bytes: usize): usize;

/** A kernel with several results leaves them here, in order. @inline */
export function report(index: usize, value: f64): void {
  store<f64>(index * 8, value);
}
