import { existsSync, statSync } from "node:fs";
import { InputFile } from "../bytes/input-file.js";
import { headOf } from "../bytes/whole-input.js";
import { readZipDirectory } from "../bytes/zip.js";
import { excerpt, FileError } from "../file-error.js";
import { findSuperblock } from "../hdf5/object-header.js";
import { isGmsh, isVtkXml } from "../mesh/read-mesh.js";
import { modflowContents, modflowPrecision } from "./modflow.js";
import { NPY_MAGIC, npyContents, npzContents } from "./npy.js";
import type { Contents, Opener, StoredArray, Unreadable } from "./stored-array.js";

const KEYS_SHOWN = 50;

/** Formats that users meet and we do not read, by their first bytes. */
const UNREAD: [starts: string | string[], what: string][] = [
  ["\x80\x02\x8a\x0a", "a .pt file in the format before PyTorch 1.6. Load it, and save it again with torch.save"],
  [["\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"], "a Python pickle. Save its arrays with numpy.savez"],
  ["\x1f\x8b", "compressed with gzip. Unpack it first"],
  [["CDF\x01", "CDF\x02", "CDF\x05"], "classic NetCDF. Save it as NetCDF-4, which is HDF5"],
  [["\xff\xfe", "\xfe\xff"], "UTF-16 text. Save it as UTF-8"],
  ["version https://git-lfs", "a Git LFS pointer, not the data. Run git lfs pull"],
];

/** The format is told by the content, never by the name. All but NumPy's are loaded on demand, for a quick start. */
async function readContents(file: InputFile): Promise<Contents> {
  const head = headOf(file);
  if (head.startsWith(NPY_MAGIC)) return npyContents(file);
  if (head.startsWith("PK\x03\x04") || head.startsWith("PK\x05\x06")) {
    const members = readZipDirectory(file);
    const pickle = [...members.values()].find(({ name }) => /^[^/]*\/data\.pkl$/.test(name));
    return pickle ? (await import("./torch.js")).torchContents(file, members, pickle) : npzContents(file, members);
  }
  const matVersion = head.slice(124, 128);
  const isMat73 = matVersion === "\x00\x02IM" || matVersion === "\x02\x00MI" || head.startsWith("MATLAB 7.3 MAT-file");
  if (isMat73 || findSuperblock(file) !== undefined)
    return (await import("../hdf5/contents.js")).hdf5Contents(file, isMat73);
  if (matVersion === "\x00\x01IM" || matVersion === "\x01\x00MI") return (await import("./mat5.js")).mat5Contents(file);
  if (head.startsWith("\0\0\0\0{", 4)) return (await import("./safetensors.js")).safetensorsContents(file);
  if (isGmsh(head)) return (await import("../mesh/gmsh.js")).gmshContents(file);
  if (isVtkXml(head)) return (await import("../mesh/vtu.js")).vtuContents(file);
  const precision = modflowPrecision(head);
  if (precision) return modflowContents(file, precision);

  const known = UNREAD.find(([starts]) => [starts].flat().some((start) => head.startsWith(start)));
  if (known) throw new FileError(`${file.label} is ${known[1]}.`);
  if (!head.includes("\0")) return (await import("../text/contents.js")).textContents(file);
  throw new FileError(
    `${file.label} has NUL bytes, so it is no text. Nor is it in another format that can be read: ` +
      ".npy, .npz, HDF5, Zarr, MAT v5 to v7.3, PyTorch .pt, safetensors, MODFLOW heads, Gmsh and VTU.",
  );
}

/** An open file of any format. Closing it closes its arrays. */
export class ArrayFile {
  readonly #opened: StoredArray[] = [];

  private constructor(
    private readonly label: string,
    private readonly contents: Contents,
    /** Absent for a folder. */
    private readonly file?: InputFile,
  ) {}

  static async open(path: string, label: string): Promise<ArrayFile> {
    if (existsSync(path) && statSync(path).isDirectory()) {
      return new ArrayFile(label, (await import("../zarr/contents.js")).zarrContents(path, label));
    }
    const file = new InputFile(path, label);
    try {
      return new ArrayFile(label, await readContents(file), file);
    } catch (error) {
      file.close();
      throw error;
    }
  }

  get format(): string {
    return this.contents.format;
  }

  get unlessGrid(): string | undefined {
    return this.contents.unlessGrid;
  }

  get keys(): string[] {
    return [...this.contents.arrays.keys()];
  }

  has(key: string): boolean {
    return this.#opener(key) !== undefined;
  }

  /** Without a key: the file's only array. */
  async find(key?: string): Promise<StoredArray | Unreadable> {
    const open = this.#opener(key ?? (this.contents.arrays.size === 1 ? this.keys[0] : ""));
    if (!open) throw this.#keyError(key);
    const array = await open(key ? `${this.label}:${excerpt(key)}` : this.label);
    if ("bytes" in array) this.#opened.push(array);
    return array;
  }

  /** Frees what the arrays found so far hold. */
  release(): void {
    for (const array of this.#opened.splice(0)) array.bytes.close?.();
  }

  close(): void {
    this.release();
    this.contents.close?.();
    this.file?.close();
  }

  /** The keys, as a clause for a message. */
  listKeys(): string {
    const keys = this.keys.filter((key) => key !== "");
    const more = keys.length > KEYS_SHOWN ? `, and ${keys.length - KEYS_SHOWN} more` : "";
    return keys.slice(0, KEYS_SHOWN).map(excerpt).join(", ") + more;
  }

  #opener(key: string): Opener | undefined {
    return this.contents.lookUp?.(key) ?? this.contents.arrays.get(key);
  }

  #keyError(key: string | undefined): FileError {
    const { label } = this;
    const named = this.keys.find((name) => name !== "");
    if (this.keys.length === 0) return new FileError(`${label} holds no arrays.`);
    if (named === undefined) {
      const orNumber = this.format === "delimited text" ? ", or give a column's number, counted from 0" : "";
      return new FileError(`${label} holds one array, with no name. Leave out ":${key}"${orNumber}.`);
    }
    if (key !== undefined) return new FileError(`${label} has no "${key}". It holds: ${this.listKeys()}.`);
    return new FileError(
      `${label} holds several arrays: ${this.listKeys()}. Name one, as in ${label}:${excerpt(named)}.`,
    );
  }
}
