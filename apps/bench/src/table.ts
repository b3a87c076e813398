/** Cells by their column's heading. A column that no row fills is left out. */
export type Row = Record<string, string | undefined>;

export interface Table {
  title: string;
  note: string;
  rows: Row[];
}

export type Target = { atLeast: number } | { atMost: number };

export function markdown({ title, note, rows }: Table): string {
  const filled = (heading: string) => rows.some((row) => row[heading] !== undefined);
  const headings = [...new Set(rows.flatMap(Object.keys))].filter(filled);
  const lines = [headings, headings.map(() => "---"), ...rows.map((row) => headings.map((name) => row[name] ?? ""))];
  return [`### ${title}`, "", note, "", ...lines.map((cells) => `| ${cells.join(" | ")} |`), ""].join("\n");
}

export const figure = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const whole = (value: number): string => value.toLocaleString("en");

export const gridName = (shape: readonly number[]): string => shape[0] + (shape.length === 2 ? "²" : "³");

export function duration(seconds: number | undefined): string | undefined {
  if (seconds === undefined) return undefined;
  if (seconds < 1e-6) return `${figure(seconds * 1e9)} ns`;
  if (seconds < 1e-3) return `${figure(seconds * 1e6)} µs`;
  return seconds < 1 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds)} s`;
}

export function judged(text: string, value: number, target?: Target): string {
  const isMet = !target || ("atLeast" in target ? value >= target.atLeast : value <= target.atMost);
  return isMet ? text : `${text} **missed**`;
}

/** Empty when a time is missing, as a peer's is without Python. */
export function ratio(top: number | undefined, bottom: number | undefined, target?: Target): string | undefined {
  if (top === undefined || bottom === undefined) return undefined;
  return judged(`${figure(top / bottom)}x`, top / bottom, target);
}

export const DISAGREE = "**DISAGREE**";

/** Empty when nothing was compared. */
export function agreement(comparisons: boolean[] | undefined): string | undefined {
  if (!comparisons?.length) return undefined;
  return comparisons.every(Boolean) ? "agree" : DISAGREE;
}
