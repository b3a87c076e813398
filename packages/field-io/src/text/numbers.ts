// Numbers as programs and spreadsheets spell them.

export interface Notation {
  decimalMark: "." | ",";
  /** The other mark separates thousands. */
  grouped: boolean;
}

const PLAIN = { ".": /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$/, ",": /^[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?$/ };
const SPELLED = /^([-+\u2212]?)([.,]?\d[\d.,'\u2019 \u00a0\u202f]*)(?:[eEdD]([-+\u2212]?\d+))?(%?)$/;
const DIGITS = {
  ".": {
    plain: /^\d*(\.\d*)?$/,
    spaced: /^[1-9]\d{0,2}([^\d.,]\d{3})+(\.\d*)?$/,
    grouped: /^[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/,
  },
  ",": {
    plain: /^\d*(,\d+)?$/,
    spaced: /^[1-9]\d{0,2}([^\d.,]\d{3})+(,\d+)?$/,
    grouped: /^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/,
  },
};
const MISSING = /^(|[-+]?nan|na|n\/a|#n\/a|null|none|--?)$/i;
const INFINITE = /^[-+]?inf(inity)?$/i;
export const BOOLEAN = /^(true|false)$/i;

/** The value of a trimmed cell: NaN when it is marked as missing, and undefined when it is no number. */
function parseAs(cell: string, { decimalMark, grouped }: Notation): number | undefined {
  if (PLAIN[decimalMark].test(cell)) return Number(decimalMark === "." ? cell : cell.replace(",", "."));
  const parts = SPELLED.exec(cell.replace(/\s%$/, "%"));
  if (!parts) {
    if (BOOLEAN.test(cell)) return Number(cell.length === "true".length);
    if (INFINITE.test(cell)) return cell[0] === "-" ? -Infinity : Infinity;
    return MISSING.test(cell) ? NaN : undefined;
  }
  const [, sign, digits, exponent = "0", percent] = parts;
  const forms = DIGITS[decimalMark];
  if (!(forms.plain.test(digits) || forms.spaced.test(digits) || (grouped && forms.grouped.test(digits))))
    return undefined;
  const [whole, fraction = ""] = digits.split(decimalMark);
  const power = Number(exponent.replace("\u2212", "-")) - (percent ? 2 : 0);
  return Number(`${sign.replace("\u2212", "-")}${whole.replace(/\D/g, "")}.${fraction}e${power}`);
}

const ENOUGH_VOTES = 10_000;
const POINT: Notation = { decimalMark: ".", grouped: true };
const COMMA: Notation = { decimalMark: ",", grouped: true };

/** A cell that has only one reading gets it, even in a file of the other notation. */
export function parseCell(cell: string, notation: Notation): number | undefined {
  const value = parseAs(cell, notation);
  if (value !== undefined) return value;
  const [point, comma] = [parseAs(cell, POINT), parseAs(cell, COMMA)];
  return point === undefined || comma === undefined ? (point ?? comma) : undefined;
}

/** In either notation. A blank is not a number. */
export function looksNumeric(cell: string): boolean {
  if (PLAIN["."].test(cell)) return true;
  return cell !== "" && (parseAs(cell, POINT) ?? parseAs(cell, COMMA)) !== undefined;
}

/**
 * The notation that the cells which fit only one vote for. When none does and a cell such as 1,234 has two
 * readings, it is returned instead.
 */
export function findNotation(cells: Iterable<string>): Notation | { ambiguous: string } {
  const votes = { ".": 0, ",": 0 };
  const grouped = { ".": false, ",": false };
  let ambiguous: string | undefined;
  for (const cell of cells) {
    if (!cell.includes(".") && !cell.includes(",")) continue;
    const [point, comma] = [POINT, COMMA].map((notation) => parseAs(cell, notation) !== undefined);
    if (point && comma && cell.includes(",")) ambiguous ??= cell;
    if (point === comma) continue;
    const mark = point ? "." : ",";
    grouped[mark] ||= cell.includes(point ? "," : ".");
    if (++votes[mark] === ENOUGH_VOTES) break;
  }
  if (ambiguous && votes["."] + votes[","] === 0) return { ambiguous };
  const decimalMark = votes[","] > votes["."] ? "," : ".";
  return { decimalMark, grouped: grouped[decimalMark] };
}
