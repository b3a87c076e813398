// Arrays large enough to take the paths of gigabyte files.
import { readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { File, ready } from "h5wasm/node";
import { afterEach, describe, expect, test, vi } from "vitest";
import { InputFile } from "../src/bytes/input-file.js";
import { listArrays, openRef } from "../src/index.js";
import { columnMajor, counting, mat5, npy, pickle, raw, scratchFolder, torch, zip } from "./make-files.js";

const { folder, save } = scratchFolder();
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function countBytesRead() {
  const spy = vi.spyOn(InputFile.prototype, "read");
  return () => spy.mock.calls.reduce((total, [, target]) => total + target.length, 0);
}

/** How many values differ from those of a counting array of this shape. */
async function countWrong(source, [, nx, ny], stride = 1) {
  let [wrong, seen] = [0, 0];
  for await (const { start, fields } of source.batches({ size: 7 })) {
    for (const [q, { shape, data }] of fields.entries()) {
      for (let i = 0; i < data.length; i++, seen++) {
        const [x, y] = [Math.floor(i / shape[1]) * stride, (i % shape[1]) * stride];
        if (data[i] !== ((start + q) * nx + x) * ny + y) wrong++;
      }
    }
  }
  source.close();
  expect(seen).toBeGreaterThan(0);
  return wrong;
}

describe("a zip member's CRC", () => {
  const shape = [100, 50, 60];
  const good = zip({ "u.npy": npy(shape) });
  const bad = Buffer.from(good);
  bad[bad.length >> 1] ^= 1;

  test.each([false, true])("is checked in the one pass that reads it, deflated: %s", async (deflate) => {
    const content = zip({ "u.npy": npy(shape) }, { deflate });
    const bytesRead = countBytesRead();
    const source = await openRef(save("pass.npz", content));
    expect(source.access).toBe(deflate ? "sequential" : "random");
    expect(await countWrong(source, shape)).toBe(0);
    expect(bytesRead()).toBeLessThan(content.length + 70_000);
  });

  test("fails the last read, and covers what was never read", async () => {
    const whole = await openRef(save("bad.npz", bad));
    await expect(whole.read(0, 100)).rejects.toThrow(/bad.npz is truncated or corrupt.*CRC/);
    const part = await openRef(join(folder, "bad.npz"));
    await part.read(3, 5);
    await expect(part.verify()).rejects.toThrow("CRC");
  });

  test.each([true, false])("is put together from the sums of several readers, intact: %s", async (intact) => {
    const path = save("shared.npz", intact ? good : bad);
    const [main, ...workers] = await Promise.all([0, 1, 2].map(() => openRef(path)));
    const sums = [];
    for (let at = 90; at >= 0; at -= 10) {
      const worker = workers[(at / 10) % 2];
      await worker.read(at, at + 10);
      sums.push(structuredClone(worker.checksums()));
    }
    const bytesRead = countBytesRead();
    if (intact) await main.verify(sums);
    else await expect(main.verify(sums)).rejects.toThrow("CRC");
    expect(bytesRead()).toBe(0);
  });

  test("a deflated member can be read out of order, and again", async () => {
    const source = await openRef(save("back.npz", zip({ "u.npy": npy(shape) }, { deflate: true })));
    const samples = await Promise.all([80, 2, 81, 2].map((index) => source.sample(index)));
    expect(samples.map(({ data }) => data[1])).toEqual([240001, 6001, 243001, 6001]);
    await source.verify();
  });
});

describe("interleaved samples", () => {
  const shape = [300, 41, 53];
  const files = {
    "compressed MAT v5": () => mat5("u", shape, counting(shape), { compress: true }),
    "Fortran-order .npy": () => npy(shape, counting(shape), { fortran: true }),
    "Fortran-order, deflated .npz": () =>
      zip({ "u.npy": npy(shape, counting(shape), { fortran: true }) }, { deflate: true }),
    "column-major .pt": () => torch(pickle.tensor(shape, [1, 300, 300 * 41]), columnMajor(shape, counting(shape))),
  };

  test.each(Object.keys(files))("%s is gone through a constant number of times", async (name) => {
    const content = files[name]();
    const from = save("interleaved", content);
    for (const stride of [1, 5]) {
      const bytesRead = countBytesRead();
      expect(await countWrong(await openRef({ from, stride }), shape, stride)).toBe(0);
      // The compressed ones also have their start inflated, for the header.
      expect(bytesRead()).toBeLessThan(2.1 * content.length);
      vi.restoreAllMocks();
    }
    expect(await countWrong(await openRef(from, { queries: [290, 400] }), shape)).toBe(0);
    expect((await listArrays(from)).arrays[0].range).toEqual({ min: 0, max: 300 * 41 * 53 - 1, nonFinite: 0 });
  });

  test("a wrong Adler-32 in a MAT file is found", async () => {
    const content = files["compressed MAT v5"]();
    content[content.length - 1] ^= 1;
    await expect(
      openRef({ from: save("adler.mat", content), stride: 7 }).then((source) => countWrong(source, shape, 7)),
    ).rejects.toThrow("corrupt");
  });

  test("more than fits in memory goes through a temporary file that leaves no trace", async () => {
    const large = [1100, 128, 127];
    const from = save("large.npy", npy(large, counting(large, Uint32Array), { fortran: true, descr: "<u4" }));
    const before = readdirSync(folder);
    vi.stubEnv("TMPDIR", join(folder, "missing"));
    await expect((await openRef(from)).sample(0)).rejects.toThrow("set TMPDIR");
    vi.stubEnv("TMPDIR", folder);
    expect(await countWrong(await openRef(from), large)).toBe(0);
    expect(readdirSync(folder)).toEqual(before);
  });

  test("a permuted tensor with queries both outside and inside the grid's axes", async () => {
    const source = await openRef(save("time.pt", torch(pickle.tensor([2, 3, 2, 2], [12, 1, 6, 3]), counting([24]))), {
      dimension: 2,
    });
    expect([...(await source.read(2, 5))]).toEqual([2, 5, 8, 11, 12, 15, 18, 21, 13, 16, 19, 22]);
  });
});

describe("HDF5 chunks", () => {
  async function write(name, shape, data, chunks) {
    await ready;
    const file = new File(join(folder, name), "w");
    file.create_dataset({ name: "u", data, shape, chunks });
    file.close();
    return join(folder, name);
  }

  /** Counts the values of every chunk that a read touches. */
  async function countChunkValues(chunks) {
    const spy = vi.spyOn(await ready, "get_dataset_data");
    const touched = ([, , count, start]) =>
      chunks.reduce((total, chunk, axis) => {
        const [from, to] = [Number(start[axis]), Number(start[axis] + count[axis])];
        return total * chunk * (Math.ceil(to / chunk) - Math.floor(from / chunk));
      }, 1);
    return () => spy.mock.calls.reduce((total, call) => total + touched(call), 0);
  }

  test.each([[[1, 30, 40]], [[20, 6, 8]], [[60, 1, 40]], [[1, 1, 8]], [[1, 15, 20]]])(
    "%j are each read once",
    async (chunks) => {
      const shape = [60, 30, 40];
      const path = await write(`${chunks}.h5`, shape, counting(shape), chunks);
      const valuesRead = await countChunkValues(chunks);
      expect(await countWrong(await openRef(path), shape)).toBe(0);
      expect(valuesRead()).toBe(60 * 30 * 40);
    },
  );

  test("so are those of a MAT v7.3 file that span its slowest axis", async () => {
    const [shape, chunks] = [
      [500, 96, 100],
      [100, 16, 5],
    ];
    const body = readFileSync(await write("plain.h5", shape.toReversed(), columnMajor(shape, counting(shape)), chunks));
    const header = raw(new Uint8Array(512));
    header.write(`${"MATLAB 7.3 MAT-file".padEnd(124)}\x00\x02IM`);
    const valuesRead = await countChunkValues(chunks);
    const from = save("v73.mat", Buffer.concat([header, body]));
    expect(await countWrong(await openRef({ from, stride: 5 }), shape, 5)).toBe(0);
    expect(valuesRead()).toBe(500 * 96 * 100);
  });
});

test("a long read, which goes in parts, is whole, and notices a file that has been cut since it was opened", async () => {
  const shape = [35, 301, 203];
  const path = save("long.npy", npy(shape));
  const source = await openRef(path);
  expect((await source.read(0, 35)).findIndex((value, i) => value !== i)).toBe(-1);
  truncateSync(path, 8 * 34 * 301 * 203);
  await expect(source.read(0, 35)).rejects.toThrow("ends too early");
  source.close();
});
