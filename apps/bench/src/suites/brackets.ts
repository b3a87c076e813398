import { MEASURES, type Race, race, TIMES_NOTE } from "../enclosures.js";
import { makeQueries } from "../queries.js";
import { ALL_SIZES, type Suite } from "../suite.js";
import { duration, gridName, type Row, ratio } from "../table.js";

/** Past this, SuperLU is several times slower than PyAMG. */
const LARGEST_DIRECT = 421;
const GROWTH_FROM = 128;

export const brackets: Suite = async ({ sizes = ALL_SIZES, seed, peers }) => {
  const races: Race[] = [];
  for (const n of sizes) {
    const solvers = n <= LARGEST_DIRECT ? ["direct", "amg"] : ["amg"];
    races.push(await race(makeQueries("contrast 4", [n, n], seed), peers, solvers, [100, 30]));
  }
  const base: Race | undefined = races[sizes.indexOf(GROWTH_FROM)];
  const growth = sizes.map((n, i) => {
    const row: Row = { Grid: gridName([n, n]) };
    for (const [m, { name }] of MEASURES.entries()) {
      const seconds = races[i].perCell[m];
      row[name] = duration(seconds);
      row[`${name} growth`] = n > GROWTH_FROM ? ratio(seconds, base?.perCell[m], { atMost: 1.5 }) : undefined;
    }
    return row;
  });
  return [
    {
      title: "Brackets at contrast 4: speed-up",
      note: "Over the faster of `direct` and `amg`, and over our own solver run to 1e-8.",
      rows: races.map(({ ratios }) => ratios),
    },
    { title: "Brackets at contrast 4: time", note: TIMES_NOTE, rows: races.map(({ times }) => times) },
    { title: "Time for a cell", note: `Growth is from ${GROWTH_FROM}²; the target is at most 1.5x.`, rows: growth },
  ];
};
