// A damaged file gives right values or a FileError: never another exception, and never a long wait.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FileError, listArrays, readArray } from "../src/index.js";
import { counting, DATA, mat5, npy, pickle, safetensors, scratchFolder, torch, zip } from "./make-files.js";

const { save } = scratchFolder();
const RUNS = Number(process.env.MUTATION_RUNS ?? 300);
const shape = [2, 3, 4];
const data = counting(shape).map((i) => i + 0.5);
const VALUES = data.byteLength;

function mutations(content, reach = content.length) {
  const at = fc.nat(reach - 1);
  const changed = (edit) => {
    const copy = Buffer.from(content);
    edit(copy);
    return copy;
  };
  return fc.oneof(
    fc.tuple(at, fc.nat(7)).map(([i, bit]) => changed((copy) => copy.writeUInt8(copy[i] ^ (1 << bit), i))),
    fc
      .tuple(at, fc.constantFrom(0, 0x39, 0x7f, 0xff), fc.nat(7))
      .map(([i, byte, more]) => changed((copy) => copy.fill(byte, i, Math.min(reach, i + 1 + more)))),
    fc.nat(content.length - 1).map((length) => content.subarray(0, length)),
  );
}

/** The result, or undefined for a clean refusal. */
const orRefusal = (promise) =>
  promise.catch((error) => {
    if (!(error instanceof FileError)) throw error;
  });

async function holds(files, key, check) {
  const property = fc.asyncProperty(fc.noBias(files), async (content) => {
    const path = save("mutant", content);
    await orRefusal(listArrays(path));
    const field = await orRefusal(readArray(`${path}:${key}`));
    if (field) check(field);
  });
  await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true });
}

const members = { "u.npy": npy(shape, data), "k.npy": npy([2]) };
const tensor = pickle.dict({ u: pickle.tensor(shape, [12, 4, 1]) });

test.each([
  [".npz", zip(members)],
  ["deflated .npz", zip(members, { deflate: true })],
  ["zip64", zip(members, { zip64: true })],
  [".pt", torch(tensor, data)],
  ["compressed MAT v5", mat5("u", shape, data, { compress: true })],
])("%s has checksums, so any damage is harmless or refused", async (_, content) => {
  await holds(mutations(content), "u", (field) => expect(field).toEqual({ shape, data }));
});

// Nothing can tell a changed value in these, or a header changed into another valid one, such as <f8 into >f8.
test.each([
  [".npy", "", npy(shape, data)],
  ["MAT v5", "u", mat5("u", shape, data)],
  ["safetensors", "u", safetensors({ u: { dtype: "F64", shape, data } })],
])("%s keeps its shape or is refused when its header is damaged", async (_, key, content) => {
  await holds(mutations(content, content.length - VALUES), key, (field) => {
    // Cut within its first line of text, a file may be just that: a line of text.
    if (field.data.length > 1) expect(field.shape).toEqual(shape);
  });
});

test("a damaged pickle under a right checksum stays inside its storage", async () => {
  const files = mutations(Buffer.from(tensor, "latin1")).map((root) => torch(root.toString("latin1"), data));
  await holds(
    files.filter((file) => file.length > 0),
    "u",
    (field) => expect(field.data.every((value) => value % 1 === 0.5)).toBe(true),
  );
});

test("damaged structs and text give values or a clean error", async () => {
  const text = Buffer.from('Run 3;;\n"a";"b";"u"\n1,5;2;3e-2\n4;5,25;6\n');
  const files = fc.oneof(mutations(readFileSync(join(DATA, "struct.mat"))), mutations(text));
  await holds(files, "", (field) => expect(field.data).toHaveLength(field.shape.reduce((a, b) => a * b, 1)));
});
