// Where a contiguous dataset lies, after the HDF5 File Format Specification (object headers; the data layout message).
// h5wasm does not tell, and reading through it costs two more copies of every byte.
import type { InputFile } from "../bytes/input-file.js";

const SIGNATURE = "\x89HDF\r\n\x1a\n";
const LAYOUT_MESSAGE = 8;
const CONTIGUOUS = 1;
/** A dataset's layout is among its first messages. */
const SEARCHED_BYTES = 4096;

/** At byte 0, or after a user block of 512 bytes times a power of two. Addresses count from there. */
export function findSuperblock(file: InputFile): number | undefined {
  for (let at = 0; at + 8 <= file.length; at = Math.max(512, 2 * at)) {
    if (file.buffer(at, 8).toString("latin1") === SIGNATURE) return at;
  }
  return undefined;
}

/** The messages in the first block of an object header, of version 1 or 2. */
function* messagesOf(header: Buffer): Generator<{ type: number; content: Buffer }> {
  if (header.length < 64) return;
  const isVersion2 = header.toString("latin1", 0, 5) === "OHDR\x02";
  if (!isVersion2 && header[0] !== 1) return;
  const flags = header[5];
  const sizeAt = isVersion2 ? 6 + (flags & 0x20 ? 16 : 0) + (flags & 0x10 ? 4 : 0) : 8;
  const sizeWidth = isVersion2 ? 1 << (flags & 3) : 4;
  const start = isVersion2 ? sizeAt + sizeWidth : 16;
  const end = Math.min(header.length, start + header.readUIntLE(sizeAt, Math.min(sizeWidth, 6)));
  const [typeWidth, prefix] = isVersion2 ? [1, flags & 4 ? 6 : 4] : [2, 8];
  for (let at = start; at + prefix <= end; ) {
    const next = at + prefix + header.readUInt16LE(at + typeWidth);
    yield { type: header.readUIntLE(at, typeWidth), content: header.subarray(at + prefix, next) };
    at = next;
  }
}

/** The byte at which a dataset's `length` bytes start, if they lie in one run in this file. */
export function contiguousStart(file: InputFile, headerAddress: number, length: number): number | undefined {
  const base = findSuperblock(file) ?? 0;
  const at = base + headerAddress;
  for (const { type, content } of messagesOf(file.buffer(at, Math.min(SEARCHED_BYTES, file.length - at)))) {
    if (type !== LAYOUT_MESSAGE || content.length < 18 || content[0] < 3 || content[1] !== CONTIGUOUS) continue;
    const [address, size] = [2, 10].map((offset) => Number(content.readBigUInt64LE(offset)));
    if (size === length && base + address + size <= file.length) return base + address;
  }
  return undefined;
}
