import type { Field } from "@rb/network";
import {
  type Card,
  type Decision,
  fieldReader,
  passesGate,
  type Query,
  type QueryTable,
  type Status,
  worstQueries,
} from "@rb/trust-check";

/** By quantity, such as "relativeL2", "outputs.sink" or "frames.max", and then by part, such as "upper". */
export type Columns = Record<string, Record<string, Field>>;

/** What a check found. Reading it is cheap; the card costs more, and is made when it is asked for. */
export interface Result {
  decision: Decision;
  /** Whether a pipeline may go on: the command would exit with 0. */
  passes: boolean;
  /** The index of the first query, and their number. */
  start: number;
  count: number;
  /** Every number of the queries, one entry a query. An open end is infinite, and NaN stands for no value. */
  columns(): Columns;
  statuses(): Status[];
  /** The indices of the queries that most need a look. */
  worst(count?: number): number[];
  /** With the option of the same name set to true. */
  corrected?: Field;
  errorMap?: Field;
  card(options?: { exhibits?: boolean }): Promise<Card>;
}

function numberOf(value: unknown, part: string): number {
  if (value === null) return part === "lower" ? -Infinity : Infinity;
  return value === undefined ? Number.NaN : Number(value);
}

/** A plain number, such as `trustedUntil`, is the part "value" of its quantity. */
function addColumns(columns: Columns, table: QueryTable, path: string[] = []): void {
  for (const key of table.keys(path)) {
    if (path.length === 0 && ["index", "status", "failed", "failures", "frames"].includes(key)) continue;
    if (key === "unavailable") continue;
    if (table.keys([...path, key]).length > 0) {
      addColumns(columns, table, [...path, key]);
      continue;
    }
    const data = table.column([...path, key], numberOf(null, key));
    const [quantity, part] = path.length > 0 ? [path.join("."), key] : [key, "value"];
    columns[quantity] = { ...columns[quantity], [part]: { shape: [data.length], data } };
  }
}

/** Rollouts have one entry a query and frame. Those past a divergence are NaN. */
function addFrames(columns: Columns, queries: Query[], frames: number): void {
  const add = (value: unknown, path: string[], at: number): void => {
    if (typeof value === "object" && value !== null) {
      for (const [key, part] of Object.entries(value)) add(part, [...path, key], at);
      return;
    }
    const [quantity, part] =
      path.length > 2 ? [path.slice(0, -1).join("."), path[path.length - 1]] : [path.join("."), "value"];
    columns[quantity] ??= {};
    columns[quantity][part] ??= {
      shape: [queries.length, frames],
      data: new Float64Array(queries.length * frames).fill(Number.NaN),
    };
    columns[quantity][part].data[at] = numberOf(value, part);
  };
  const read = fieldReader<unknown[]>(queries, "frames");
  for (let row = 0; row < queries.length; row++) {
    for (const [frame, brackets] of (read(row) ?? []).entries()) add(brackets, ["frames"], row * frames + frame);
  }
}

/** `tables` hold the numbers of the judged card's queries, and any that it leaves out. */
export function resultOf(judged: Card, tables: QueryTable[], card: Result["card"]): Result {
  const { queries } = judged;
  return {
    decision: judged.decision,
    passes: passesGate(judged),
    start: queries[0].index,
    count: queries.length,
    columns() {
      const columns: Columns = {};
      for (const table of tables) addColumns(columns, table);
      if (judged.problem?.time) addFrames(columns, queries, judged.problem.time.frames);
      return columns;
    },
    statuses() {
      const read = fieldReader<Status>(queries, "status");
      return Array.from({ length: queries.length }, (_, row) => read(row) as Status);
    },
    worst: (count) => worstQueries(judged, count).map(({ index }) => index),
    card,
  };
}
