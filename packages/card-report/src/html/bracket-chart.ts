import * as Plot from "@observablehq/plot";
import { type Bracket, bracketsOf, type Card, type Evidence, type Status, statusOf } from "@rb/trust-check";
import { countQueries, formatExact } from "../numbers.js";
import { askedQuantities, calibratedBounds, type Quantity, quantityIn } from "../quantities.js";
import { present } from "../section.js";
import { axisFor, type Chart, COLORS, INK, svgOf } from "./plot.js";

interface Bar {
  /** The ranks that it spans. */
  from: number;
  to: number;
  lower: number;
  upper: number;
  status: Status;
  label: string;
}

const MOST_BARS = 160;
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
  const few = total <= MOST_LABELLED;
  const padding = few ? Math.max(0, 5 - total) / 2 : 0;
  const gap = few ? 0.3 : total <= 60 ? 0.1 : 0;
  const span = { x1: (bar: Bar) => bar.from + gap, x2: (bar: Bar) => bar.to - gap };
  const color = (bar: Bar) => COLORS[bar.status];
  const x: Plot.ScaleOptions = few
    ? { ticks: bars.map((bar) => bar.from + 0.5), tickFormat: (rank) => bars[Math.floor(rank)].label, label: "query" }
    : { ticks: 5, label: `${countQueries(total)}, from best to worst` };

  const draw = (width: number) =>
    svgOf({
      width,
      height: 250,
      x: { ...x, domain: [-padding, total + padding], labelAnchor: "center", labelArrow: false },
      y: axis.options,
      marks: [
        Plot.rect(bars, { ...span, y1: "lower", y2: "upper", fill: color, fillOpacity: 0.45 }),
        Plot.ruleY(bars, { ...span, y: "upper", stroke: color, strokeWidth: 2, filter: (bar) => !bar.open }),
        limit === undefined
          ? null
          : [
              Plot.ruleY([limit], { stroke: INK, strokeDasharray: "5 4" }),
              Plot.text([`limit ${formatExact(limit, quantity)}`], {
                y: limit,
                frameAnchor: "left",
                dx: 6,
                dy: -9,
                fill: INK,
                stroke: "white",
              }),
            ],
      ],
    });

  return {
    title: quantity.label,
    caption: present(
      calibrated
        ? "Each bar reaches up to a query's calibrated bound."
        : "Each bar is a query's bracket, and the dark edge its upper end.",
      total > MOST_BARS && `A bar spans up to ${countQueries(bars[0].to)}.`,
      bars.some((bar) => bar.open) && "A bar that runs to the top has no finite upper end.",
    ).join(" "),
    legend: [...new Set(bars.map((bar) => bar.status))].map((status) => ({
      label: LEGEND[status],
      color: COLORS[status],
    })),
    draw,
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
