// Writes one float32 array, named u, in each format that field-io reads.
import { readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import type { Field } from "@rb/fv-operators";
import { zipSync } from "fflate";
import { saveNpy, saveNpz } from "./numpy-files.js";
import { stack } from "./queries.js";

type Save = (path: string, samples: Field[], count: number) => unknown;

export interface Format {
  name: string;
  file: string;
  /** The array has no name in the file. */
  bare?: boolean;
  peer?: string;
  /** Slow formats get this many times fewer samples. */
  fewer?: number;
  hasTarget?: boolean;
  save: Save;
}

const bytesOf = (data: ArrayBufferView): Buffer => Buffer.from(data.buffer, data.byteOffset, data.byteLength);
const words = (...values: number[]): Buffer => bytesOf(Uint32Array.from(values));
const matHeader = (version: string, flag: string): Buffer =>
  Buffer.from(`${`MATLAB ${version} MAT-file`.padEnd(116).padEnd(125, "\0")}${flag}IM`);

/** The same array with its axes reversed, which is how MATLAB stores it. */
function transposed({ shape: [count, nx, ny], data }: Field): Field {
  const at = (i: number) => ((i % count) * nx + (Math.floor(i / count) % nx)) * ny + Math.floor(i / count / nx);
  return { shape: [ny, nx, count], data: data.map((_, i) => data[at(i)]) };
}

async function saveHdf5(path: string, { shape, data }: Field, { gzip = false, matlab = false } = {}): Promise<void> {
  const { File, ready } = await import("h5wasm/node");
  await ready;
  const file = new File(path, "w");
  const packing = gzip && { chunks: [1, ...shape.slice(1)], compression: "gzip" as const };
  const dataset = file.create_dataset({ name: "u", data, shape: [...shape], ...packing });
  if (matlab) dataset.create_attribute("MATLAB_class", "single", null, "S6");
  file.close();
}

const saveMat73: Save = async (path, samples, count) => {
  await saveHdf5(path, transposed(stack(samples, count)), { gzip: true, matlab: true });
  writeFileSync(path, Buffer.concat([matHeader("7.3", "\x02"), Buffer.alloc(384), readFileSync(path)]));
};

const saveMat5: Save = (path, samples, count) => {
  const element = (type: number, content: Buffer) =>
    Buffer.concat([words(type, content.length), content, Buffer.alloc(-content.length & 7)]);
  const array = stack(samples, count);
  const [flags, shape, name] = [
    element(6, words(7, 0)),
    element(5, words(...array.shape)),
    element(1, Buffer.from("u")),
  ];
  const matrix = deflateSync(
    element(14, Buffer.concat([flags, shape, name, element(7, bytesOf(transposed(array).data))])),
  );
  writeFileSync(path, Buffer.concat([matHeader("5.0", "\x01"), words(15, matrix.length), matrix]));
};

const saveSafetensors: Save = (path, samples, count) => {
  const { shape, data } = stack(samples, count);
  const header = JSON.stringify({ u: { dtype: "F32", shape, data_offsets: [0, data.byteLength] } }).padEnd(120);
  writeFileSync(path, Buffer.concat([words(header.length, 0), Buffer.from(header), bytesOf(data)]));
};

/** The pickle of { "u": tensor }, with the arguments that torch.save gives. */
const saveTorch: Save = (path, samples, count) => {
  const { shape, data } = stack(samples, count);
  const tuple = (...values: number[]) => `(${values.map((value) => `I${value}\n`).join("")}t`;
  const storage = `(Vstorage\nctorch\nFloatStorage\nV0\nVcpu\nI${data.length}\ntQ`;
  const layout = `I0\n${tuple(...shape)}${tuple(shape[1] * shape[2], shape[2], 1)}`;
  const pickle = `\x80\x02}Vu\nctorch._utils\n_rebuild_tensor_v2\n(${storage}${layout}\x89}tRs.`;
  writeFileSync(
    path,
    zipSync({ "u/data.pkl": Buffer.from(pickle, "latin1"), "u/data/0": bytesOf(data) }, { level: 0 }),
  );
};

const saveText: Save = (path, samples, count) => {
  const lines = samples.map(({ data }) => `${Float32Array.from(data).join(",")}\n`);
  writeFileSync(path, Array.from({ length: count }, (_, i) => lines[i % lines.length]).join(""));
};

const npy: Save = (path, u, count) => saveNpy(path, u, { count, dtype: "float32" });
const npz =
  (deflate: boolean): Save =>
  (path, u, count) =>
    saveNpz(path, { u }, { count, dtype: "float32", deflate });
const hdf5 =
  (gzip: boolean): Save =>
  (path, u, count) =>
    saveHdf5(path, stack(u, count), { gzip });

export const FORMATS: Format[] = [
  { name: ".npy", file: "u.npy", bare: true, peer: "np.load", hasTarget: true, save: npy },
  { name: ".npz", file: "u.npz", peer: "np.load", hasTarget: true, save: npz(false) },
  { name: ".npz, deflated", file: "u.npz", peer: "np.load", fewer: 20, hasTarget: true, save: npz(true) },
  { name: "HDF5", file: "u.h5", peer: "h5py", hasTarget: true, save: hdf5(false) },
  { name: "HDF5, gzip", file: "u.h5", peer: "h5py", fewer: 20, hasTarget: true, save: hdf5(true) },
  { name: "MAT v5, deflated", file: "u.mat", peer: "loadmat", fewer: 20, save: saveMat5 },
  { name: "MAT v7.3, deflated", file: "u.mat", peer: "h5py", fewer: 20, save: saveMat73 },
  { name: "PyTorch .pt", file: "u.pt", fewer: 10, save: saveTorch },
  { name: "safetensors", file: "u.safetensors", fewer: 10, save: saveSafetensors },
  { name: "CSV", file: "u.csv", bare: true, peer: "np.loadtxt", fewer: 200, save: saveText },
];
