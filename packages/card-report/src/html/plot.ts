import * as Plot from "@observablehq/plot";
import type { Status } from "@rb/trust-check";
// The one-file build: it loads faster, and does not look for the native canvas package, which trips bundlers.
import { parseHTML } from "linkedom/worker";
import { formatExact, formatNumber, type NumberStyle } from "../numbers.js";
import { printable } from "../printable.js";

/** The style sheet gives each colour a light and a dark form. */
export const COLORS: Record<Status, string> = {
  supports: "var(--within)",
  contradicts: "var(--over)",
  inconclusive: "var(--undecided)",
  not_run: "var(--plain)",
};
export const [INK, PAPER, FAINT] = ["currentColor", "var(--paper)", "var(--faint)"];
/** The line that a value is judged against. */
export const REFERENCE_LINE = { stroke: INK, strokeDasharray: "5 4" };

export interface Chart {
  title: string;
  caption: string;
  legend: { label: string; color: string }[];
  /** SVG markup. Text scales with it, so it is drawn once for each width at which it is shown. */
  draw(width: number): string;
}

/** The markup of a plot, and the scales that place values in it. */
export function plotOf(options: Plot.PlotOptions): { svg: string } & Pick<Plot.Plot, "scale"> {
  const { document } = parseHTML("<!doctype html><html><body></body></html>");
  const style = { fontSize: "12px" };
  const plot = Plot.plot({
    document,
    className: "plot",
    style,
    marginLeft: 56,
    marginRight: 28,
    marginBottom: 40,
    ...options,
  });
  // Paper of its own keeps the ink legible under a browser that darkens the page regardless.
  const svg = plot.outerHTML.replace("</style>", `</style><rect width="100%" height="100%" fill="${PAPER}"/>`);
  return { svg, scale: plot.scale };
}

export const svgOf = (options: Plot.PlotOptions): string => plotOf(options).svg;

/** Values that differ by more than this factor go on a logarithmic axis. */
const LOG_RANGE = 100;

export interface Axis {
  options: Plot.ScaleOptions;
  domain: [number, number];
  /** Where a value lies along the axis, from 0 to 1. */
  position(value: number): number;
}

/** An axis that shows all the finite values. Errors start from zero; values of the solution need not. */
export function axisFor(values: Iterable<number | null | undefined>, style: NumberStyle): Axis {
  let [least, leastPositive, most] = [Infinity, Infinity, -Infinity];
  for (const value of values) {
    if (typeof value !== "number" || !Number.isFinite(value)) continue;
    least = Math.min(least, value);
    most = Math.max(most, value);
    if (value > 0) leastPositive = Math.min(leastPositive, value);
  }
  if (least > most) [least, most] = [0, 1];

  const log = least >= 0 && !style.precise && most > LOG_RANGE * leastPositive;
  const fromZero = least >= 0 && !style.precise;
  const margin = 0.08 * (most - (fromZero ? 0 : least) || Math.abs(most) || 1);
  const domain: [number, number] = log
    ? [leastPositive / 1.5, Math.min(most * 1.5, Number.MAX_VALUE)]
    : [fromZero ? 0 : least - margin, most + margin];
  const warp = log ? Math.log10 : (value: number) => value;
  const [start, end] = domain.map(warp);

  const decades = Math.floor(end) - Math.ceil(start) + 1;
  const step = Math.ceil(decades / 6);
  const ticks = log
    ? Array.from({ length: Math.ceil(decades / step) }, (_, i) => 10 ** (Math.ceil(start) + i * step))
    : 5;
  const tickFormat = (value: number) => formatNumber(value, style, 7);
  return {
    options: { type: log ? "log" : "linear", domain, ticks, tickFormat, clamp: true, grid: true, label: null },
    domain,
    position: (value) => (warp(Math.min(Math.max(value, domain[0]), domain[1])) - start) / (end - start),
  };
}

/** The title of an axis, under its middle. */
export const titled = (label: string): Plot.ScaleOptions => ({
  label: printable(label),
  labelAnchor: "center",
  labelArrow: false,
});

const limitLabel = (quantity: NumberStyle) => (limit: number) => printable(`limit ${formatExact(limit, quantity)}`);

/** The dashed line of a quantity's limit, if it has one, with its value. */
export function limitMarks(quantity: NumberStyle, along: "x" | "y"): Plot.Markish[] {
  const limits = quantity.limit === undefined ? [] : [quantity.limit];
  const label = { text: limitLabel(quantity), fill: INK, stroke: PAPER };
  return along === "x"
    ? [
        Plot.ruleX(limits, REFERENCE_LINE),
        Plot.text(limits, { ...label, x: Plot.identity, frameAnchor: "top", dy: -16 }),
      ]
    : [
        Plot.ruleY(limits, REFERENCE_LINE),
        Plot.text(limits, { ...label, y: Plot.identity, frameAnchor: "left", dx: 6, dy: -9 }),
      ];
}
