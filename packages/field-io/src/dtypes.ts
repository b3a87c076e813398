/** A typed array of plain numbers. */
export type Numbers =
  Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

export interface Dtype {
  name: string;
  size: number;
  /** float32 holds every value exactly. */
  narrow: boolean;
  /** The bytes are those of a Float32Array or Float64Array already. */
  native: boolean;
  /** The bytes must be aligned. They may be changed, and the result may share them. */
  decode(bytes: Uint8Array): Numbers;
}

type Decode = Dtype["decode"];

function viewAs<T>(Type: {
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}): (bytes: Uint8Array) => T {
  return (bytes) => new Type(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
}

const asUint16 = viewAs(Uint16Array);
const asUint32 = viewAs(Uint32Array);
const asInt32 = viewAs(Int32Array);
const asFloat64 = viewAs(Float64Array);

/** Rounds to the nearest double above 2^53. */
function integers64(highWords: typeof asInt32 | typeof asUint32): Decode {
  return (bytes) => {
    const [low, high, values] = [asUint32(bytes), highWords(bytes), asFloat64(bytes)];
    for (let i = 0; i < values.length; i++) values[i] = high[2 * i + 1] * 2 ** 32 + low[2 * i];
    return values;
  };
}

/** A float of 8 or 16 bits, through a table of all its values. Without infinities, only the last code is NaN. */
function smallFloats(exponentBits: number, fractionBits: number, infinities = true): Decode {
  const half = 2 ** (exponentBits + fractionBits);
  const bias = 2 ** (exponentBits - 1) - 1;
  const magnitude = (code: number): number => {
    const exponent = code >> fractionBits;
    const fraction = (code % 2 ** fractionBits) / 2 ** fractionBits;
    if (infinities && exponent === 2 * bias + 1) return fraction === 0 ? Infinity : NaN;
    if (code === half - 1) return NaN;
    return exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
  };
  let table: Float32Array | undefined;
  return (bytes) => {
    table ??= new Float32Array(2 * half).map((_, code) => (code < half ? magnitude(code) : -magnitude(code - half)));
    const codes = half > 128 ? asUint16(bytes) : bytes;
    const values = new Float32Array(codes.length);
    for (let i = 0; i < codes.length; i++) values[i] = table[codes[i]];
    return values;
  };
}

/** The 80-bit x87 format, padded to 16 bytes, rounded to double. */
function extendedFloats(bytes: Uint8Array): Float64Array {
  const words = asUint32(bytes);
  return new Float64Array(bytes.length / 16).map((_, i) => {
    const significand = (words[4 * i + 1] * 2 ** 32 + words[4 * i]) / 2 ** 63;
    const exponent = words[4 * i + 2] & 0x7fff;
    const sign = words[4 * i + 2] & 0x8000 ? -1 : 1;
    if (exponent === 0) return sign * 0;
    if (exponent === 0x7fff) return significand === 1 ? sign * Infinity : NaN;
    return significand < 1 ? NaN : sign * significand * 2 ** (exponent - 16383);
  });
}

function booleans(bytes: Uint8Array): Uint8Array {
  for (let i = 0; i < bytes.length; i++) if (bytes[i] > 1) bytes[i] = 1;
  return bytes;
}

const DTYPES = new Map<string, [size: number, decode: Decode]>([
  ["bool", [1, booleans]],
  ["int8", [1, viewAs(Int8Array)]],
  ["uint8", [1, (bytes) => bytes]],
  ["int16", [2, viewAs(Int16Array)]],
  ["uint16", [2, asUint16]],
  ["int32", [4, asInt32]],
  ["uint32", [4, asUint32]],
  ["int64", [8, integers64(asInt32)]],
  ["uint64", [8, integers64(asUint32)]],
  ["float8_e4m3fn", [1, smallFloats(4, 3, false)]],
  ["float8_e5m2", [1, smallFloats(5, 2)]],
  ["float16", [2, smallFloats(5, 10)]],
  ["bfloat16", [2, smallFloats(8, 7)]],
  ["float32", [4, viewAs(Float32Array)]],
  ["float64", [8, asFloat64]],
]);
// Files do not say which long double they hold. Like NumPy, we take it to be this machine's.
if (process.arch === "x64") DTYPES.set("float128", [16, extendedFloats]);

function swapped(bytes: Uint8Array, size: number): Uint8Array {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (size === 2) buffer.swap16();
  else if (size === 4) buffer.swap32();
  else if (size === 8) buffer.swap64();
  else for (let at = 0; at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
  return bytes;
}

/** The real type of this NumPy or PyTorch name, if there is one. */
export function findDtype(name: string, bigEndian = false): Dtype | undefined {
  const found = DTYPES.get(name);
  if (!found) return undefined;
  const [size, decode] = found;
  const swap = bigEndian && size > 1;
  return {
    name,
    size,
    narrow: size < 4 || name === "float32",
    native: !swap && (name === "float32" || name === "float64"),
    decode: swap ? (bytes) => decode(swapped(bytes, size)) : decode,
  };
}
