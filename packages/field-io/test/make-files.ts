// Writers that share no code with the readers.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { crc32, deflateRawSync, deflateSync } from "node:zlib";
import { afterAll } from "vitest";

export const DATA = fileURLToPath(new URL("data", import.meta.url));

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "field-io-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const save = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  return { folder, save };
}

export const size = (shape) => shape.reduce((a, b) => a * b, 1);
export const raw = (data) => Buffer.from(data.buffer, data.byteOffset, data.byteLength);
export const counting = (shape, Type = Float64Array) => new Type(size(shape)).map((_, i) => i);
const u16 = (...values) => raw(Uint16Array.from(values));
const u32 = (...values) => raw(Uint32Array.from(values));
const u64 = (...values) => raw(BigUint64Array.from(values.map(BigInt)));

/** The same array in column-major order. */
export function columnMajor(shape, data) {
  const out = data.slice();
  for (let i = 0; i < data.length; i++) {
    let [rest, at] = [i, 0];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      at = at * shape[axis] + (rest % shape[axis]);
      rest = Math.floor(rest / shape[axis]);
    }
    out[at] = data[i];
  }
  return out;
}

export function npy(shape, data = counting(shape), { fortran = false, descr = `<f${data.BYTES_PER_ELEMENT}` } = {}) {
  const lengths = shape.map((length) => `${length},`).join(" ");
  const header = `{'descr': '${descr}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${lengths}), }\n`;
  const content = raw(fortran ? columnMajor(shape, data) : data);
  return Buffer.concat([Buffer.from("\x93NUMPY\x01\0", "latin1"), u16(header.length), Buffer.from(header), content]);
}

export function zip(members, { deflate = false, zip64 = false, claim = undefined } = {}) {
  const [parts, directory] = [[], []];
  let at = 0;
  for (const [text, content] of Object.entries(members)) {
    const [name, packed] = [Buffer.from(text), deflate ? deflateRawSync(content, { level: 1 }) : content];
    const [length, full] = [claim ?? content.length, 0xffffffff];
    const sizes = zip64 ? u32(full, full) : u32(packed.length, length);
    const common = [u16(20, 0, deflate ? 8 : 0, 0, 0), u32(crc32(content)), sizes, u16(name.length)];
    const extra = zip64 ? Buffer.concat([u16(1, 24), u64(length, packed.length, at)]) : Buffer.alloc(0);
    directory.push(
      u32(0x02014b50),
      u16(20),
      ...common,
      u16(extra.length, 0, 0, 0),
      u32(0, zip64 ? full : at),
      name,
      extra,
    );
    parts.push(u32(0x04034b50), ...common, u16(0), name, packed);
    at += 30 + name.length + packed.length;
  }
  const [listing, count] = [Buffer.concat(directory), Object.keys(members).length];
  const end64 = [u32(0x06064b50), u64(44), u32(0, 0, 0), u64(count, count, listing.length, at)];
  const locator = [u32(0x07064b50, 0), u64(at + listing.length), u32(1)];
  const end = [u32(0x06054b50), u16(0, 0, count, count), u32(listing.length, zip64 ? 0xffffffff : at), u16(0)];
  return Buffer.concat([...parts, listing, ...(zip64 ? [...end64, ...locator] : []), ...end]);
}

export function mat5(name, shape, data, { compress = false } = {}) {
  const element = (type, content) =>
    Buffer.concat([u32(type, content.length), content, Buffer.alloc(-content.length & 7)]);
  const parts = [element(6, u32(6, 0)), element(5, u32(...shape)), element(1, Buffer.from(name))];
  const matrix = element(14, Buffer.concat([...parts, element(9, raw(columnMajor(shape, data)))]));
  const packed = deflateSync(matrix, { level: 1 });
  const header = Buffer.from(`${"MATLAB 5.0 MAT-file".padEnd(124)}\x00\x01IM`);
  return Buffer.concat(compress ? [header, u32(15, packed.length), packed] : [header, matrix]);
}

export function safetensors(arrays) {
  const header = { __metadata__: { format: "pt" } };
  let at = 0;
  for (const [key, { dtype, shape, data }] of Object.entries(arrays)) {
    header[key] = { dtype, shape, data_offsets: [at, at + data.byteLength] };
    at += data.byteLength;
  }
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([u64(text.length), text, ...Object.values(arrays).map(({ data }) => raw(data))]);
}

/** Pickle opcodes, as Latin-1 text. */
export const pickle = {
  string: (text) => `X${u32(text.length).toString("latin1")}${text}`,
  int: (value) => `J${u32(value).toString("latin1")}`,
  tuple: (...items) => `(${items.join("")}t`,
  name: (module, member) => `c${module}\n${member}\n`,
  call: (module, member, ...args) => `${pickle.name(module, member)}${pickle.tuple(...args)}R`,
  dict: (items) => `}(${Object.entries(items).reduce((text, [key, item]) => text + pickle.string(key) + item, "")}u`,
  tensor(shape, strides, { offset = 0, storage = "DoubleStorage", dtype = undefined } = {}) {
    const { string, int, tuple, name, call } = pickle;
    const id = `${tuple(string("storage"), name("torch", storage), string("0"), string("cpu"), int(0))}Q`;
    const args = [
      id,
      int(offset),
      tuple(...shape.map(int)),
      tuple(...strides.map(int)),
      "\x89",
      call("collections", "OrderedDict"),
    ];
    return dtype
      ? call("torch._utils", "_rebuild_tensor_v3", ...args, name("torch", dtype))
      : call("torch._utils", "_rebuild_tensor_v2", ...args);
  },
};

export const torch = (root, storage) =>
  zip({ "archive/data.pkl": Buffer.from(`\x80\x02${root}.`, "latin1"), "archive/data/0": raw(storage) });

/** Reads samples one by one. */
export async function readAll(source) {
  const values = [];
  for await (const { fields } of source.batches({ size: 2 })) values.push(...fields.flatMap(({ data }) => [...data]));
  source.close();
  return values;
}
