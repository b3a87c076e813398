// Chunks of Zstandard that are large enough to be decoded ahead, on other threads.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import zstd from "@foxglove/wasm-zstd";
import { expect, test } from "vitest";
import { openRef } from "../src/index.js";
import { readingAhead } from "../src/zarr/read-ahead.js";
import { raw, scratchFolder } from "./make-files.js";

const { folder } = scratchFolder();
const [SHAPE, CHUNK] = [
  [90, 128, 100],
  [40, 64, 64],
];
const valueAt = (q, x, y) => (q * SHAPE[1] + x) * SHAPE[2] + y;

async function saveStore(name) {
  await zstd.isLoaded;
  const store = join(folder, name);
  mkdirSync(store);
  const metadata = { zarr_format: 2, shape: SHAPE, chunks: CHUNK, dtype: "<f4", order: "C", fill_value: 0 };
  writeFileSync(join(store, ".zarray"), JSON.stringify({ ...metadata, compressor: { id: "zstd" }, filters: null }));
  for (let chunk = 0; chunk < 12; chunk++) {
    const [q, x, y] = [chunk >> 2, (chunk >> 1) & 1, chunk & 1];
    const values = new Float32Array(40 * 64 * 64).map((_, i) =>
      valueAt(40 * q + (i >> 12), 64 * x + ((i >> 6) & 63), 64 * y + (i & 63)),
    );
    writeFileSync(join(store, `${q}.${x}.${y}`), zstd.compress(raw(values), 1));
  }
  return store;
}

test("every value reaches its place, in whichever order the samples are read", async () => {
  const source = await openRef(await saveStore("whole"));
  for (const [start, end] of [
    [0, 7],
    [7, 85],
    [30, 50],
    [89, 90],
    [0, 90],
  ]) {
    const data = await source.read(start, end);
    expect(data.findIndex((value, i) => value !== valueAt(start, 0, i))).toBe(-1);
  }
  source.close();
});

test("a damaged chunk is reported when it is read, and not when it is only decoded ahead", async () => {
  const store = await saveStore("damaged");
  writeFileSync(join(store, "1.0.1"), Buffer.alloc(10_000, 7));
  const source = await openRef(store);
  expect((await source.read(0, 40)).at(-1)).toBe(valueAt(39, 127, 99));
  await expect(source.read(40, 41)).rejects.toThrow("chunk (1, 0, 1), is truncated or corrupt");
  source.close();
});

test("chunks that were never written read as the fill value, each time", async () => {
  const store = await saveStore("sparse");
  for (const chunk of ["1.0.0", "1.0.1", "1.1.0", "1.1.1"]) rmSync(join(store, chunk));
  const source = await openRef(store);
  const data = await source.read(39, 81);
  expect([data[0], data.subarray(12_800, -12_800).some(Boolean), data.at(-1)]).toEqual([
    valueAt(39, 0, 0),
    false,
    valueAt(80, 127, 99),
  ]);
  source.close();
});

test("the threads neither end a program early nor keep it from ending", async () => {
  const library = JSON.stringify(new URL("../dist/index.js", import.meta.url));
  const script = `const source = await (await import(${library})).openRef(process.argv[1]);
    console.log((await source.read(0, 41)).length);`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script, await saveStore("program")], {
    timeout: 60_000,
  });
  expect(Number(output)).toBe(41 * 128 * 100);
});

test("a limit of one thread starts no other", async () => {
  const library = JSON.stringify(new URL("../dist/index.js", import.meta.url));
  const script = `const { limitThreads, openRef } = await import(${library});
    process.on("worker", () => console.log("a worker"));
    limitThreads(1);
    console.log((await (await openRef(process.argv[1])).read(0, 90)).at(-1));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script, await saveStore("alone")]);
  expect(Number(output)).toBe(valueAt(89, 127, 99));
});

test("only a run of neighbours starts the reading ahead, and nothing is loaded twice in it", async () => {
  const loaded = [];
  const at = readingAhead(async (index) => loaded.push(index) && index, 10, 3);
  for (const index of [0, 4, 5, 6, 7, 8, 9, 2]) expect(await at(index)).toBe(index);
  expect(loaded).toEqual([0, 4, 5, 6, 7, 8, 9, 2]);
  await at(3);
  expect(loaded.slice(8)).toEqual([3, 4, 5, 6]);
});
