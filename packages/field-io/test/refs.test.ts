import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS, openRef, openRefs, readNumbers, refFiles } from "../src/index.js";
import { counting, npy, pickle, readAll, scratchFolder, size, torch, zip } from "./make-files.js";

const { folder, save } = scratchFolder();
const array = (...shape) => ({ shape, data: counting(shape) });
const numbers = (shape, ...values) => ({ shape, data: Float64Array.from(values) });
const open = (refs, options?) =>
  openRefs(Object.fromEntries(Object.entries(refs).map(([name, ref]) => [name, { ref }])), options);

describe("axes", () => {
  test.each([
    [[4, 5], undefined, 1, [4, 5]],
    [[3, 4, 5], undefined, 3, [4, 5]],
    [[3, 1, 4, 5], undefined, 3, [4, 5]],
    [[3, 4, 5, 1], undefined, 3, [4, 5]],
    [[4, 5, 1], undefined, 1, [4, 5]],
    [[2, 3, 4, 5], 2, 6, [4, 5]],
    [[2, 3, 4, 5], 3, 2, [3, 4, 5]],
    [[5, 1], 1, 1, [5]],
    [[1, 5], 1, 1, [5]],
    [[3, 5], 1, 3, [5]],
  ])("%j on dimension %s", async (stored, dimension, count, shape) => {
    expect(await openRef(array(...stored), { dimension })).toMatchObject({ count, shape, shared: count === 1 });
  });

  test("a grid one cell thick keeps its last axis when another array shows it", async () => {
    expect(await open({ u: array(3, 50, 1), k: array(50, 1) })).toMatchObject({ count: 3, shape: [50, 1] });
    expect(await open({ u: array(3, 1, 1), k: array(1, 1) })).toMatchObject({ count: 3, shape: [1, 1] });
    expect(await open({ u: array(3, 50, 1) }, { shape: [50, 1] })).toMatchObject({ count: 3 });
  });

  test("a file may hold one number, or one a query", async () => {
    const { shape, sources } = await open({
      a: numbers([], 7),
      b: numbers([1, 1], 8),
      c: array(3, 1, 1),
      u: array(3, 4, 5),
    });
    expect([shape, sources.a.shape, sources.b.shape, sources.c.shape]).toEqual([[4, 5], [], [], []]);
    expect([(await sources.a.sample(2)).data[0], (await sources.c.sample(2)).data[0]]).toEqual([7, 2]);
  });

  test("a side has one axis fewer", async () => {
    const requests = { u: { ref: array(2, 3, 4) }, wall: { ref: { from: array(5, 4, 2), axes: "zx" }, side: 1 } };
    const { count, sources } = await openRefs(requests, { dimension: 3 });
    expect([count, sources.wall.shape]).toEqual([5, [2, 4]]);
    expect([...(await sources.wall.sample(1)).data]).toEqual([8, 10, 12, 14, 9, 11, 13, 15]);
    expect(await openRef(array(3), { shape: [9], side: 0 })).toMatchObject({ count: 3, shape: [] });
    await expect(openRef(array(6), { shape: [4, 5], side: 0 })).rejects.toThrow(
      /list of 6 values, but that side has 5/,
    );
  });

  test("a list is one value a query when its shape says so, and a column that may be either is refused", async () => {
    const wall = async (ref) => (await openRefs({ u: { ref: array(5, 4, 5) }, wall: { ref, side: 0 } })).sources.wall;
    expect(await wall(array(5))).toMatchObject({ count: 1, shape: [5] });
    await expect(wall(array(5, 1))).rejects.toThrow(/one value a cell or one a query.*\[5\].*\[1\]/);
    expect(await wall({ from: array(5, 1), shape: [5] })).toMatchObject({ count: 1, shape: [5] });
    for (const from of [array(5), array(5, 1)]) {
      expect(await (await wall({ from, shape: [1] })).sample(3)).toEqual(numbers([], 3));
    }
    await expect(open({ u: array(3, 4, 5), k: array(3) })).rejects.toThrow('give it "shape": [1, 1]');
    const { sources } = await open({ u: array(3, 4, 5), k: { from: array(3), shape: [1, 1] } });
    expect(await sources.k.sample(2)).toEqual(numbers([], 2));
  });

  test.each([
    [{ k: array(2, 3, 4, 5) }, /3-D.*"grid"/],
    [{ k: array(3, 12, 20), u: array(3, 12, 19) }, /u has samples of 12 x 19, but k has 12 x 20/],
    [{ k: array(4, 5), u: array(3, 5, 4) }, /"axes": "yx"/],
    [{ k: array(4, 5), u: array(3, 20) }, /"shape": \[4, 5\]/],
    [{ k: array(3, 4, 5), u: array(2, 4, 5) }, /k has 3 queries, but u has 2/],
    [{ k: array(4, 5), u: array(0, 4, 5) }, /u has shape \(0, 4, 5\): it is empty/],
    [{ k: array(20) }, /too few axes/],
    [{ k: numbers([2, 2], 1) }, /do not fill/],
    [{ k: { from: array(4, 5, 2), channel: 2 } }, /no channel 2/],
    [{ k: { from: array(3, 21), shape: [4, 5] } }, /last axis of 20/],
    [{ k: { from: array(4, 5), axes: "xz" } }, /"axes" must name/],
    [{ k: { from: array(4, 5), stride: 0 } }, /"stride" must be/],
    [{ k: { from: array(4, 5), scael: 2 } }, /"scael" is none of/],
    [{ k: { from: array(4, 5), scale: array(4, 6) } }, /scale.*4 x 6, but k has 4 x 5/],
    [{ k: { from: array(3, 4, 5), offset: array(2, 4, 5) } }, /3 queries.*has 2/],
  ])("refuses %#", async (refs, message) => {
    await expect(open(refs)).rejects.toMatchObject({ code: "RB_BAD_INPUT", message: expect.stringMatching(message) });
  });

  test("a sample past the limit is refused", async () => {
    const path = save("vast.pt", torch(pickle.tensor([1e5, 1e5], [0, 0]), counting([1])));
    await expect(openRef(path)).rejects.toThrow(`the limit is ${LIMITS.cells}`);
  });
});

