/** @inline */
export function tune(i: usize): f64 {
  return load<f64>(512 + i * 8);
}
