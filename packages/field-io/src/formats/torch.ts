// PyTorch's .pt: a zip of one pickle and the tensors' storages. The pickle is only taken apart. Each name that it
// calls is either one of the few below, which describe arrays, or a stand-in that does nothing.
import pickleparser from "pickleparser";
import { memoryBytes, readBuffer } from "../bytes/bytes.js";
import type { InputFile } from "../bytes/input-file.js";
import { openZipMember, type ZipMember } from "../bytes/zip.js";
import { findDtype } from "../dtypes.js";
import { product } from "../field.js";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { LIMITS } from "../limits.js";
import { numpyTypeName } from "./npy.js";
import {
  type Contents,
  denseAxes,
  isCount,
  isShape,
  type StoredArray,
  shapeOf,
  spanOf,
  storedArray,
  type Unreadable,
} from "./stored-array.js";

const STORAGE_TYPES = new Map(
  Object.entries({
    Bool: "bool",
    Byte: "uint8",
    Char: "int8",
    Short: "int16",
    Int: "int32",
    Long: "int64",
    Half: "float16",
    BFloat16: "bfloat16",
    Float: "float32",
    Double: "float64",
    ComplexFloat: "complex64",
    ComplexDouble: "complex128",
  }).map(([name, type]) => [`torch.${name}Storage`, type]),
);
const MAX_DEPTH = 32;
/** Past this, a small storage could claim to be an array that takes hours to go through. */
const MAX_OVERLAP = 1000;

/** What the pickle asked to be built, with the arguments and state that it gave. */
class Call {
  state: unknown;
  constructor(
    readonly name: string,
    readonly args: unknown[],
  ) {}
  __setstate__(state: unknown): void {
    this.state = state;
  }
  /** The parser fills subclasses of dict and list through these. */
  set(): void {}
  push(): void {}
}

const namesOfStandIns = new WeakMap<object, string>();
const nameOf = (value: unknown): string => namesOfStandIns.get(value as object) ?? "";

function resolve(module: string, member: string): (...args: unknown[]) => unknown {
  const name = typeof module === "string" && typeof member === "string" ? `${module}.${member}` : "";
  // No arrow function, because the parser may call it with `new`.
  function standIn(...args: unknown[]): unknown {
    if (name === "collections.OrderedDict" || name === "collections.defaultdict") return new Map();
    if (name === "torch._utils._rebuild_parameter" || name === "torch._utils._rebuild_parameter_with_state")
      return args[0];
    // How protocol 2 writes bytes.
    if (name === "_codecs.encode" && typeof args[0] === "string") return Buffer.from(args[0], "latin1");
    return new Call(name, args);
  }
  namesOfStandIns.set(standIn, name);
  return standIn;
}