test("channel, shape, axes and stride agree with plain indexing, in either memory order", async () => {
  const length = fc.integer({ min: 2, max: 6 });
  const layouts = fc.record({
    count: length,
    grid: fc.array(length, { minLength: 1, maxLength: 3 }),
    order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
    stride: fc.integer({ min: 1, max: 3 }),
    channel: fc.option(fc.nat(2), { nil: undefined }),
    flat: fc.boolean(),
    fortran: fc.boolean(),
  });
  const agrees = fc.asyncProperty(layouts, async ({ count, grid, order, stride, channel, flat, fortran }) => {
    const axes = order.filter((axis) => axis < grid.length);
    const stored = axes.map((axis) => grid[axis]);
    const shape = [count, ...(flat ? [size(grid)] : stored), ...(channel === undefined ? [] : [3])];
    const from = save("view.npy", npy(shape, counting(shape), { fortran }));
    const ref = {
      from,
      channel,
      stride,
      shape: flat ? stored : undefined,
      axes: axes.map((axis) => "xyz"[axis]).join(""),
    };

    const kept = (n) => Array.from({ length: Math.ceil(n / stride) }, (_, i) => i * stride);
    const cells = grid.reduce((all, n) => all.flatMap((cell) => kept(n).map((i) => [...cell, i])), [[]]);
    const expected = [...Array(count).keys()].flatMap((query) =>
      cells.map((cell) => {
        const position = axes.reduce((at, axis) => at * grid[axis] + cell[axis], query);
        return channel === undefined ? position : 3 * position + channel;
      }),
    );
    expect(await readAll(await openRef(ref, { dimension: grid.length }))).toEqual(expected);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 300 });
});

describe("levels, scale and offset", () => {
  const mask = () => save("mask.npy", npy([1, 2], Uint8Array.of(1, 0), { descr: "|b1" }));

  test("a boolean needs levels, which come before scale and offset", async () => {
    await expect(openRef(mask())).rejects.toThrow(/boolean.*"levels"/);
    expect(await readAll(await openRef({ from: mask(), levels: [3, 12], scale: 2, offset: 0.1 }))).toEqual([24.1, 6.1]);
  });

  test("levels name the cell that is neither 0 nor 1", async () => {
    const source = await openRef({ from: numbers([2, 1, 2], 0, NaN, 1, 0.5), levels: [3, 12] });
    expect([...(await source.read(0, 1))]).toEqual([3, NaN]);
    await expect(source.read(0, 2)).rejects.toThrow("query 1, cell (0, 1) holds 0.5");
  });

  test.each([
    ["a field", numbers([1, 2], 10, 100), [0, 100, 20, 300]],
    ["a field a query", numbers([2, 1, 2], 1, 2, 3, 4), [0, 2, 6, 12]],
    ["a number a query", numbers([2], 10, 100), [0, 10, 200, 300]],
    ["a stored number", numbers([1, 1, 1, 1], 10), [0, 10, 20, 30]],
    ["a REF with options", { from: numbers([2, 1], 1, 2), axes: "yx", offset: 1 }, [0, 3, 4, 9]],
  ])("scale may be %s", async (_, scale, expected) => {
    expect(await readAll(await openRef({ from: array(2, 1, 2), scale }))).toEqual(expected);
  });

  test("an offset a query makes queries of a shared field", async () => {
    expect(await readAll(await openRef({ from: array(1, 2), offset: numbers([2, 1, 1], 10, 20) }))).toEqual([
      10, 11, 20, 21,
    ]);
  });

  test("float32 is scaled in double precision", async () => {
    const from = { shape: [1, 1], data: Float32Array.of(0.1) };
    expect(await readAll(await openRef({ from, offset: 300 }))).toEqual([Math.fround(0.1) + 300]);
  });
});

test("names and keys may hold colons", async () => {
  const path = save("run 12:30.npz", zip({ "t:0.npy": npy([3]) }));
  const other = save("a:b.npy", npy([]));
  const ref = { from: "run 12:30.npz:t:0", offset: "a:b.npy" };
  expect(await readNumbers(ref, { base: folder })).toMatchObject({
    values: Float64Array.of(0, 1, 2),
    files: [path, other],
  });
  expect(refFiles(ref, folder)).toEqual([path, other]);
});

test("a read goes into the caller's buffer, and stays within the samples", async () => {
  const source = await openRef(array(3, 1, 2));
  const into = new ArrayBuffer(64);
  const [used, shared] = await Promise.all([source.read(1, 3, { into }), source.read(0, 1, { shared: true })]);
  expect([used.buffer === into, ...used]).toEqual([true, 2, 3, 4, 5]);
  expect(shared.buffer).toBeInstanceOf(SharedArrayBuffer);
  await expect(source.read(2, 4)).rejects.toThrow("samples 0:3");
});
