// Linear combinations of vectors, and their sizes, for the steps of a rollout.
import { Address, Vector } from "../address";
import { report } from "../host";
import { abs, add, get, larger, mul, put, splat, total, VECTOR } from "../lanes";

/** A table has an f64 coefficient and a vector's address in each entry. */
const ENTRY: usize = 16;
const BLOCK: usize = 4 * VECTOR;

/** @inline */
function coefficientAt(entry: usize): v128 {
  return v128.load64_splat(entry);
}

/** @inline */
function vectorAt(entry: usize): usize {
  return load<usize>(entry, 8);
}

/** @inline */
function sumAt(table: usize, end: usize, i: usize): v128 {
  let sum = splat(0);
  for (let entry = table; entry < end; entry += ENTRY) {
    sum = add(sum, mul(coefficientAt(entry), get(vectorAt(entry) + i)));
  }
  return sum;
}

/** Stores the combination in `other`, or else measures it with `other` as weights. @inline */
function sweep(measures: bool, table: usize, terms: usize, count: usize, other: usize): void {
  const end = table + terms * ENTRY;
  const bytes = count * 8;
  let square = splat(0);
  let largest = splat(0);
  let i: usize = 0;
  // Four vectors share each coefficient and address.
  for (; i + BLOCK <= bytes; i += BLOCK) {
    let coefficient = coefficientAt(table);
    let x = vectorAt(table) + i;
    let a = mul(coefficient, v128.load(x));
    let b = mul(coefficient, v128.load(x, 16));
    let c = mul(coefficient, v128.load(x, 32));
    let d = mul(coefficient, v128.load(x, 48));
    for (let entry = table + ENTRY; entry < end; entry += ENTRY) {
      coefficient = coefficientAt(entry);
      x = vectorAt(entry) + i;
      a = add(a, mul(coefficient, v128.load(x)));
      b = add(b, mul(coefficient, v128.load(x, 16)));
      c = add(c, mul(coefficient, v128.load(x, 32)));
      d = add(d, mul(coefficient, v128.load(x, 48)));
    }
    const at = other + i;
    if (measures) {
      const wa = mul(a, v128.load(at));
      const wb = mul(b, v128.load(at, 16));
      const wc = mul(c, v128.load(at, 32));
      const wd = mul(d, v128.load(at, 48));
      square = add(square, add(add(mul(wa, a), mul(wb, b)), add(mul(wc, c), mul(wd, d))));
      largest = larger(largest, larger(larger(abs(wa), abs(wb)), larger(abs(wc), abs(wd))));
    } else {
      v128.store(at, a);
      v128.store(at, b, 16);
      v128.store(at, c, 32);
      v128.store(at, d, 48);
    }
  }
  for (; i < bytes; i += VECTOR) {
    const sum = sumAt(table, end, i);
    if (measures) {
      const weighted = mul(sum, get(other + i));
      square = add(square, mul(weighted, sum));
      largest = larger(largest, abs(weighted));
    } else put(other + i, sum);
  }
  if (measures) {
    report(0, total(square));
    report(1, max(f64x2.extract_lane(largest, 0), f64x2.extract_lane(largest, 1)));
  } else store<f64>(other + bytes, 0);
}

/** out = the sum of a table's terms, of which there is at least one. It may be one of them. */
export function combineTerms(table: Address, terms: usize, count: usize, out: Vector): void {
  sweep(false, table, terms, count, out);
}

/** For that sum x, the sum of weights x^2, which is NaN if any x is, and the largest weights |x|. @reports square largest */
export function measureTerms(table: Address, terms: usize, count: usize, weights: Vector): void {
  sweep(true, table, terms, count, weights);
}
