// The container of VTK's XML formats, after "VTK File Formats" in VTK's documentation.
import { inflateSync } from "node:zlib";
import { XMLParser } from "fast-xml-parser";
import { requireInflatable } from "../bytes/inflated.js";
import type { InputFile } from "../bytes/input-file.js";
import { wholeContent } from "../bytes/whole-input.js";
import { type Dtype, findDtype, type Numbers } from "../dtypes.js";
import { corrupt, excerpt, FileError } from "../file-error.js";
import { LIMITS, MIB } from "../limits.js";
import { Scanner } from "../text/scanner.js";

/** An XML element: its attributes, its text, and its children by name. */
export type Element = { $?: Record<string, string | undefined>; "#text"?: string } & {
  [child: string]: Element[] | undefined;
};

const parser = new XMLParser({
  ignoreAttributes: false,
  attributesGroupName: "$",
  attributeNamePrefix: "",
  parseTagValue: false,
  alwaysCreateTextNode: true,
  htmlEntities: true,
  stopNodes: ["*.DataArray"],
  isArray: (_name, _path, _leaf, attribute) => !attribute,
});

/** The XML parser is slow on long text. From this many bytes, a number between two marks stands in for it. */
const LONG_TEXT = 256;
const MARK = "\ue000";

/** The XML without its long texts, which are added to `texts`. */
function skeletonOf(xml: Buffer, texts: Buffer[]): string {
  let [skeleton, copied] = ["", 0];
  for (let tag = xml.indexOf("<"), next = 0; tag >= 0; tag = next) {
    next = xml.indexOf("<", tag + 1);
    if (next - tag < LONG_TEXT) continue;
    const start = tag + xml.subarray(tag, next).lastIndexOf(">") + 1;
    if (start === tag || next - start < LONG_TEXT) continue;
    skeleton += `${xml.toString("utf8", copied, start)}${MARK}${texts.push(xml.subarray(start, next)) - 1}${MARK}`;
    copied = next;
  }
  return skeleton + xml.toString("utf8", copied);
}

/** A header and its data may each be encoded apart, and Node stops at the first padding. */
function fromBase64(text: string): Buffer {
  const padding = text.indexOf("=");
  if (padding < 0) return Buffer.from(text, "base64");
  const rest = text.slice(padding).replace(/^[=\s]+/, "");
  return Buffer.concat([text, rest].map((part) => Buffer.from(part, "base64")));
}

export class VtkXml {
  readonly label: string;
  readonly root: Element;
  /** What follows the underscore of <AppendedData>. Raw bytes are no XML, so the parser never sees them. */
  readonly #appended: Buffer;
  readonly #texts: Buffer[] = [];

