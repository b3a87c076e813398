/**
 * Loads items 0 to `count` - 1 as they are asked for. While they are asked for in order, it also starts the `ahead`
 * that follow. One that fails is reported only if it is then asked for.
 */
export function readingAhead<T>(
  load: (index: number) => Promise<T>,
  count: number,
  ahead: number,
): (index: number) => Promise<T> {
  const started = new Map<number, Promise<T>>();
  let last = Number.NaN;
  return (index) => {
    const wanted = started.get(index) ?? load(index);
    for (const other of started.keys()) if (other <= index || other > index + ahead) started.delete(other);
    for (let next = index + 1; index === last + 1 && next <= index + ahead && next < count; next++) {
      if (!started.has(next)) started.set(next, load(next));
      started.get(next)?.catch(() => {});
    }
    last = index;
    return wanted;
  };
}
