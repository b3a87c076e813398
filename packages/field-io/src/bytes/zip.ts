// The zip container of .npz and .pt files, after PKWARE's APPNOTE.TXT.
import { crc32, inflateRawSync } from "node:zlib";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { LIMITS, MIB } from "../limits.js";
import { type Bytes, memoryBytes, readBuffer } from "./bytes.js";
import { CrcBytes, crcMismatch } from "./crc.js";
import { InflatedBytes } from "./inflated.js";
import type { InputFile } from "./input-file.js";

export interface ZipMember {
  name: string;
  encrypted: boolean;
  method: number;
  crc: number;
  size: number;
  packedSize: number;
  headerPosition: number;
}

const SIGNATURE = { local: 0x04034b50, central: 0x02014b50, end64: 0x06064b50, locator64: 0x07064b50 };
const END = "PK\x05\x06";
const STORED = 0;
const DEFLATED = 8;
/** A member up to this size is read, and checked, at once. */
const SMALL = MIB;

const uint64 = (buffer: Buffer, at: number): number => Number(buffer.readBigUInt64LE(at));

function findDirectory(file: InputFile): { count: number; size: number; position: number } {
  const tailLength = Math.min(file.length, 20 + 22 + 0xffff);
  const tail = file.buffer(file.length - tailLength, tailLength);
  const at = tailLength < 22 ? -1 : tail.lastIndexOf(END, tailLength - 22, "latin1");
  if (at < 0) throw corrupt(file.label, "the zip directory at its end is missing");
  if (at < 20 || tail.readUInt32LE(at - 20) !== SIGNATURE.locator64) {
    return {
      count: tail.readUInt16LE(at + 10),
      size: tail.readUInt32LE(at + 12),
      position: tail.readUInt32LE(at + 16),
    };
  }
  const end = file.buffer(uint64(tail, at - 12), 56);
  if (end.readUInt32LE(0) !== SIGNATURE.end64) throw corrupt(file.label, "its zip64 directory is missing");
  return { count: uint64(end, 32), size: uint64(end, 40), position: uint64(end, 48) };
}

/** Numbers too large for 32 bits stand, in a fixed order, in extra field 1. */
function widen(member: ZipMember, extra: Buffer): void {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== 1) at += 4 + extra.readUInt16LE(at + 2);
  at += 4;
  for (const name of ["size", "packedSize", "headerPosition"] as const) {
    if (member[name] !== 0xffffffff || at + 8 > extra.length) continue;
    member[name] = uint64(extra, at);
    at += 8;
  }
}

export function readZipDirectory(file: InputFile): Map<string, ZipMember> {
  const { count, size, position } = findDirectory(file);
  if (size > LIMITS.headerBytes || count > LIMITS.arrays) {
    throw new FileError(`${file.label} claims ${count} members in ${size} bytes; the limit is ${LIMITS.arrays}.`);
  }
  const directory = file.buffer(position, size);
  const members = new Map<string, ZipMember>();
  for (let at = 0; at < size; ) {
    if (at + 46 > size || directory.readUInt32LE(at) !== SIGNATURE.central) {
      throw corrupt(file.label, "its zip directory is damaged");
    }
    const extraStart = at + 46 + directory.readUInt16LE(at + 28);
    const extraEnd = extraStart + directory.readUInt16LE(at + 30);
    const member: ZipMember = {
      name: directory.toString("utf8", at + 46, extraStart),
      encrypted: (directory[at + 8] & 1) === 1,
      method: directory.readUInt16LE(at + 10),
      crc: directory.readUInt32LE(at + 16),
      packedSize: directory.readUInt32LE(at + 20),
      size: directory.readUInt32LE(at + 24),
      headerPosition: directory.readUInt32LE(at + 42),
    };
    widen(member, directory.subarray(extraStart, extraEnd));
    members.set(member.name, member);
    at = extraEnd + directory.readUInt16LE(at + 32);
  }
  return members;
}

function packedBytes(file: InputFile, member: ZipMember, label: string): Bytes {
  const header = file.buffer(member.headerPosition, 30);
  const nameStart = member.headerPosition + 30;
  const nameLength = header.readUInt16LE(26);
  if (header.readUInt32LE(0) !== SIGNATURE.local || file.buffer(nameStart, nameLength).toString() !== member.name) {
    throw corrupt(label, `the header of ${excerpt(member.name)} is damaged`);
  }
  return file.range(nameStart + nameLength + header.readUInt16LE(28), member.packedSize);
}

function inflateSmall(packed: Buffer, label: string): Buffer {
  try {
    return inflateRawSync(packed, { maxOutputLength: SMALL });
  } catch (error) {
    throw corrupt(label, (error as Error).message);
  }
}

export async function openZipMember(file: InputFile, member: ZipMember, label: string): Promise<Bytes> {
  const { method, size, packedSize, crc } = member;
  if (member.encrypted || (method !== STORED && method !== DEFLATED)) {
    const how = member.encrypted ? "encrypted" : `compressed by zip method ${method}, not by deflate`;
    throw new FileError(`${label} is ${how}. Save it again with numpy.savez or numpy.savez_compressed.`);
  }
  if (method === STORED && size !== packedSize) throw corrupt(label, "its two sizes differ");
  const packed = packedBytes(file, member, label);
  if (Math.max(size, packedSize) > SMALL) {
    const bytes = method === STORED ? packed : new InflatedBytes(label, packed, size, "raw");
    return new CrcBytes(label, `${member.headerPosition}:${file.path}`, bytes, crc);
  }
  const stored = await readBuffer(label, packed, 0, packedSize);
  const content = method === STORED ? stored : inflateSmall(stored, label);
  if (content.length !== size || crc32(content) !== crc) throw crcMismatch(label);
  return memoryBytes(content);
}