  constructor(file: InputFile) {
    this.label = file.label;
    const content = wholeContent(file);
    const opening = content.indexOf("<AppendedData");
    const end = opening < 0 ? content.length : content.indexOf("_", opening);
    if (end < 0 || !content.includes("</VTKFile>", -256)) throw corrupt(this.label, "it ends too early");
    if (end > LIMITS.textBytes) {
      const limit = `${LIMITS.textBytes / MIB} MiB`;
      throw new FileError(`${this.label} has more than ${limit} of XML. Save it compressed, or with appended data.`);
    }
    this.#appended = content.subarray(end + 1);
    try {
      [this.root] = parser.parse(skeletonOf(content.subarray(0, end), this.#texts)).VTKFile;
    } catch (error) {
      throw corrupt(this.label, `its XML cannot be read (${excerpt((error as Error).message)})`);
    }
  }

  dtypeOf(type = ""): Dtype | undefined {
    return findDtype(type.toLowerCase(), this.root.$?.byte_order === "BigEndian");
  }

  /** The values of a <DataArray>, which must number `count`. */
  read(array: Element, count: number): Numbers {
    const { Name = "", type, format = "ascii", offset } = array.$ ?? {};
    const label = `${this.label}:${excerpt(Name)}`;
    const dtype = this.dtypeOf(type);
    if (!dtype || !Number.isSafeInteger(count) || count < 0) throw corrupt(label, "its type or length is unknown");
    const text = this.#textOf(array);
    if (format === "ascii") return readText(label, text, count, dtype);
    const length = count * dtype.size;
    const stored =
      format === "appended" ? this.#appendedAt(Number(offset), length) : fromBase64(text.toString("latin1"));
    return dtype.decode(this.#unpack(label, stored, length));
  }

  #textOf(array: Element): Buffer {
    // VTK puts keys, such as the array's range, beside the values.
    const own = (array["#text"] ?? "").replace(/<InformationKey.*<\/InformationKey>|<!--.*?-->/gs, " ").trim();
    const parts = own.split(MARK).map((part, i) => (i % 2 === 1 && this.#texts[Number(part)]) || Buffer.from(part));
    const filled = parts.filter((part) => part.length > 0);
    return filled.length === 1 ? filled[0] : Buffer.concat(filled);
  }

  /** At least the bytes of an array of this length. Compression adds less than the margin allowed here. */
  #appendedAt(offset: number, length: number): Buffer {
    if (!(offset >= 0)) throw corrupt(this.label, "an appended array has no offset");
    if (this.root.AppendedData?.[0].$?.encoding === "raw") return this.#appended.subarray(offset);
    return fromBase64(this.#appended.toString("latin1", offset, offset + 3 * length + 4096));
  }

  /** The result is aligned, and the caller's own. */
  #unpack(label: string, stored: Buffer, length: number): Uint8Array {
    const { header_type = "UInt32", compressor } = this.root.$ ?? {};
    const word = this.dtypeOf(header_type);
    if (!word) throw corrupt(this.label, "its header_type is unknown");
    let at = 0;
    const take = (bytes: number): Buffer => {
      if (!(bytes >= 0 && at + bytes <= stored.length)) throw corrupt(label, "its data end too early");
      at += bytes;
      return stored.subarray(at - bytes, at);
    };
    const words = (count: number): Numbers => word.decode(new Uint8Array(take(count * word.size)));
    const requireLength = (held: number): void => {
      if (held !== length) throw corrupt(label, `it holds ${held} bytes, where the mesh needs ${length}`);
    };
    if (!compressor) {
      requireLength(words(1)[0]);
      return new Uint8Array(take(length));
    }
    if (compressor !== "vtkZLibDataCompressor") {
      throw new FileError(`${this.label} is compressed by ${excerpt(compressor)}. Save it with ZLib, or with none.`);
    }
    const [blocks, blockLength, lastLength] = words(3);
    requireLength(blocks === 0 ? 0 : (blocks - 1) * blockLength + (lastLength || blockLength));
    requireInflatable(label, stored.length, length);
    const content = new Uint8Array(length);
    for (const [block, packedLength] of words(blocks).entries()) {
      const target = content.subarray(block * blockLength, (block + 1) * blockLength);
      target.set(inflateBlock(label, take(packedLength), target.length));
    }
    return content;
  }
}

function inflateBlock(label: string, packed: Buffer, length: number): Buffer {
  try {
    const block = inflateSync(packed, { maxOutputLength: length + 1, chunkSize: length + 64 });
    if (block.length !== length) throw new Error("a block is not of the length that it declares");
    return block;
  } catch (error) {
    throw corrupt(label, (error as Error).message);
  }
}

function readText(label: string, content: Buffer, count: number, dtype: Dtype): Numbers {
  const text = new Scanner(label, content);
  text.requireRoom(count);
  const values = dtype.name === "float32" ? new Float32Array(count) : new Float64Array(count);
  for (let i = 0; i < count; i++) values[i] = text.number();
  if (text.more()) throw corrupt(label, `it holds more than the ${count} values that the mesh needs`);
  return values;
}