function unpickle(label: string, pickle: Uint8Array): unknown {
  try {
    return new pickleparser.Parser({
      nameResolver: { resolve },
      persistentResolver: { resolve: (id) => id },
      unpicklingTypeOfDictionary: "Map",
    }).parse(pickle);
  } catch (error) {
    throw corrupt(label, `its pickle cannot be understood (${excerpt((error as Error).message)})`);
  }
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Every object in nested dicts, lists and tuples, by its path. */
function callsByKey(label: string, root: unknown): Map<string, Call> {
  const calls = new Map<string, Call>();
  const visited = new Set<unknown>();
  const visit = (value: unknown, path: string[]): void => {
    if (value instanceof Call) calls.set(path.join("/"), value);
    if (calls.size > LIMITS.arrays)
      throw new FileError(`${label} holds more than the limit of ${LIMITS.arrays} arrays.`);
    if (!(value instanceof Map || Array.isArray(value)) || visited.has(value) || path.length > MAX_DEPTH) return;
    visited.add(value);
    for (const [key, item] of value.entries()) {
      if (typeof key === "string" || typeof key === "number") visit(item, [...path, String(key)]);
    }
  };
  visit(root, []);
  return calls;
}

/** A NumPy array inside the pickle: its state is (version, shape, dtype, is_fortran, bytes). */
function numpyArray(label: string, call: Call): StoredArray | Unreadable {
  const [, shape, dtype, fortran, content] = listOf(call.state);
  if (!isShape(shape) || !(dtype instanceof Call) || typeof dtype.args[0] !== "string") {
    throw corrupt(label, "a NumPy array in it lacks a shape or a type");
  }
  const bytes = memoryBytes(content instanceof Uint8Array ? content : new Uint8Array(0));
  return storedArray(label, bytes, {
    typeName: numpyTypeName(dtype.args[0]),
    bigEndian: listOf(dtype.state)[1] === ">",
    axes: denseAxes(shape, fortran ? "F" : "C"),
    size: bytes.length,
  });
}

export async function torchContents(
  file: InputFile,
  members: Map<string, ZipMember>,
  pickle: ZipMember,
): Promise<Contents> {
  const folder = pickle.name.slice(0, -"data.pkl".length);
  const readMember = async (member: ZipMember): Promise<Buffer> => {
    if (member.size > LIMITS.headerBytes) {
      throw new FileError(
        `${file.label} holds a pickle of over ${LIMITS.headerBytes} bytes. Save its arrays as tensors.`,
      );
    }
    const bytes = await openZipMember(file, member, file.label);
    try {
      return await readBuffer(file.label, bytes, 0, bytes.length);
    } finally {
      bytes.close?.();
    }
  };
  const byteOrder = members.get(`${folder}byteorder`);
  const bigEndian = byteOrder !== undefined && (await readMember(byteOrder)).toString() === "big";

  /** The arguments are (storage, offset, shape, strides, requires_grad, hooks), then in v3 the dtype, then metadata. */
  async function tensor(label: string, { name, args }: Call): Promise<StoredArray | Unreadable> {
    const [storage, offset, shape, steps] = args;
    const [, storageType, storageKey] = listOf(storage);
    const member = typeof storageKey === "string" ? members.get(`${folder}data/${storageKey}`) : undefined;
    if (!member || !isCount(offset) || !isShape(shape) || !isShape(steps) || shape.length !== steps.length) {
      throw corrupt(label, "a tensor lacks its storage, shape or strides");
    }
    const v3 = name.endsWith("v3");
    const typeName = v3 ? nameOf(args[6]).replace("torch.", "") : (STORAGE_TYPES.get(nameOf(storageType)) ?? "unknown");
    const metadata = args[v3 ? 7 : 6];
    if (metadata instanceof Map && metadata.get("neg")) {
      return { typeName, shape, unreadable: "is a lazily negated view. Save tensor.resolve_neg() instead." };
    }
    const axes = shape.map((length, i) => ({ length, step: steps[i] }));
    if (product(shapeOf(axes.filter(({ step }) => step > 0))) > MAX_OVERLAP * spanOf(axes)) {
      return { typeName, shape, unreadable: "is a view whose values overlap. Save tensor.contiguous() instead." };
    }
    const start = offset * (findDtype(typeName)?.size ?? 0);
    return storedArray(label, await openZipMember(file, member, label), { typeName, bigEndian, axes, start });
  }

  const arrays: Contents["arrays"] = new Map();
  const calls = callsByKey(file.label, unpickle(file.label, await readMember(pickle)));
  for (const [key, call] of calls) {
    if (/^torch\._utils\._rebuild_tensor(_v2|_v3)?$/.test(call.name)) arrays.set(key, (label) => tensor(label, call));
    else if (/^numpy\._?core\.multiarray\._reconstruct$/.test(call.name)) {
      arrays.set(key, async (label) => numpyArray(label, call));
    }
  }
  const [object] = calls.values();
  if (arrays.size === 0 && object) {
    throw new FileError(
      `${file.label} holds a pickled ${excerpt(object.name)}, which only running its code could load. ` +
        'Save plain tensors, as in torch.save({"u": model(k).detach()}, path).',
    );
  }
  return { format: "PyTorch .pt", arrays };
}
