// Codecs in place of zarrita's own. Its Zstandard and Blosc copy their input byte by byte, which takes twice as long
// as decoding it. Its gzip and zlib start a stream for each chunk, and its crc32c drops the checksum unseen.
import { unzipSync } from "node:zlib";
import { bytesOf, product } from "../field.js";
import { LIMITS } from "../limits.js";
import { bloscFormat, decodeBlosc } from "./blosc.js";
import { chunksAhead, decompressOnThread, zstd } from "./zstd.js";

type Zarrita = typeof import("zarrita");

interface Codec {
  decode(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
  computeEncodedSize?(length: number): number;
}

/** `most` is the longest that a decoded chunk of this shape can be. */
type MakeCodec = (chunk: { most: number; shape: number[] }, original: () => Promise<Codec>) => Codec;

const CASTAGNOLI = new Int32Array(256).map((_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  return crc;
});

const unzip: MakeCodec = ({ most }) => ({
  decode: (bytes) => bytesOf(unzipSync(bytes, { maxOutputLength: most, chunkSize: most })),
});

const CODECS: Record<string, MakeCodec> = {
  gzip: unzip,
  zlib: unzip,
  zstd({ most, shape }) {
    if (chunksAhead(shape) > 0) return { decode: (bytes) => decompressOnThread(bytes, most) };
    const decompress = zstd();
    return { decode: async (bytes) => (await decompress)(bytes, most) };
  },
  blosc({ most }, original) {
    // Each chunk is used up before the next is decoded, and fresh memory is slow.
    let room: Uint8Array | undefined;
    return {
      async decode(bytes) {
        const format = bloscFormat(bytes, most);
        if (!format) return (await original()).decode(bytes);
        // A thread of the next codec may have taken it.
        if (!room?.length) room = new Uint8Array(most);
        return decodeBlosc(bytes, room, format === "zstd" ? await zstd() : undefined);
      },
    };
  },
  crc32c: () => ({
    decode(bytes) {
      const content = bytes.subarray(0, -4);
      let crc = -1;
      for (let i = 0; i < content.length; i++) crc = CASTAGNOLI[(crc ^ content[i]) & 0xff] ^ (crc >>> 8);
      if (~crc !== Buffer.from(bytes.subarray(-4)).readInt32LE())
        throw new Error("its CRC-32C checksum does not match");
      return content;
    },
    computeEncodedSize: (length) => length + 4,
  }),
};

/** Names of our own, so that a program which uses zarrita itself keeps the codecs that it knows. */
export const codecName = (name: string): string => {
  const bare = name.replace(/^numcodecs\./, "");
  return Object.hasOwn(CODECS, bare) && (bare === name || bare !== "crc32c") ? `rb.${bare}` : name;
};

export function registerCodecs({ registry }: Zarrita): void {
  for (const [name, make] of Object.entries(CODECS)) {
    const fromConfig = (configuration: unknown, meta: { shape: number[] }): unknown => {
      const original = async (): Promise<unknown> =>
        (await registry.get(name)?.())?.fromConfig(configuration, meta as never);
      // No value is wider than 8 bytes, and an inner codec adds little.
      const most = Math.min(8 * product(meta.shape), LIMITS.chunkBytes) + 1024;
      return {
        kind: "bytes_to_bytes",
        ...make({ most, shape: meta.shape }, original as () => Promise<Codec>),
      };
    };
    // Version 2 gives its compressor the prefix.
    for (const prefix of ["", "numcodecs."])
      registry.set(`${prefix}rb.${name}`, (async () => ({ fromConfig })) as never);
  }
}
