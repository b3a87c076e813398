// A spread is a value per cell: an array, or one number that serves every cell. The low bit of the address marks
// the number, which is stored twice to fill a vector.

/** @inline */
export function spreadStart(spread: usize): usize {
  return spread & ~1;
}

/** And a byte offset with this. @inline */
export function spreadMask(spread: usize): usize {
  return (spread & 1) - 1;
}

/** @inline */
export function spreadAt(spread: usize, offset: usize): f64 {
  return load<f64>(spreadStart(spread) + (offset & spreadMask(spread)));
}

/** The same for a whole vector of cells. @inline */
export function spreadLanes(spread: usize, offset: usize): v128 {
  return v128.load(spreadStart(spread) + (offset & spreadMask(spread)));
}
