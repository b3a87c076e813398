import * as Plot from "@observablehq/plot";
import {
  bracketColumns,
  type Card,
  type Frame,
  fieldReader,
  findRow,
  hasQuantity,
  outputOf,
  worstQueries,
} from "@rb/trust-check";
import { formatNumber, formatValue } from "../numbers.js";
import { askedQuantities, labelWithUnit, type Quantity } from "../quantities.js";
import { present } from "../section.js";
import { axisFor, type Chart, INK, limitMarks, PAPER, svgOf, titled } from "./plot.js";

interface Rollout {
  index: number;
  frames: Frame[];
}

const MOST_POINTS = 200;
/** Told apart by colour-blind readers, and seen on both light and dark paper. */
const LINE_COLORS = ["#3b82d6", "#e07b1a", "#b65fb0", "#2fa4a9", "#8a8f99"];

/** The worst rollouts whose frames are on the card, in a query or in an exhibit. */
function rolloutsOf(card: Card): Rollout[] {
  const { queries, exhibits = [] } = card;
  if (!exhibits.some(({ frames }) => frames) && findRow(queries, fieldReader(queries, "frames")) < 0) return [];
  return worstQueries(card, LINE_COLORS.length).flatMap(({ index, frames: own }) => {
    const frames = Array.isArray(own)
      ? own
      : exhibits.find((exhibit) => exhibit.index === index && exhibit.frames)?.frames;
    return frames?.length ? [{ index, frames }] : [];
  });
}

/** A point spans the brackets of all the frames that it stands for. */
function pointsOf({ frames }: Rollout, quantity: string) {
  const { lower, upper } = bracketColumns(frames, quantity);
  const size = Math.ceil(frames.length / MOST_POINTS);
  return Array.from({ length: Math.ceil(frames.length / size) }, (_, i) => {
    const [from, to] = [i * size, Math.min((i + 1) * size, frames.length)];
    return {
      time: frames[to - 1].time,
      lower: Math.min(...lower.subarray(from, to)),
      upper: Math.max(...upper.subarray(from, to)),
    };
  });
}

function timeChart(card: Card, rollouts: Rollout[], quantity: Quantity): Chart {
  const lines = rollouts.map((rollout) => pointsOf(rollout, quantity.name));
  const axis = axisFor([quantity.limit, ...lines.flat().flatMap(({ lower, upper }) => [lower, upper])], quantity);
  const inView = (value: number) => Math.min(Math.max(value, axis.domain[0]), axis.domain[1]);
  const end = card.problem?.time?.end ?? Math.max(...lines.flat().map(({ time }) => time));
  const trusted = card.trustedUntil && card.trustedUntil < end ? [card.trustedUntil] : [];
  const edge = quantity.atLeast ? "lower" : "upper";

  const draw = (width: number) =>
    svgOf({
      width,
      height: 270,
      marginTop: 24,
      x: { domain: [0, end], ticks: width / 100, tickFormat: (time) => formatNumber(time, {}, 6), ...titled("time") },
      y: axis.options,
      marks: [
        ...lines
          .map((line, i) => {
            const points = line.map(({ time, lower, upper }) => ({ time, lower: inView(lower), upper: inView(upper) }));
            const color = LINE_COLORS[i];
            return [
              Plot.areaY(points, { x: "time", y1: "lower", y2: "upper", fill: color, fillOpacity: 0.25 }),
              Plot.line(points, { x: "time", y: edge, stroke: color }),
              Plot.dot(points.length <= 40 ? points : [], { x: "time", y: edge, fill: color, r: 2 }),
            ];
          })
          .reverse(),
        Plot.ruleX(trusted, { stroke: INK, strokeDasharray: "1 3" }),
        Plot.text(trusted, {
          x: Plot.identity,
          text: (time) => `trusted until ${formatValue(time)}`,
          frameAnchor: "top",
          textAnchor: trusted[0] > end / 2 ? "end" : "start",
          dy: -16,
          fill: INK,
          stroke: PAPER,
        }),
        limitMarks(quantity, "y"),
      ],
    });
  // In one frame an output has a value, and no smallest or largest.
  const label = (quantity.precise && outputOf(quantity.name)?.output) || quantity.label;
  const merged = lines.some((line) => line.length > MOST_POINTS / 2) && (card.problem?.time?.frames ?? 0) > MOST_POINTS;
  return {
    title: labelWithUnit(label, quantity.unit),
    caption: present(
      `A band is the bracket of each frame, and a line its ${edge} end.`,
      rollouts.length < card.queries.length && "These are the worst rollouts.",
      merged && "A point stands for several frames, and shows their extreme.",
    ).join(" "),
    legend: rollouts.map(({ index }, i) => ({ label: `query ${index}`, color: LINE_COLORS[i] })),
    draw,
  };
}

/** Each quantity that was asked about, against time. */
export function timeCharts(card: Card): Chart[] {
  const rollouts = rolloutsOf(card);
  return askedQuantities(card)
    .filter(({ name }) => rollouts.some(({ frames }) => hasQuantity(frames, name)))
    .map((quantity) => timeChart(card, rollouts, quantity));
}
