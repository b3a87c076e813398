import * as Plot from "@observablehq/plot";
import { bracketOf, type Card, type Coverage, type Status, statusOf } from "@rb/trust-check";
import { coverageRange, coverageTarget } from "../calibration.js";
import { formatShare } from "../numbers.js";
import { printable } from "../printable.js";
import { quantityNamed } from "../quantities.js";
import { present } from "../section.js";
import { axisFor, type Chart, COLORS, REFERENCE_LINE, svgOf } from "./plot.js";

interface Point {
  bound: number;
  lower: number;
  upper: number;
  status: Status;
}

const MOST_POINTS = 500;
const LEGEND: [Status, string][] = [
  ["supports", "covered"],
  ["contradicts", "refuted"],
  ["inconclusive", "undecided"],
];

/** One point for each patch of the plane and status. Unlike a sample, this keeps every outlier. */
function thin(points: Point[], position: (value: number) => number): Point[] {
  let kept = points;
  for (let patches = 120; kept.length > MOST_POINTS; patches *= 0.75) {
    const patch = (value: number) => Math.floor(position(value) * patches);
    kept = [
      ...new Map(kept.map((point) => [`${point.status} ${patch(point.bound)} ${patch(point.upper)}`, point])).values(),
    ];
  }
  return kept;
}

function boundsChart(card: Card, against: string): Chart | undefined {
  const all = card.queries.flatMap((query): Point[] => {
    const bound = query.calibrated?.bound ?? null;
    const bracket = bracketOf(query, against);
    if (bound === null || !bracket || bracket.upper === null) return [];
    return [{ bound, lower: bracket.lower ?? 0, upper: bracket.upper, status: statusOf(bracket, bound) }];
  });
  if (all.length === 0) return undefined;

  const values = all.flatMap(({ bound, upper }) => [bound, upper]);
  const axis = axisFor(values, quantityNamed(card, "calibrated"));
  const inView = (value: number) => Math.max(value, axis.domain[0]);
  const points = thin(all, axis.position).map((p) => ({
    ...p,
    bound: inView(p.bound),
    lower: inView(p.lower),
    upper: inView(p.upper),
  }));
  const color = (point: Point) => COLORS[point.status];

  const draw = (width: number) =>
    svgOf({
      width,
      height: 300,
      marginTop: 32,
      x: { ...axis.options, label: "calibrated bound", labelAnchor: "center", labelArrow: false },
      y: { ...axis.options, label: printable(quantityNamed(card, against).label), labelArrow: false },
      marks: [
        Plot.line(axis.domain, { x: Plot.identity, y: Plot.identity, ...REFERENCE_LINE }),
        Plot.ruleX(points, {
          x: "bound",
          y1: "lower",
          y2: "upper",
          stroke: color,
          strokeOpacity: 0.5,
          strokeWidth: 1.5,
        }),
        Plot.dot(points, { x: "bound", y: "upper", fill: color, r: points.length > 50 ? 1.8 : 3.5, fillOpacity: 0.8 }),
      ],
    });
  return {
    title: "calibrated bound against the bracket",
    caption: present(
      "A bracket wholly above the diagonal refutes its calibrated bound.",
      points.length < all.length && "Points that overlap are drawn once.",
      all.length < card.queries.length && "Queries with no finite bound are left out.",
    ).join(" "),
    legend: LEGEND.map(([status, label]) => ({ label, color: COLORS[status] })),
    draw,
  };
}

function coverageChart(coverage: Coverage): Chart {
  const { lower, upper, target, needed, total, status } = coverage;
  const color = COLORS[status === "holds" ? "supports" : status === "BROKEN" ? "contradicts" : "inconclusive"];
  const threshold = needed / total;
  const band = { y1: 0.34, y2: 0.64, fill: color };
  const label = (text: string, x: number, options: Plot.TextOptions) =>
    Plot.text([text], { x, textAnchor: x > 0.5 ? "end" : "start", dx: x > 0.5 ? -6 : 6, ...options });

  const draw = (width: number) =>
    svgOf({
      width,
      height: 190,
      marginTop: 20,
      marginLeft: 16,
      x: {
        domain: [0, 1],
        ticks: 5,
        tickFormat: formatShare,
        label: "share of queries covered",
        labelAnchor: "center",
        labelArrow: false,
      },
      y: { domain: [0, 1], axis: null },
      marks: [
        Plot.rect([0], { x1: 0, x2: threshold, y1: 0, y2: 1, fill: "#f1f3f6" }),
        Plot.rect([0], { ...band, x1: 0, x2: lower }),
        Plot.rect([0], { ...band, x1: lower, x2: upper, fillOpacity: 0.35 }),
        Plot.ruleX([target], REFERENCE_LINE),
        label(`target ${coverageTarget(coverage)}`, target, { y: 1, dy: -8 }),
        label(`${coverageRange(coverage)} covered`, 0, { y: 0.76, fill: color, fontWeight: 600 }),
      ],
    });
  const caption = "Dark is proven covered, pale undecided. A bar that ends in the grey is improbably short: BROKEN.";
  return { title: "coverage against its target", caption, legend: [], draw };
}

export function calibrationCharts(card: Card): Chart[] {
  const { coverage } = card;
  if (coverage?.against === undefined || coverage.total === 0) return [];
  return present(boundsChart(card, coverage.against), coverageChart(coverage));
}
