import { race, TIMES_NOTE } from "../enclosures.js";
import { type Family, makeQueries } from "../queries.js";
import { FEW_SIZES, type Suite } from "../suite.js";
import type { Row } from "../table.js";

const HARD: Family[] = ["contrast 1e6", "contrast 1e6, small grains", "log-normal, sigma 3", "cells stretched 10:1"];

export const hard: Suite = async ({ sizes = FEW_SIZES, seed, peers }) => {
  const speedUps: Row[] = [];
  const durations: Row[] = [];
  for (const family of HARD) {
    for (const n of sizes) {
      const { ratios, times } = await race(makeQueries(family, [n, n], seed), peers, ["direct", "amg"], [20, 10]);
      speedUps.push({ Problem: family, ...ratios });
      durations.push({ Problem: family, ...times });
    }
  }
  return [
    { title: "Hard problems: speed-up", note: "Over the faster of `direct` and `amg`.", rows: speedUps },
    { title: "Hard problems: time", note: TIMES_NOTE, rows: durations },
  ];
};
