import { cellCount, cellOf, diagonal, isField, type Problem, residual } from "@rb/network";
import { SIDE_NAMES } from "../../grid/geometry.js";
import { type GridProblem, isGridProblem } from "../../grid/grid-problem.js";
import { type Comparison, distanceOf } from "../comparison.js";
import type { Finding } from "../findings.js";
import { cheapest, sumOf } from "../reductions.js";
import type { Evidence } from "./symptom.js";

/** Some of the cells, and what would leave a residual in them. */
interface Region {
  place: string;
  suspect: string;
  has(cell: number): boolean;
}

/** Neighbours whose k differ by more than this factor have a jump between them. */
const JUMP = 1.5;

const share = (part: number) => `${Math.round(100 * part)}%`;

function gridRegions({ shape, k }: GridProblem, peak: number): Region[] {
  const strides = shape.map((_, axis) => cellCount(shape.slice(axis + 1)));
  const at = (cell: number, axis: number) => Math.floor(cell / strides[axis]) % shape[axis];
  const depth = Math.min(...shape) >= 12 ? 2 : 1;
  const walls = SIDE_NAMES.slice(0, 2 * shape.length).map((name, side): Region => {
    const axis = side >> 1;
    const has = (cell: number) => (side % 2 ? shape[axis] - 1 - at(cell, axis) : at(cell, axis)) < depth;
    return { place: `beside the side ${name}`, suspect: "that side's condition", has };
  });
  const faces = shape.flatMap((size, axis) =>
    [at(peak, axis) - 1, at(peak, axis)]
      .filter((layer) => layer >= depth && layer + 1 < size - depth)
      .map(
        (layer): Region => ({
          place: `between the layers ${layer} and ${layer + 1} along ${"xyz"[axis]}`,
          suspect: "for a contact resistance or a thin layer there",
          has: (cell) => at(cell, axis) === layer || at(cell, axis) === layer + 1,
        }),
      ),
  );
  const jumps = new Uint8Array(cellCount(shape));
  for (const [axis, along] of k.entries()) {
    for (let cell = 0, next = strides[axis]; isField(along) && next < jumps.length; cell++, next++) {
      const ratio = along.data[next] / along.data[cell];
      if ((ratio > JUMP || ratio < 1 / JUMP) && at(next, axis) > 0) jumps[cell] = jumps[next] = 1;
    }
  }
  return [
    ...walls,
    ...faces,
    {
      place: "beside the sides",
      suspect: "their conditions, and where the grid's points lie",
      has: (cell) => walls.some(({ has }) => has(cell)),
    },
    {
      place: "where k jumps",
      suspect: "for a contact resistance, or labels taken from a finer grid",
      has: (cell) => jumps[cell] === 1,
    },
  ];
}

/** Each cell's part of the squared residual, in which a cell's conductances do not count. A held cell's is its error. */
function squaresOf({ problem, labels, solution }: Comparison): { squares: Float64Array; signed: number } {
  const r = residual(problem, { shape: problem.shape, data: labels }).data as Float64Array;
  const entries = diagonal(problem).data as Float64Array;
  const typical = entries.reduce((sum, entry) => sum + entry / entries.length, 0);
  const squares = r.map((value, i) =>
    entries[i] > 0 ? value ** 2 / entries[i] : typical * (labels[i] - solution[i]) ** 2,
  );
  const total = squares.reduce((sum, square) => sum + square, 0);
  const signed = squares.reduce((sum, square, i) => sum + Math.sign(r[i]) * square, 0) / total;
  return { squares: squares.map((square) => square / total), signed };
}

function regionsOf(problem: Problem, peak: number, name: string): Region[] {
  const alone = {
    place: `at ${name}`,
    suspect: "for a source or a held value there",
    has: (cell: number) => cell === peak,
  };
  return isGridProblem(problem) ? [alone, ...gridRegions(problem, peak)] : [alone];
}

/** Where the residual of the worst label sits. `nearMiss` is a sentence on what came close to explaining it. */
export function unexplained({ comparisons, queries }: Evidence, nearMiss?: string): Finding {
  const distances = comparisons.map((comparison) => distanceOf(comparison, { scale: 1, offset: 0 }));
  const worst = distances.indexOf(Math.max(...distances));
  const { problem } = comparisons[worst];
  const { squares, signed } = squaresOf(comparisons[worst]);
  const peak = squares.reduce((most, square, cell) => (square > squares[most] ? cell : most), 0);
  const name = `${isGridProblem(problem) ? "cell" : "node"} (${cellOf(peak, problem.shape).join(", ")})`;

  const regions = regionsOf(problem, peak, name).map((region) => {
    let [held, size] = [0, 0];
    for (let cell = 0; cell < squares.length; cell++) {
      if (!region.has(cell)) continue;
      held += squares[cell];
      size += 1 / squares.length;
    }
    return { ...region, held, size };
  });
  // The region that holds most beyond its due.
  const { place, suspect, held, size } = cheapest(
    regions,
    (region) => 2 * region.size ** 0.75 - region.held - region.size,
  );
  const isLocal = held >= 0.6 && held >= 1.5 * size;
  const spread =
    Math.abs(signed) > 0.98
      ? "and has one sign. Check for a missing source, reaction or sink"
      : "with both signs. Check that inputs and labels are paired, and for noise or a missing term";
  const where = isLocal
    ? `${share(held)} of the squared residual sits ${place}, in ${size < 0.01 ? "under 1%" : share(size)} of the domain. Check ${suspect}`
    : `the residual is spread over the domain, ${spread}`;
  const isAlone = distances.length > 2 && distances[worst] ** 2 > 0.9 * sumOf(distances, (distance) => distance ** 2);
  const sentences = [
    "The misfit is unexplained.",
    `In query ${queries[worst]}, ${isAlone ? "which has nearly all of it" : "the worst"}, ${where}.`,
    `The residual is largest at ${name}.`,
    nearMiss,
  ];
  const values = { query: queries[worst], cell: peak, ...(isLocal && { share: held }) };
  return { kind: "unexplained", message: sentences.filter(Boolean).join(" "), mend: [], values };
}
