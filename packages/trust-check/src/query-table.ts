// A card's queries are either a plain list or a view on columns. Only this file tells them apart.
import { type BracketInput, toBracket } from "./bracket.js";
import { Column, type PackedColumn } from "./column.js";
import type { JsonBytes } from "./json-bytes.js";
import { type QueryInput, RESERVED_KEYS } from "./query.js";
import type { Query } from "./schema.js";

// Registered, so that a plug-in's own copy of this package reads the columns too.
const COLUMNS = Symbol.for("@rb/trust-check/columns");

const columnsOf = (queries: object) => (queries as { [COLUMNS]?: Column })[COLUMNS];

export const isView = (queries: object): queries is Query[] => columnsOf(queries) !== undefined;

/** A read-only array that makes a query each time that one is asked for. */
function viewOf(root: Column, length: number): Query[] {
  const isRow = (key: string | symbol) =>
    typeof key === "string" && String(Number(key) >>> 0) === key && Number(key) < length;
  const refuse = () => false;
  return new Proxy<Query[]>([], {
    get(array, key) {
      if (key === "length") return length;
      if (key === COLUMNS) return root;
      return isRow(key) ? root.get(Number(key)) : Reflect.get(array, key);
    },
    has: (array, key) => isRow(key) || key in array,
    ownKeys: () => [...Array.from({ length }, (_, row) => String(row)), "length"],
    getOwnPropertyDescriptor: (array, key) =>
      isRow(key)
        ? { value: root.get(Number(key)), enumerable: true, configurable: true }
        : Reflect.getOwnPropertyDescriptor(array, key),
    set: refuse,
    defineProperty: refuse,
    deleteProperty: refuse,
    preventExtensions: refuse,
  });
}

type Path = string | readonly string[];
const keysOf = (path: Path) => (typeof path === "string" ? path.split(".") : path);

/** Where one key of a query goes. Only a key that is no bracket has `convert`. */
interface Slot {
  name: string;
  column: Column;
  convert: ((value: never) => unknown) | undefined;
}

function storeBracket(column: Column, row: number, value: unknown): void {
  const { lower, upper, predicted } = (value ?? {}) as Record<string, number>;
  if (Number.isFinite(lower) && Number.isFinite(upper) && lower <= upper) column.setEnds(row, lower, upper, predicted);
  else column.set(row, toBracket(value as BracketInput));
}

/** Queries held by column, in a quarter of the memory of a list. Fill each row once, then take `queries`. */
export class QueryTable {
  readonly #root: Column;
  readonly #start: number;
  /** Of the last query, whose keys the next nearly always has too. */
  readonly #slots: Slot[] = [];
  #length = 0;

  /** It starts with `count` rows, whose indices run from `start`. */
  constructor(count = 0, start = 0) {
    this.#root = new Column(count);
    this.#start = start;
    this.#addRows(count);
  }

  #addRows(length: number): void {
    const [index, status] = [this.#root.child("index"), this.#root.child("status")];
    this.#root.holdObjects(this.#length, length);
    for (; this.#length < length; this.#length++) {
      index.set(this.#length, this.#start + this.#length);
      status.set(this.#length, "not_run");
    }
  }

  /** Adds the keys of a query, as it was computed, to a row. */
  set(row: number, query: QueryInput): void {
    if (row >= this.#length) this.#addRows(row + 1);
    let place = 0;
    for (const name in query) {
      const value = query[name];
      if (value === undefined) continue;
      if (this.#slots[place]?.name !== name) {
        this.#slots[place] = { name, column: this.#root.child(name), convert: RESERVED_KEYS.get(name) };
      }
      const { column, convert } = this.#slots[place++];
      if (convert) column.set(row, convert(value as never));
      else storeBracket(column, row, value);
    }
  }

  /** Appends a stored query as it is. */
  push(query: unknown): void {
    this.#root.set(this.#length++, query);
  }

  /** All rows as plain data, for `insert` on another thread. */
  get columns(): PackedColumn {
    return this.#root.pack(this.#length);
  }

  /** Puts another table's rows, with their indices, in the place of the empty ones from `start`. */
  insert(start: number, columns: PackedColumn): void {
    this.#root.insert(start, columns);
    this.#length = Math.max(this.#length, start + columns.kinds.length);
  }

  /** The keys that any row has under the path. */
  keys(path: Path = []): string[] {
    return this.#root.find(keysOf(path))?.keys ?? [];
  }

  /** One key of every row, with NaN where it is absent, and `open` where it is null. */
  column(path: Path, open = Number.NaN): Float64Array {
    return (this.#root.find(keysOf(path)) ?? new Column(0)).numbers(this.#length, open);
  }

  /** For `createCard`, or as the `queries` of a stored card. `[...queries]` is a plain list. */
  get queries(): Query[] {
    return viewOf(this.#root, this.#length);
  }
}

/** Reads one key, at any depth, of the query in a row, and makes no query to do so. */
export function fieldReader<T = unknown>(
  queries: readonly object[],
  ...path: string[]
): (row: number) => T | undefined {
  const root = columnsOf(queries);
  if (root) {
    const column = root.find(path);
    return column ? (row) => column.get(row) as T : () => undefined;
  }
  const rows = queries as Record<string, Record<string, T> | undefined>[];
  const [first, second] = path;
  if (path.length === 1) return (row) => rows[row]?.[first] as T;
  if (path.length === 2) return (row) => rows[row]?.[first]?.[second];
  return (row) => {
    let value: unknown = queries[row];
    for (const key of path) value = (value as Record<string, unknown> | undefined)?.[key];
    return value as T;
  };
}

/** Writes the JSON of the entry in a row. */
export function jsonWriter(entries: readonly object[], out: JsonBytes): (row: number) => void {
  const root = columnsOf(entries);
  return (row) => (root ? root.write(row, out) : out.text(JSON.stringify(entries[row])));
}

/** The first row that passes the test, or -1. */
export function findRow(queries: readonly object[], test: (row: number) => unknown): number {
  for (let row = 0, rows = queries.length; row < rows; row++) if (test(row)) return row;
  return -1;
}

export function countRows(queries: readonly object[], test: (row: number) => unknown): number {
  let count = 0;
  for (let row = 0, rows = queries.length; row < rows; row++) if (test(row)) count++;
  return count;
}

function replaced(object: object, [key, ...deeper]: string[], value: unknown): object {
  const copy: Record<string, unknown> = { ...object };
  if (deeper.length > 0) copy[key] = replaced(copy[key] as object, deeper, value);
  else if (value === undefined) delete copy[key];
  else copy[key] = value;
  return copy;
}

/** The queries with one key replaced, or removed where its value is undefined. They share all else with the old. */
export function withField(queries: Query[], path: string[], valueAt: (row: number) => unknown): Query[] {
  const root = columnsOf(queries);
  if (!root) {
    const old = fieldReader(queries, ...path);
    return queries.map((query, row) => {
      const value = valueAt(row);
      return value === old(row) ? query : (replaced(query, path, value) as Query);
    });
  }
  const { length } = queries;
  const column = new Column(length, path.at(-1));
  for (let row = 0; row < length; row++) column.set(row, valueAt(row));
  return viewOf(root.with(path, column), length);
}
