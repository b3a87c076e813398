import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { unitsHint } from "../src/hints.js";
import { modelFiles } from "../src/model/files.js";
import { loadModel } from "../src/model/session.js";

const folder = mkdtempSync(join(tmpdir(), "models-"));
afterAll(() => rmSync(folder, { recursive: true }));

// Protocol buffers, with the field numbers of onnx.proto.
const varint = (n) => (n < 128 ? [n] : [128 + (n % 128), ...varint(Math.floor(n / 128))]);
function field(number, ...parts) {
  if (typeof parts[0] === "number") return Buffer.from([...varint(8 * number), ...varint(parts[0])]);
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([...varint(8 * number + 2), ...varint(content.length)]), content]);
}
const axis = (length) => (length === null ? field(1) : field(1, field(typeof length === "number" ? 1 : 2, length)));
const tensor = (number, name, axes) =>
  field(number, field(1, name), field(2, field(1, field(1, 1), field(2, ...axes.map(axis)))));
const entry = (number, key, value) => field(number, field(1, key), field(2, value));

/** u = k + w, where w is the float32 values of `weights` along the last axis. */
function model(name, axes, weights, { location = undefined, inputs = [] } = {}) {
  const bytes = Buffer.from(Float32Array.from(weights).buffer);
  if (location) writeFileSync(join(folder, location), bytes);
  const stored = location ? [entry(13, "location", location), field(14, 1)] : [field(9, bytes)];
  const graph = [
    field(1, field(1, "k"), field(1, "w"), field(2, "u"), field(4, "Add")),
    field(5, field(1, weights.length), field(2, 1), field(8, "w"), ...stored),
    ...["k", ...inputs].map((input) => tensor(11, input, axes)),
    tensor(12, "u", axes),
  ];
  const parts = [field(1, 8), field(7, ...graph), field(8, field(2, 17)), entry(14, "location", "Oslo")];
  writeFileSync(join(folder, name), Buffer.concat(parts));
  return join(folder, name);
}

async function predict(path) {
  const loaded = await loadModel(path);
  const k = (value) => ({ shape: [2, 3], data: new Float32Array(6).fill(value) });
  const fields = await loaded.predict([k(10), k(20)]).finally(() => loaded.release());
  return fields.flatMap(({ data }) => [...data]);
}
const EXPECTED = [11, 12, 13, 11, 12, 13, 21, 22, 23, 21, 22, 23];

test.each([[[null, 2, 3]], [[null, 1, null, null]], [["nx", "ny"]], [[null, null]], [[2, 3]]])(
  "an input of %j is fed the grid",
  async (axes) => expect(await predict(model("grid.onnx", axes, [1, 2, 3]))).toEqual(EXPECTED),
);

test("two dynamic axes are flat samples when the first is called a batch", async () => {
  expect(await predict(model("flat.onnx", ["batch", "cells"], [1, 2, 3, 1, 2, 3]))).toEqual(EXPECTED);
});

test.each(["weights.bin", "w".repeat(200)])(
  "external weights are found, and are among the model's files",
  async (location) => {
    const path = model("external.onnx", ["n", 2, 3], [1, 2, 3], { location });
    expect(modelFiles(path)).toEqual([path, join(folder, location)]);
    expect(await predict(path)).toEqual(EXPECTED);
    rmSync(join(folder, location));
    await expect(predict(path)).rejects.toThrow(`${location}, which is missing`);
  },
);

test.each([
  [["n", 2, 3], ["grid"], /wants the inputs k \(float32\), grid \(float32\).*Python package/],
  [["n", 2, 3, 3], [], /wants 3 inputs for each cell.*Python package/],
])("a model that wants more than a field is sent to Python: %j %j", async (axes, inputs, message) => {
  await expect(predict(model("more.onnx", axes, [1, 2, 3], { inputs }))).rejects.toThrow(message);
});

test("so is one whose output looks normalised, and no other", () => {
  const output = (size) => ({ shape: [2], data: Float64Array.of(size, -size) });
  expect(unitsHint("m.onnx", output(1), 80)).toMatch(/m.onnx may still be normalised.*Python package/);
  expect(unitsHint("m.onnx", output(300), 0.5, "It fits when scaled.")).toMatch(/^It fits when scaled.*normalised/);
  expect([unitsHint("m.onnx", output(1), 0.4), unitsHint("m.onnx", output(0.001), 1)]).toEqual([undefined, undefined]);
});
