import { runStudy } from "./study.js";
import { tables } from "./tables.js";

console.error("Sampling, solving and running three surrogates...");
const results = await runStudy({ queries: 1000, shifted: 150, splits: 200 });
console.log(tables(results));
if (results.some(({ violations }) => violations > 0)) process.exitCode = 1;
