import * as Plot from "@observablehq/plot";
import { type Bracket, bracketsOf, type Card, type Evidence, type Status, statusOf } from "@rb/trust-check";
import { countQueries, formatExact } from "../numbers.js";
import { askedQuantities, calibratedBounds, type Quantity, quantityIn } from "../quantities.js";
import { present } from "../section.js";
import { type Axis, axisFor, type Chart, COLORS, INK, REFERENCE_LINE, svgOf } from "./plot.js";

interface Bar {
  /** The ranks that it spans. */
  from: number;
  to: number;
  lower: number;
  upper: number;
  status: Status;
  label: string;
  /** It has no finite upper end. */
  open?: boolean;
}

const MOST_BARS = 250;
const MOST_LABELLED = 12;
const LEGEND: Record<Status, string> = {
  supports: "within the limit",
  contradicts: "over the limit",
  inconclusive: "undecided",
  not_run: "no limit set",
};

/** Sorted by upper end. Neighbours of one status share a bar that spans all their brackets, so none is dropped. */
function barsOf(items: Omit<Bar, "from" | "to">[]): Bar[] {
  const sorted = items.toSorted((a, b) => (a.upper < b.upper ? -1 : a.upper > b.upper ? 1 : 0));
  const size = Math.ceil(sorted.length / MOST_BARS);
  const bars: Bar[] = [];
  for (let from = 0; from < sorted.length; from += size) {
    const to = Math.min(from + size, sorted.length);
    const byStatus = new Map<Status, Bar>();
    for (const item of sorted.slice(from, to)) {
      const lower = Math.min(item.lower, byStatus.get(item.status)?.lower ?? Infinity);
      byStatus.set(item.status, { ...item, from, to, lower });
    }
    bars.push(...byStatus.values());
  }
  return bars;
}

const colorOf = (bar: Bar) => COLORS[bar.status];
const isClosed = (bar: Bar) => !bar.open;
const limitLabel = (quantity: Quantity) => (limit: number) => `limit ${formatExact(limit, quantity)}`;

/** A labelled row for each query, the worst on top. */
function rows(bars: Bar[], axis: Axis, quantity: Quantity, width: number): string {
  const limits = quantity.limit === undefined ? [] : [quantity.limit];
  const marginTop = limits.length > 0 ? 24 : 8;
  return svgOf({
    width,
    height: marginTop + 26 * bars.length + 28,
    marginTop,
    marginBottom: 28,
    marginLeft: 34 + 8 * Math.max(...bars.map((bar) => bar.label.length + 2)),
    x: axis.options,
    y: {
      type: "band",
      reverse: true,
      label: null,
      tickSize: 0,
      padding: 0.3,
      tickFormat: (rank) => `query ${bars[rank].label}`,
    },
    marks: [
      Plot.ruleY(bars, { y: "from", stroke: "#e3e7ed" }),
      Plot.barX(bars, { y: "from", x1: "lower", x2: "upper", fill: colorOf, fillOpacity: 0.45 }),
      Plot.tickX(bars, { y: "from", x: "upper", stroke: colorOf, strokeWidth: 3, filter: isClosed }),
      Plot.ruleX(limits, REFERENCE_LINE),
      Plot.text(limits, { x: Plot.identity, text: limitLabel(quantity), frameAnchor: "top", dy: -16 }),
    ],
  });
}

/** The queries side by side, in order of their upper ends. */
function columns(bars: Bar[], axis: Axis, quantity: Quantity, width: number): string {
  const limits = quantity.limit === undefined ? [] : [quantity.limit];
  const total = bars[bars.length - 1].to;
  const gap = total <= 60 ? 0.1 : 0;
  const span = { x1: (bar: Bar) => bar.from + gap, x2: (bar: Bar) => bar.to - gap };
  const label = `${countQueries(total)}, from best to worst`;
  return svgOf({
    width,
    height: 250,
    x: { domain: [0, total], ticks: width / 110, label, labelAnchor: "center", labelArrow: false },
    y: axis.options,
    marks: [
      Plot.rect(bars, { ...span, y1: "lower", y2: "upper", fill: colorOf, fillOpacity: 0.45 }),
      Plot.ruleY(bars, { ...span, y: "upper", stroke: colorOf, strokeWidth: 2, filter: isClosed }),
      Plot.ruleY(limits, REFERENCE_LINE),
      Plot.text(limits, {
        y: Plot.identity,
        text: limitLabel(quantity),
        frameAnchor: "left",
        dx: 6,
        dy: -9,
        fill: INK,
        stroke: "white",
      }),
    ],
  });
}

function bracketChart(card: Card, quantity: Quantity, evidence?: Evidence): Chart | undefined {
  const judged = bracketsOf(evidence ?? { quantity: quantity.name }, card.queries);
  if (judged.length === 0) return undefined;
  // A calibrated bound in doubt is judged as no bound, but is still worth seeing.
  const calibrated = quantity.name === "calibrated";
  const drawn: Bracket[] = calibrated ? calibratedBounds(card) : judged;
  const { limit } = quantity;
  const merged = barsOf(
    drawn.map(({ lower, upper }, i) => ({
      lower: lower ?? -Infinity,
      upper: upper ?? Infinity,
      status: statusOf(judged[i], limit),
      label: String(evidence?.bounds ? i : card.queries[i].index),
    })),
  );
  const axis = axisFor(
    [limit, ...merged.flatMap(({ lower, upper }) => [lower, upper].filter(Number.isFinite))],
    quantity,
  );
  const inView = (value: number) => Math.min(Math.max(value, axis.domain[0]), axis.domain[1]);
  const bars = merged.map((bar) => ({
    ...bar,
    lower: inView(bar.lower),
    upper: inView(bar.upper),
    open: bar.upper === Infinity,
  }));

  const total = judged.length;
  return {
    title: quantity.label,
    caption: present(
      calibrated
        ? "A bar ends at a query's calibrated bound. One that is refuted, out of range or withdrawn decides nothing."
        : "A bar is a bracket; its dark edge is the upper end.",
      total > MOST_BARS && `Here each spans up to ${countQueries(bars[0].to)}.`,
      bars.some((bar) => bar.open) && "A bar with no dark edge has no finite upper end.",
    ).join(" "),
    legend: [...new Set(bars.map((bar) => bar.status))].map((status) => ({
      label: LEGEND[status],
      color: COLORS[status],
    })),
    draw: (width) => (total <= MOST_LABELLED ? rows : columns)(bars, axis, quantity, width),
  };
}

/** A chart for each quantity that was asked about, and for each check that rests on other bounds. */
export function bracketCharts(card: Card): Chart[] {
  const asked = askedQuantities(card);
  const others = card.checks.flatMap(({ evidence, critical }) =>
    evidence && (evidence.bounds || (evidence.quantity === "calibrated" && (critical || asked.length === 0)))
      ? [evidence]
      : [],
  );
  return present(
    ...asked.map((quantity) => bracketChart(card, quantity)),
    ...others.map((evidence) => bracketChart(card, quantityIn(evidence), evidence)),
  );
}
