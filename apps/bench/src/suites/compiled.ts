import { COMPILED_NOTE, type CompiledTargets, raceCompiled } from "../compiled-race.js";
import { cellsOf, type Family, makeQueries } from "../queries.js";
import type { Suite } from "../suite.js";
import { gridName, type Row } from "../table.js";

const EVEN_SIZES = [16, 32, 85, 128, 421, 512, 1024];
const HARD_SIZES = [32, 128, 512];
const CUBE_SIZES = [32, 49, 64];
const HARD: Family[] = ["contrast 1e6", "contrast 1e6, small grains", "log-normal, sigma 3"];

/** On larger grids these two are several times slower than PFMG. */
const LARGEST_UNSTRUCTURED = 2 ** 14;

export const compiled: Suite = async ({ sizes, seed, compiledPeers }) => {
  const rows: Row[] = [];
  const race = async (family: Family, shape: number[], targets: CompiledTargets): Promise<void> => {
    const queries = makeQueries(family, shape, seed).slice(0, 16);
    const names = cellsOf(shape) > LARGEST_UNSTRUCTURED ? ["pfmg"] : ["pfmg", "boomer", "cholmod"];
    const theirs = await compiledPeers.onQueries(queries, names);
    rows.push({ Problem: family, Grid: gridName(shape), ...(await raceCompiled(queries, theirs, targets)) });
  };
  for (const n of sizes ?? EVEN_SIZES) await race("contrast 4", [n, n], { solve: n < 32 ? 4 : 8 });
  for (const n of sizes?.filter((n) => n <= 64) ?? CUBE_SIZES) await race("contrast 4", [n, n, n], { solve: 8 });
  for (const family of HARD) {
    for (const n of sizes ?? HARD_SIZES) await race(family, [n, n], { solve: 4, estimate: 1 });
  }
  const note = `${COMPILED_NOTE} On the hard problems the target is also to be no slower than the estimate.`;
  return [{ title: "Grids, against compiled solvers", note, rows }];
};
