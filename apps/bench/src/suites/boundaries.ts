import { MEASURES, timeEnclosures } from "../enclosures.js";
import { makeQueries } from "../queries.js";
import { FEW_SIZES, type Suite } from "../suite.js";
import { gridName, type Row, ratio } from "../table.js";

export const boundaries: Suite = async ({ sizes, seed }) => {
  const squares = (sizes ?? FEW_SIZES).map((n) => [n, n]);
  const cubes = (sizes ?? [64]).filter((n) => n <= 128).map((n) => [n, n, n]);
  const rows: Row[] = [];
  for (const shape of [...squares, ...cubes]) {
    for (const measure of MEASURES.slice(0, 2)) {
      const plain = await timeEnclosures(makeQueries("contrast 4", shape, seed), measure);
      const masked = await timeEnclosures(makeQueries("masked", shape, seed), measure);
      const convective = await timeEnclosures(makeQueries("convective", shape, seed), measure);
      rows.push({
        Grid: gridName(shape),
        Bracket: measure.name,
        Plain: plain.text,
        Masked: masked.text,
        "Masked / plain": ratio(masked.seconds, plain.seconds, { atMost: 2 }),
        Convective: convective.text,
        "Convective / plain": ratio(convective.seconds, plain.seconds, { atMost: 2 }),
      });
    }
  }
  const note = "The same k, with a round mask that has a hole, or h = 20 on every side. The target is at most 2x.";
  return [{ title: "Masks and convective sides", note, rows }];
};
