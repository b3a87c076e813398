/** The pattern of a symmetric matrix: row i's neighbours are `columns[rowStart[i]]` up to the next row's start. */
export interface Adjacency {
  size: number;
  rowStart: Int32Array;
  columns: Int32Array;
}

/**
 * A fill-reducing order (George and Liu 1978): cut each connected piece along a level of a breadth-first search,
 * and number the cut after what it separates. Returns the vertex at each position.
 */
export function nestedDissection({ size, rowStart, columns }: Adjacency): Int32Array {
  const order = new Int32Array(size);
  const numbered = new Uint8Array(size);
  const queue = new Int32Array(size);
  const seenIn = new Int32Array(size);
  const depth = new Int32Array(size);
  let searches = 0;
  let unnumbered = size;

  /** Fills `queue` with the piece around `root`, and returns where each level starts, then the piece's size. */
  function search(root: number): number[] {
    const starts = [0];
    let end = 1;
    queue[0] = root;
    depth[root] = 0;
    seenIn[root] = ++searches;
    for (let head = 0; head < end; head++) {
      const vertex = queue[head];
      if (depth[vertex] === starts.length) starts.push(head);
      for (let entry = rowStart[vertex]; entry < rowStart[vertex + 1]; entry++) {
        const next = columns[entry];
        if (numbered[next] || seenIn[next] === searches) continue;
        seenIn[next] = searches;
        depth[next] = depth[vertex] + 1;
        queue[end++] = next;
      }
    }
    starts.push(end);
    return starts;
  }

  function leadsDeeper(vertex: number): boolean {
    for (let entry = rowStart[vertex]; entry < rowStart[vertex + 1]; entry++) {
      if (!numbered[columns[entry]] && depth[columns[entry]] > depth[vertex]) return true;
    }
    return false;
  }

  for (let root = 0; root < size; root++) {
    while (!numbered[root]) {
      // Starting again from the far end gives many thin levels.
      const pieceSize = search(root).at(-1) as number;
      const starts = search(queue[pieceSize - 1]);
      const level = thinnestLevel(starts);
      const [from, to] = level === undefined ? [0, pieceSize] : [starts[level], starts[level + 1]];
      for (let at = from; at < to; at++) {
        if (level !== undefined && !leadsDeeper(queue[at])) continue;
        numbered[queue[at]] = 1;
        order[--unnumbered] = queue[at];
      }
    }
  }
  return order;
}

/** The inner level that is smallest beside the lesser of the parts it separates; none in a nearly complete graph. */
function thinnestLevel(starts: number[]): number | undefined {
  const total = starts[starts.length - 1];
  let best: number | undefined;
  let bestRatio = Infinity;
  for (let level = 1; level < starts.length - 2; level++) {
    const ratio = (starts[level + 1] - starts[level]) / Math.min(starts[level], total - starts[level + 1]);
    if (ratio < bestRatio) [best, bestRatio] = [level, ratio];
  }
  return best;
}
