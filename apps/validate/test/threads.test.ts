import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import zstd from "@foxglove/wasm-zstd";
import { validate } from "@rb/validate";
import { expect, test } from "vitest";
import { npy, raw, zip } from "../../../packages/field-io/test/make-files.js";
import { field, workspace } from "./workspace.js";

const SHAPE = [200, 128, 128];
const CELLS = 128 * 128;
const wavy = (cell) => 2 + Math.sin(cell * 0.37) * Math.cos(cell / CELLS);

/** Large enough for a worker. The plug-in leaves a mark when it is loaded on one. */
function largeJob() {
  const w = workspace();
  w.write("k.npy", field(SHAPE, wavy));
  w.write(
    "u.npy",
    field(SHAPE, (cell) => wavy(cell) / 100),
  );
  w.write(
    "where.mjs",
    `import { isMainThread } from "node:worker_threads";
     import { writeSync } from "node:fs";
     if (!isMainThread) writeSync(2, "on a worker");
     export default { name: "where", check: () => ({ name: "where", basis: "guaranteed", status: "not_run" }) };`,
  );
  return w;
}

const undated = ({ summary: _, provenance, ...card }) => ({ ...card, provenance: { ...provenance, createdAt: "" } });

test("the card and the corrected fields are the same on any number of threads, and a small job starts no worker", () => {
  const w = largeJob();
  const check = "check --k k.npy --prediction u.npy --plugin where.mjs";
  const [one, three] = [1, 3].map((threads) => w.json(`${check} --threads ${threads} --corrected ${threads}.npy`));
  expect([one, three].map(({ summary }) => summary.includes("on a worker"))).toEqual([false, true]);
  expect(undated(three)).toEqual(undated(one));
  expect(readFileSync(w.path("1.npy")).equals(readFileSync(w.path("3.npy")))).toBe(true);
  expect(w.json(`${check} --threads 3 --queries 0:20`).summary).not.toContain("on a worker");
  w.write("small.npy", field([8000, 8, 8], wavy));
  expect(w.json("check --k 1 --prediction small.npy --plugin where.mjs --threads 3").summary).not.toContain(
    "on a worker",
  );
});

test("workers get arrays from memory too, with a network that is shared", async () => {
  const problem = { k: field([128, 128], wavy), source: field(SHAPE, wavy), prediction: field(SHAPE, () => 0.01) };
  const [one, two] = [await validate(problem, { threads: 1 }), await validate(problem, { threads: 2 })];
  expect(two.queries).toEqual(one.queries);
});

test("of several bad queries the first is reported, whichever thread meets it", () => {
  const w = largeJob();
  w.write(
    "k.npy",
    field(SHAPE, (cell) => (cell >= 40 * CELLS + 3 ? Number.NaN : 0.01)),
  );
  const [one, two] = [1, 2].map((threads) => w.refusal(`check --k k.npy --prediction u.npy --threads ${threads}`));
  expect(one).toMatch(/k\.npy, query 40: .*\(0, 3\)/);
  expect(two).toBe(one);
});

test("queries with edges of their own are spread over threads too", () => {
  const w = largeJob();
  for (let query = 0; query < 24; query++) {
    const nodes = 5 + query;
    w.write(
      `edges_${query}.npy`,
      field([nodes - 1, 2], (i) => (i >> 1) + (i % 2)),
    );
    w.write(`u_${query}.npy`, field([nodes], wavy));
  }
  const network = { edges: "edges_*.npy", conductance: 1, volume: 1 };
  w.write("p.json", { network, reaction: 1, source: 2, prediction: "u_*.npy" });
  const [one, two] = [1, 2].map((threads) => w.json(`check p.json --plugin where.mjs --threads ${threads}`));
  expect([one, two].map(({ summary }) => summary.includes("on a worker"))).toEqual([false, true]);
  expect(undated(two)).toEqual(undated(one));
});

test("rollouts are spread whole, from a compressed file and from memory, with loads that change by frame", async () => {
  const w = largeJob();
  const [prediction, source] = [field([40, 10, 16, 16], (cell) => wavy(cell) / 100), field([10, 16, 16], wavy)];
  const members = { "u.npy": npy(prediction.shape, prediction.data), "q.npy": npy(source.shape, source.data) };
  writeFileSync(w.path("data.npz"), zip(members, { deflate: true }));
  const keys = (u, q) => ({
    ...{ k: 1, capacity: 1, initial: 0, time: { step: 0.01, scheme: "implicit-euler", substeps: 100 } },
    ...{ prediction: u, source: { from: q, frames: true } },
  });
  w.write("p.yaml", keys("data.npz:u", "data.npz:q"));

  const [one, two] = [1, 2].map((threads) => w.json(`check p.yaml --frames --plugin where.mjs --threads ${threads}`));
  expect(two.summary).toContain("on a worker");
  expect(undated(two)).toEqual(undated(one));
  expect((await validate(keys(prediction, source), { frames: true, threads: 2 })).queries).toEqual(one.queries);
});

test.runIf(availableParallelism() > 1)("--threads 1 also keeps Zstandard on the command's own thread", async () => {
  await zstd.isLoaded;
  const w = workspace();
  const shape = [10, 128, 128];
  mkdirSync(w.path("u.zarr"));
  const array = { zarr_format: 2, shape, chunks: shape, dtype: "<f8", order: "C", fill_value: 0, filters: null };
  w.write("u.zarr/.zarray", { ...array, compressor: { id: "zstd" } });
  writeFileSync(w.path("u.zarr/0.0.0"), zstd.compress(raw(field(shape, wavy).data), 1));
  w.write(
    "watch.mjs",
    `process.on("worker", () => console.error("a new thread"));
     export default { name: "watch", check: () => ({ name: "watch", basis: "guaranteed", status: "not_run" }) };`,
  );
  const startsThread = (threads) =>
    w
      .json(`check --k 1 --prediction u.zarr --plugin ./watch.mjs --threads ${threads}`)
      .summary.includes("a new thread");
  expect([1, 2].map(startsThread)).toEqual([false, true]);
});
