import { type JsonBytes, type Literal, literal } from "./json-bytes.js";

const [ABSENT, NUMBER, OBJECT, OTHER, FIRST_CONSTANT] = [0, 1, 2, 3, 4];
/** The values that are common enough to be stored as their kind alone. */
const CONSTANTS: unknown[] = [null, false, true, "not_run", "supports", "contradicts", "inconclusive"];
const CONSTANT_TEXTS = CONSTANTS.map((value) => literal(JSON.stringify(value)));
const [CLOSING, EMPTY] = ["}", "{}"].map(literal);

/** Keys stand in this order, and others after them by name, so that a card does not depend on which row came first. */
const ORDER = (
  "index status failed lower upper predicted bound relative refuted classical energy l2 relativeL2 mean max peak peakAt " +
  "outputs trustedUntil converged steps calibrated flows x- x+ y- y+ z- z+"
).split(" ");
const rankOf = (key: string) => (ORDER.includes(key) ? ORDER.indexOf(key) : ORDER.length);
const precedes = (a: string, b: string) => (rankOf(a) === rankOf(b) ? a < b : rankOf(a) < rankOf(b));

/** What precedes a value in its parent's JSON. */
function prefixesOf(key: string) {
  return { first: literal(`{${JSON.stringify(key)}:`), later: literal(`,${JSON.stringify(key)}:`) };
}

/** A column as plain data, which can be sent to another thread. */
export interface PackedColumn {
  kinds: Uint8Array;
  numbers: Float64Array;
  others: Map<number, unknown>;
  children: [key: string, column: PackedColumn][];
}

/**
 * The JSON values of one key over many rows. An object's keys are columns of their own, so that a number takes
 * 9 bytes, where a bracket on the heap takes 72.
 */
export class Column {
  #kinds = new Uint8Array(0);
  #numbers = new Float64Array(0);
  #others = new Map<number, unknown>();
  #keys: string[] = [];
  #children: Column[] = [];
  #lower?: Column;
  #upper?: Column;
  readonly #capacity: number;
  readonly #key: string;
  #prefixes?: Record<"first" | "later", Literal>;

  /** `capacity` is the number of rows to expect. */
  constructor(capacity: number, key = "") {
    this.#capacity = capacity;
    this.#key = key;
  }

