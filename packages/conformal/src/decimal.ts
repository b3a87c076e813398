/** The number digits * 10^exponent. */
export interface Decimal {
  digits: bigint;
  exponent: number;
}

/** The shortest decimal that reads back as this double, which is the one that the user typed. */
export function decimal(value: number): Decimal {
  const [mantissa, power] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

/** A decimal between 0 and 1, as numerator and denominator. */
export function fraction(value: number): [bigint, bigint] {
  const { digits, exponent } = decimal(value);
  return [digits, 10n ** BigInt(-exponent)];
}

/** The double nearest to 1 - value: 0.3 for 0.7, where subtraction gives 0.30000000000000004. */
export function complement(value: number): number {
  const [numerator, denominator] = fraction(value);
  return Number(`${denominator - numerator}e${decimal(value).exponent}`);
}
