import { JsonBytes, literal } from "./json-bytes.js";
import { jsonWriter } from "./query-table.js";
import type { Card } from "./schema.js";

const BYTES_PER_PIECE = 1 << 16;
const [FIRST_LINE, NEXT_LINE] = ["\n    ", ",\n    "].map(literal);

/** The card as JSON, in pieces. The summary is indented for people. The long lists come last, an entry a line. */
export function* cardText({ queries, exhibits, ...summary }: Card): Iterable<string> {
  const [out, decoder] = [new JsonBytes(), new TextDecoder()];
  out.text(JSON.stringify(summary, null, 2).slice(0, -"\n}".length));
  for (const [key, entries] of Object.entries({ queries, exhibits })) {
    if (!entries) continue;
    out.text(`,\n  "${key}": [`);
    const write = jsonWriter(entries, out);
    for (let row = 0, rows = entries.length; row < rows; row++) {
      out.literal(row > 0 ? NEXT_LINE : FIRST_LINE);
      write(row);
      if (out.length >= BYTES_PER_PIECE) yield decoder.decode(out.take());
    }
    out.text("\n  ]");
  }
  out.text("\n}\n");
  yield decoder.decode(out.take());
}
