import * as Plot from "@observablehq/plot";
import { type Card, type Evidence, type Status, statusOf } from "@rb/trust-check";
import { countQueries } from "../numbers.js";
import { askedQuantities, labelWithUnit, type Quantity, quantityIn } from "../quantities.js";
import { limitBadge, present } from "../section.js";
import { type Series, seriesOf } from "../series.js";
import { type Axis, axisFor, type Chart, COLORS, INK, limitMarks, PAPER, svgOf, titled } from "./plot.js";

interface Bar {
  /** The ranks that it spans. */
  from: number;
  to: number;
  lower: number;
  upper: number;
  status: Status;
  /** Its worst query, and what that predicted. */
  index: number;
  predicted?: number;
  /** It has no finite upper end. */
  open?: boolean;
}

const MOST_BARS = 250;
const MOST_LABELLED = 12;

/** From best to worst. Neighbours of one status share a bar that spans all their brackets, so none is dropped. */
function barsOf(series: Series, statusAt: (row: number) => Status, atLeast?: boolean): Bar[] {
  const { lower, upper, count } = series;
  const reach = atLeast ? lower.map((end) => -end) : upper;
  const sorted = [...reach.keys()].filter((row) => !Number.isNaN(reach[row])).sort((a, b) => reach[a] - reach[b] || 0);
  const size = Math.ceil(count / MOST_BARS);
  const bars: Bar[] = [];
  for (let from = 0; from < count; from += size) {
    const to = Math.min(from + size, count);
    const rows = sorted.slice(from, to);
    const statuses = rows.map(statusAt);
    for (const status of new Set(statuses)) {
      const alike = rows.filter((_, i) => statuses[i] === status);
      const worst = alike[alike.length - 1];
      bars.push({
        from,
        to,
        lower: alike.reduce((least, row) => Math.min(least, lower[row]), Infinity),
        upper: alike.reduce((most, row) => Math.max(most, upper[row]), -Infinity),
        status,
        index: series.indexAt(worst),
        predicted: size > 1 ? undefined : series.at(worst).predicted,
      });
    }
  }
  return bars;
}

const colorOf = (bar: Bar) => COLORS[bar.status];
const isClosed = (bar: Bar) => !bar.open;
const PREDICTED = { r: 3, fill: INK, stroke: PAPER, strokeWidth: 1 };

/** A labelled row for each query, the worst on top. */
function rows(bars: Bar[], axis: Axis, quantity: Quantity, width: number): string {
  const marginTop = quantity.limit === undefined ? 8 : 24;
  return svgOf({
    width,
    height: marginTop + 26 * bars.length + 28,
    marginTop,
    marginBottom: 28,
    marginRight: 40,
    marginLeft: 50 + 8 * Math.max(...bars.map((bar) => String(bar.index).length)),
    x: { ...axis.options, ...(axis.options.type === "linear" && { ticks: width / 100 }) },
    y: {
      type: "band",
      reverse: true,
      label: null,
      tickSize: 0,
      padding: 0.3,
      tickFormat: (rank) => `query ${bars[rank].index}`,
    },
    marks: [
      Plot.ruleY(bars, { y: "from", strokeOpacity: 0.12 }),
      Plot.barX(bars, { y: "from", x1: "lower", x2: "upper", fill: colorOf, fillOpacity: 0.45 }),
      Plot.tickX(bars, { y: "from", x: "upper", stroke: colorOf, strokeWidth: 3, filter: isClosed }),
      Plot.dot(bars, { y: "from", x: "predicted", ...PREDICTED }),
      limitMarks(quantity, "x"),
    ],
  });
}

/** The queries side by side. The axis has no numbers, since ranks would be taken for the queries' own. */
function columns(bars: Bar[], axis: Axis, quantity: Quantity, width: number): string {
  const total = bars[bars.length - 1].to;
  const gap = total <= 60 ? 0.1 : 0;
  const span = { x1: (bar: Bar) => bar.from + gap, x2: (bar: Bar) => bar.to - gap };
  return svgOf({
    width,
    height: 240,
    marginBottom: 26,
    x: { domain: [0, total], ticks: [], ...titled(`${countQueries(total)}, sorted from best to worst`) },
    y: axis.options,
    marks: [
      Plot.rect(bars, { ...span, y1: "lower", y2: "upper", fill: colorOf, fillOpacity: 0.45 }),
      Plot.ruleY(bars, { ...span, y: "upper", stroke: colorOf, strokeWidth: 2, filter: isClosed }),
      Plot.dot(bars, { x: (bar) => (bar.from + bar.to) / 2, y: "predicted", ...PREDICTED, r: 2, strokeWidth: 0.5 }),
      Plot.text(bars.slice(-1), {
        x: "to",
        y: "upper",
        text: (bar) => `query ${bar.index}`,
        textAnchor: "end",
        dy: -10,
        fill: INK,
        stroke: PAPER,
      }),
      limitMarks(quantity, "y"),
    ],
  });
}

function bracketChart(card: Card, quantity: Quantity, bounds?: Evidence["bounds"]): Chart | undefined {
  const { name, label, limit, atLeast, unit } = quantity;
  const series = seriesOf(card, { quantity: name, bounds });
  // A calibrated bound in doubt is judged as no bound, but is still worth seeing.
  const judged = seriesOf(card, { quantity: name, bounds }, true);
  const statusAt = (row: number) => statusOf({ lower: judged.lower[row], upper: judged.upper[row] }, limit, atLeast);
  const merged = barsOf(series, statusAt, atLeast);
  if (merged.length === 0) return undefined;

  const axis = axisFor(
    [limit, ...merged.flatMap(({ lower, upper, predicted }) => [lower, upper, predicted])],
    quantity,
  );
  const inView = (value: number) => Math.min(Math.max(value, axis.domain[0]), axis.domain[1]);
  const bars = merged.map((bar) => ({
    ...bar,
    lower: inView(bar.lower),
    upper: inView(bar.upper),
    open: bar.upper === Infinity,
  }));
  const total = bars[bars.length - 1].to;
  return {
    title: labelWithUnit(label, unit),
    caption: present(
      name === "calibrated" &&
        "A bar ends at a query's calibrated bound. One that is refuted, out of range or withdrawn decides nothing.",
      bars.some(({ predicted }) => predicted !== undefined) && "A dot is the predicted value.",
      total > MOST_BARS && `A bar spans the brackets of up to ${countQueries(bars[0].to)}.`,
      bars.some((bar) => bar.open) && "A bar with no solid edge has no finite upper end.",
      total < series.upper.length && "Failed queries are left out.",
    ).join(" "),
    legend: [...new Set(bars.map((bar) => bar.status))].map((status) => ({
      label: limitBadge(status, atLeast).text,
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
    ...others.map((evidence) => bracketChart(card, quantityIn(card, evidence), evidence.bounds)),
  );
}