  get(row: number): unknown {
    const kind = this.#kinds[row] ?? ABSENT;
    if (kind === NUMBER) return this.#numbers[row];
    if (kind === ABSENT) return undefined;
    if (kind === OTHER) return this.#others.get(row);
    if (kind !== OBJECT) return CONSTANTS[kind - FIRST_CONSTANT];
    const object: Record<string, unknown> = {};
    for (let i = 0; i < this.#keys.length; i++) {
      const value = this.#children[i].get(row);
      if (value !== undefined) object[this.#keys[i]] = value;
    }
    return object;
  }

  /** Writes `JSON.stringify(this.get(row))` for a row that has a value, and makes no object to do so. */
  write(row: number, out: JsonBytes): void {
    const kind = this.#kinds[row];
    if (kind === NUMBER && Number.isFinite(this.#numbers[row])) out.number(this.#numbers[row]);
    else if (kind === OBJECT) this.#writeObject(row, out);
    else if (kind >= FIRST_CONSTANT) out.literal(CONSTANT_TEXTS[kind - FIRST_CONSTANT]);
    else out.text(JSON.stringify(this.get(row)));
  }

  #writeObject(row: number, out: JsonBytes): void {
    const children = this.#children;
    let isFirst = true;
    for (let i = 0; i < children.length; i++) {
      const child = children[i];
      if (row >= child.#kinds.length || child.#kinds[row] === ABSENT) continue;
      child.#prefixes ??= prefixesOf(child.#key);
      out.literal(isFirst ? child.#prefixes.first : child.#prefixes.later);
      child.write(row, out);
      isFirst = false;
    }
    out.literal(isFirst ? EMPTY : CLOSING);
  }

  /** An object's keys are added to those that the row has. */
  set(row: number, value: unknown): void {
    if (value === undefined) return;
    if (typeof value === "number") {
      this.#setNumber(row, value);
    } else if (typeof value === "object" && value !== null && !Array.isArray(value)) {
      for (const key in value) this.child(key).set(row, value[key as never]);
      this.#mark(row, OBJECT);
    } else {
      const constant = CONSTANTS.indexOf(value);
      if (constant < 0) this.#others.set(row, deepFreeze(value));
      this.#mark(row, constant < 0 ? OTHER : FIRST_CONSTANT + constant);
    }
  }

  /** `set` for a bracket of finite numbers, which most values are. It looks up no key. */
  setEnds(row: number, lower: number, upper: number, predicted: number | undefined): void {
    this.#lower ??= this.child("lower");
    this.#upper ??= this.child("upper");
    this.#lower.#setNumber(row, lower);
    this.#upper.#setNumber(row, upper);
    if (Number.isFinite(predicted)) this.child("predicted").#setNumber(row, predicted as number);
    this.#mark(row, OBJECT);
  }

  #setNumber(row: number, value: number): void {
    if (row >= this.#numbers.length) this.#numbers = this.#holding(this.#numbers, row + 1);
    this.#numbers[row] = value;
    this.#mark(row, NUMBER);
  }

  /** Makes the rows from `start` up to `end` hold objects. */
  holdObjects(start: number, end: number): void {
    this.#kinds = this.#holding(this.#kinds, end).fill(OBJECT, start, end);
  }

  /** Each row's value as a number: NaN where there is none, and `open` for null. */
  numbers(rows: number, open: number): Float64Array {
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) {
      const value = this.#kinds[row] === NUMBER ? this.#numbers[row] : this.get(row);
      values[row] = typeof value === "number" ? value : value === null ? open : Number(value);
    }
    return values;
  }

  /** The column of a key, which is added if it is new. */
  child(key: string): Column {
    for (let i = 0; i < this.#keys.length; i++) if (this.#keys[i] === key) return this.#children[i];
    const place = this.#keys.filter((other) => precedes(other, key)).length;
    this.#keys.splice(place, 0, key);
    this.#children.splice(place, 0, new Column(this.#capacity, key));
    return this.#children[place];
  }

  get keys(): string[] {
    return [...this.#keys];
  }

  pack(rows: number): PackedColumn {
    return {
      kinds: this.#kinds.subarray(0, rows),
      numbers: this.#numbers.subarray(0, rows),
      others: this.#others,
      children: this.#keys.map((key, i) => [key, this.#children[i].pack(rows)]),
    };
  }

  insert(start: number, { kinds, numbers, others, children }: PackedColumn): void {
    this.#kinds = this.#holding(this.#kinds, start + kinds.length);
    this.#kinds.set(kinds, start);
    if (numbers.length > 0) {
      this.#numbers = this.#holding(this.#numbers, start + numbers.length);
      this.#numbers.set(numbers, start);
    }
    for (const [row, value] of others) this.#others.set(start + row, deepFreeze(value));
    for (const [key, packed] of children) this.child(key).insert(start, packed);
  }

  find([key, ...deeper]: readonly string[]): Column | undefined {
    return key === undefined ? this : this.#children[this.#keys.indexOf(key)]?.find(deeper);
  }

  /** A column that shares all of this one's memory, but has another at the path. */
  with([key, ...deeper]: readonly string[], column: Column): Column {
    if (key === undefined) return column;
    const copy = new Column(this.#capacity, this.#key);
    [copy.#kinds, copy.#numbers, copy.#others] = [this.#kinds, this.#numbers, this.#others];
    [copy.#keys, copy.#children] = [[...this.#keys], [...this.#children]];
    const replaced = copy.child(key).with(deeper, column);
    copy.#children[copy.#keys.indexOf(key)] = replaced;
    return copy;
  }

  #holding<T extends Uint8Array | Float64Array>(array: T, rows: number): T {
    if (rows <= array.length) return array;
    const larger = new (array.constructor as new (length: number) => T)(
      Math.max(rows, this.#capacity, 2 * array.length),
    );
    larger.set(array);
    return larger;
  }

  #mark(row: number, kind: number): void {
    if (row >= this.#kinds.length) this.#kinds = this.#holding(this.#kinds, row + 1);
    this.#kinds[row] = kind;
  }
}

/** Freezes a value and all that it holds, but for what `skip` picks. */
export function deepFreeze<T>(value: T, skip?: (value: object) => boolean): T {
  if (typeof value !== "object" || value === null || skip?.(value)) return value;
  for (const key in Object.freeze(value)) deepFreeze(value[key as never], skip);
  return value;
}
