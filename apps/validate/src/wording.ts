/** Three digits, with an exponent for what is tiny or huge. */
export function brief(value: number): string {
  const rounded = Number(value.toPrecision(3));
  return rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6)
    ? `${rounded}`
    : rounded.toExponential();
}

export function percent(share: number): string {
  return `${brief(100 * share)}%`;
}

export function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Rows as lines, with their columns aligned. */
export function table(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  return rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column])).join("  ")}`.trimEnd());
}
