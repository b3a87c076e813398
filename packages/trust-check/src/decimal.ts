// The text of a double as JavaScript spells it: the fewest digits that read back as the same double. A card is mostly
// such numbers, and this finds their digits several times as fast as making a string does.

/** Room for the longest text, and for what is written past its end. */
export const LONGEST_DECIMAL = 32;

/** Up to this power, a power of ten is the exact sum of two doubles. */
const MOST_POWER = 44;
/** A choice that is closer than this, in units of the 17th digit, is left to the engine. Our error is under 1e-7. */
const DOUBT = 1e-6;
const [MINUS, POINT, ZERO] = [45, 46, 48];

const POWERS = Float64Array.from({ length: MOST_POWER + 1 }, (_, k) => Number(`1e${k}`));
const POWER_RESTS = POWERS.map((power, k) => Number(10n ** BigInt(k) - BigInt(power)));
const bits = new DataView(new ArrayBuffer(8));

/** The leading 26 bits, so that products of two such parts are exact (Dekker, 1971). */
function head(x: number): number {
  const spread = 134_217_729 * x;
  return spread - (spread - x);
}

/** Four digits, which are found side by side in one word. */
function writeFour(out: DataView, at: number, value: number): void {
  const hundreds = Math.imul(value, 5243) >> 19;
  const pairs = hundreds | ((value - 100 * hundreds) << 16);
  const tens = (Math.imul(pairs, 103) >> 10) & 0x000f000f;
  out.setInt32(at, (tens | ((pairs - Math.imul(tens, 10)) << 8)) + 0x30303030, true);
}

function writeEight(out: DataView, at: number, value: number): void {
  const leading = (value / 10_000) | 0;
  writeFour(out, at, leading);
  writeFour(out, at + 4, value - 10_000 * leading);
}

/** Writes the 17 digits of x * 10^k, with as many zeros at their end as still identify x. False if it is in doubt. */
function writeDigits(out: DataView, at: number, x: number, k: number, halfGap: number): boolean {
  const power = POWERS[k];
  const product = x * power;
  const a = head(x);
  const b = head(power);
  const lost = a * b - product + a * (power - b) + (x - a) * b + (x - a) * (power - b) + x * POWER_RESTS[k];
  const upper = Math.floor(product * 1e-8);
  const lower = product - upper * 1e8 + lost;
  // The doubles next to x are under 23 units away, so at most one multiple of 100 is nearer to x than to them.
  const reach = halfGap * power;
  const byHundred = 100 * Math.floor(lower * 0.01 + 0.5);
  const byTen = 10 * Math.floor(lower * 0.1 + 0.5);
  const byOne = Math.floor(lower + 0.5);
  const offHundred = Math.abs(lower - byHundred);
  const offTen = Math.abs(lower - byTen);
  const isClose = Math.abs(offHundred - reach) < DOUBT || Math.abs(offTen - reach) < DOUBT;
  if (isClose || offTen > 5 - DOUBT || Math.abs(lower - byOne) > 0.5 - DOUBT) return false;
  const chosen = offHundred < reach ? byHundred : offTen < reach ? byTen : byOne;
  if (chosen < 0 || chosen >= 1e8 || upper < 1e8 || upper >= 1e9) return false;
  const first = ((upper | 0) / 100_000_000) | 0;
  out.setUint8(at, ZERO + first);
  writeEight(out, at + 1, (upper - first * 100_000_000) | 0);
  writeEight(out, at + 9, chosen | 0);
  return true;
}

function writeAscii(out: DataView, at: number, text: string): number {
  for (let i = 0; i < text.length; i++) out.setUint8(at + i, text.charCodeAt(i));
  return at + text.length;
}

/** Writes `String(value)` for a finite value, and returns where it ends. */
export function writeDecimal(out: DataView, start: number, value: number): number {
  const x = Math.abs(value);
  bits.setFloat64(0, x);
  const high = bits.getInt32(0);
  // The gaps on the two sides of a power of two differ.
  const isPowerOfTwo = (high & 0xfffff) === 0 && bits.getInt32(4) === 0;
  if (!(x > 1e-27 && x < 1e15) || isPowerOfTwo || Number.isInteger(x)) return writeAscii(out, start, `${value}`);
  // 78913 / 2^18 is log10(2).
  let k = 16 - ((((high >> 20) - 1023) * 78_913) >> 18);
  if (x * POWERS[k] >= 1e17) k--;
  bits.setInt32(0, (high & 0x7ff00000) - (53 << 20));
  bits.setInt32(4, 0);

  const exponent = 16 - k;
  const zeros = exponent < 0 && exponent > -7 ? -exponent : 0;
  const at = value < 0 ? start + 1 : start;
  out.setUint8(start, MINUS);
  out.setInt32(at, 0x302e3030);
  out.setInt32(at + 4, 0x30303030);
  if (!writeDigits(out, at + 1 + zeros, x, k, bits.getFloat64(0))) return writeAscii(out, start, `${value}`);
  let end = at + 18 + zeros;
  if (zeros === 0) {
    const point = at + Math.max(exponent, 0) + 1;
    for (let i = at; i < point; i++) out.setUint8(i, out.getUint8(i + 1));
    out.setUint8(point, POINT);
  }
  while (out.getUint8(end - 1) === ZERO) end--;
  if (out.getUint8(end - 1) === POINT) end--;
  return exponent > -7 ? end : writeAscii(out, end, `e${exponent}`);
}
