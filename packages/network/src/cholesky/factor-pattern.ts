import { InputError } from "../input/input-error.js";
import { type Adjacency, nestedDissection } from "./nested-dissection.js";

/** The most entries that a factor may have, at up to 20 bytes each while it is prepared. */
const MAX_FACTOR_ENTRIES = 100_000_000;

/** A wider panel would spend more inside itself than it saves in the products between panels. */
const MAX_WIDTH = 32;

/**
 * Where a Cholesky factor's entries lie. Adjacent columns with the same rows form a panel, which is stored densely, by
 * rows; its first rows are its own columns.
 */
export interface FactorPattern {
  /** The unknown at each position, and the position of each unknown. */
  order: Int32Array;
  position: Int32Array;
  panels: number;
  /** The panel of each position. */
  panelOf: Int32Array;
  /** Where each panel's columns, `rows` and values start, and then where the last one's end. */
  columnStart: Int32Array;
  rowStart: Int32Array;
  valueStart: Int32Array;
  rows: Int32Array;
  /** At each position, the share of the diagonal that covers the rounding of a factorisation and a substitution. */
  rounding: Float64Array;
}

/** Finds the factor's rows in turn, by walking up the elimination tree (Davis 2006, chapter 4). */
class RowWalker {
  readonly parent: Int32Array;
  readonly columns: Int32Array;
  private readonly visitedBy: Int32Array;

  constructor(
    private readonly graph: Adjacency,
    private readonly order: Int32Array,
    private readonly position: Int32Array,
  ) {
    this.parent = new Int32Array(graph.size).fill(-1);
    this.columns = new Int32Array(graph.size);
    this.visitedBy = new Int32Array(graph.size);
  }

  /** Lists in `columns` those of row k that lie before the diagonal, and returns their count. */
  walk(k: number): number {
    const { graph, order, parent, position, visitedBy, columns } = this;
    let count = 0;
    visitedBy[k] = k;
    for (let entry = graph.rowStart[order[k]]; entry < graph.rowStart[order[k] + 1]; entry++) {
      for (let j = position[graph.columns[entry]]; j < k && visitedBy[j] !== k; j = parent[j]) {
        if (parent[j] < 0) parent[j] = k;
        visitedBy[j] = k;
        columns[count++] = j;
      }
    }
    return count;
  }
}

/** Each column's count of entries below the diagonal, and the rounding that docs/proofs.md derives. */
function countEntries(walker: RowWalker, size: number): { heights: Int32Array; rounding: Float64Array } {
  const heights = new Int32Array(size);
  const rounding = new Float64Array(size);
  const rowError = new Float64Array(size);
  let entries = 0;
  for (let k = 0; k < size; k++) {
    const count = walker.walk(k);
    rowError[k] = (count + 3) * Number.EPSILON;
    rounding[k] = 2 * rowError[k];
    for (let at = 0; at < count; at++) {
      const column = walker.columns[at];
      heights[column]++;
      rounding[k] += rowError[k] + rowError[column];
      rounding[column] += rowError[k] + rowError[column];
    }
    entries += count;
    if (entries > MAX_FACTOR_ENTRIES) {
      throw new InputError(`the system is too large: its Cholesky factor passes ${MAX_FACTOR_ENTRIES} entries`);
    }
  }
  return { heights, rounding };
}

export function factorPattern(graph: Adjacency): FactorPattern {
  const { size } = graph;
  const order = nestedDissection(graph);
  const position = new Int32Array(size);
  for (let k = 0; k < size; k++) position[order[k]] = k;
  const walker = new RowWalker(graph, order, position);
  const { heights, rounding } = countEntries(walker, size);

  const [panelOf, columnStart, rowStart, valueStart] = Array.from({ length: 4 }, () => new Int32Array(size + 1));
  let panels = 0;
  for (let k = 0; k < size; k++) {
    panelOf[k] = panels;
    const width = k + 1 - columnStart[panels];
    if (width < MAX_WIDTH && walker.parent[k] === k + 1 && heights[k] === heights[k + 1] + 1) continue;
    columnStart[panels + 1] = k + 1;
    rowStart[panels + 1] = rowStart[panels] + width + heights[k];
    valueStart[panels + 1] = valueStart[panels] + width * (width + heights[k]);
    panels++;
  }

  const rows = new Int32Array(rowStart[panels]);
  const rowEnd = rowStart.slice();
  for (let k = 0; k < size; k++) {
    for (let at = walker.walk(k) - 1; at >= 0; at--) {
      const panel = panelOf[walker.columns[at]];
      if (walker.columns[at] === columnStart[panel]) rows[rowEnd[panel]++] = k;
    }
    if (k === columnStart[panelOf[k]]) rows[rowEnd[panelOf[k]]++] = k;
  }
  return { order, position, panels, panelOf, columnStart, rowStart, valueStart, rows, rounding };
}
