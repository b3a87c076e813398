// One picture of an exhibit as SVG: the field with its axes and marks, and its scale.
import * as Plot from "@observablehq/plot";
import type { Exhibit, Picture } from "@rb/trust-check";
import { formatNumber } from "../numbers.js";
import { bytesOf, levelsOf, pngOf } from "./pixels.js";
import { COLORS, INK, plotOf, svgOf, titled } from "./plot.js";

type Range = [from: number, to: number];

const FRAME = { width: 272, marginLeft: 50, marginRight: 18, style: { fontSize: "11px" } };
const INNER_WIDTH = FRAME.width - FRAME.marginLeft - FRAME.marginRight;
/** A picture's height over its width is kept between these. */
const [FLATTEST, TALLEST] = [0.35, 1.5];

/** The outline of each kind of mark, about the point that it marks, which it leaves uncovered. */
export const MARKS = { "hot spot": "M0 -2L5 -12H-5Z", "largest error": "M-8 0a8 8 0 1 0 16 0a8 8 0 1 0 -16 0" };

type Box = Record<"x" | "y" | "width" | "height", number>;

/** An SVG element. Its attributes are numbers, base64 and our own words, so none needs escaping. */
const element = (tag: string, attributes: Record<string, string | number>): string =>
  `<${tag} ${Object.entries(attributes)
    .map(([name, value]) => `${name}="${value}"`)
    .join(" ")}/>`;

/** The plot with these elements drawn over it. */
const overlaid = (svg: string, elements: string[]): string =>
  `${svg.slice(0, -"</svg>".length)}${elements.join("")}</svg>`;

const image = (box: Box, href: string) => element("image", { ...box, href, preserveAspectRatio: "none" });

function meshLines({ x, y, width, height }: Box, lines: string): string {
  const bytes = new DataView(bytesOf(lines).buffer);
  const share = (at: number) => bytes.getUint16(at, true) / 0xffff;
  const point = (at: number) =>
    `${(x + width * share(at)).toFixed(1)} ${(y + height * (1 - share(at + 2))).toFixed(1)}`;
  const edges = Array.from({ length: bytes.byteLength >> 3 }, (_, i) => `M${point(8 * i)}L${point(8 * i + 4)}`);
  return element("path", { d: edges.join(""), fill: "none", stroke: "#909090", "stroke-width": 0.4 });
}

/** White on black, to be seen on any colour. `place` gives a point's position in the drawing. */
function marksOf({ marks = [] }: Exhibit, place: (at: number[]) => number[]): string[] {
  return marks
    .filter(({ name }) => Object.hasOwn(MARKS, name))
    .flatMap(({ name, at }) =>
      [
        { stroke: "black", "stroke-width": 2.8 },
        { stroke: "white", "stroke-width": 1.3 },
      ].map((pen) =>
        element("path", {
          ...pen,
          d: MARKS[name],
          fill: "none",
          "stroke-linejoin": "round",
          "data-mark": name,
          transform: `translate(${place(at).join(" ")})`,
        }),
      ),
    );
}

/** Released cards have no ranges, and were drawn by index, at a size that they do not record. */
function rangesOf({ ranges, axes }: Exhibit, { width, height }: Picture): Range[] {
  return [width, height]
    .slice(0, Math.max(axes.length, 1))
    .map((pixels, i) => (ranges?.[i] ? [ranges[i].from, ranges[i].to] : [0, pixels]));
}

function axisOptions(
  { axes, ranges, byIndex }: Exhibit,
  axis: number,
  domain: Range,
  pixels: number,
): Plot.ScaleOptions {
  const tickFormat = (value: number) => (byIndex && !Number.isInteger(value) ? "" : formatNumber(value, {}, 6));
  const ticks = !ranges ? [] : Math.max(2, Math.min(pixels / 60, byIndex ? Math.abs(domain[1] - domain[0]) : Infinity));
  return { domain, ticks, tickFormat, tickSize: 3, ...titled(axes[axis] ?? "") };
}

function valueScale({ scale, min, max }: Picture): Plot.ScaleOptions {
  const tickFormat = (value: number) => formatNumber(value, {}, 10);
  if (!(min < max))
    return {
      domain: [min - (Math.abs(min) || 1), min + (Math.abs(min) || 1)],
      ticks: [min],
      tickFormat: (value) => formatNumber(value, {}, 6),
      label: null,
    };
  if (scale !== "log" || min <= 0) return { domain: [min, max], ticks: 3, tickFormat, label: null };
  const [first, last] = [Math.ceil(Math.log10(min)), Math.floor(Math.log10(max))];
  const step = Math.ceil((last - first + 1) / 4);
  const ticks = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, i) => 10 ** (first + i * step));
  return { type: "log", domain: [min, max], ticks, tickFormat, label: null };
}

const aspectOf = ([across, up]: Range[]) => Math.abs((up[1] - up[0]) / (across[1] - across[0]));

/** Whether the picture is too flat or too tall to be drawn to scale. */
export function isStretched(exhibit: Exhibit): boolean {
  if (exhibit.axes.length < 2 || exhibit.byIndex || !exhibit.ranges || exhibit.pictures.length === 0) return false;
  const aspect = aspectOf(rangesOf(exhibit, exhibit.pictures[0]));
  return aspect < FLATTEST || aspect > TALLEST;
}

export const hasBlanks = (picture: Picture): boolean => levelsOf(picture).includes(0);

/** Plots that have been drawn, by their options. A page's pictures mostly share their axes, which are slow to draw. */
export type Drawn = Map<string, string>;

function drawnOnce(drawn: Drawn, options: Plot.PlotOptions): string {
  const key = JSON.stringify(options);
  const svg = drawn.get(key) ?? svgOf(options);
  drawn.set(key, svg);
  return svg;
}

const shareOf = ([from, to]: Range, value: number) => (value - from) / (to - from);

function heatmap(exhibit: Exhibit, picture: Picture, outlined: boolean, drawn: Drawn): string {
  const [across, up] = rangesOf(exhibit, picture);
  const height = INNER_WIDTH * Math.min(Math.max(aspectOf([across, up]) || 1, FLATTEST), TALLEST);
  const box = { x: FRAME.marginLeft, y: 18, width: INNER_WIDTH, height };
  const axes = drawnOnce(drawn, {
    ...FRAME,
    height: box.y + height + 32,
    marginTop: box.y,
    marginBottom: 32,
    x: axisOptions(exhibit, 0, across, INNER_WIDTH),
    y: { ...axisOptions(exhibit, 1, up, height), labelAnchor: "top" },
  });
  const field = overlaid(axes, [
    exhibit.blank === "outside" ? "" : element("rect", { ...box, fill: "url(#hatch)" }),
    image(box, pngOf(levelsOf(picture), picture.width, picture.scale)),
    outlined && exhibit.lines ? meshLines(box, exhibit.lines) : "",
    element("rect", { ...box, fill: "none", stroke: INK, "stroke-opacity": 0.3 }),
    ...marksOf(exhibit, ([x, y]) => [box.x + box.width * shareOf(across, x), box.y + height * (1 - shareOf(up, y))]),
  ]);
  const ramp = Uint8Array.from({ length: 64 }, (_, i) =>
    picture.min < picture.max ? 1 + Math.round((254 * i) / 63) : 128,
  );
  const scale = drawnOnce(drawn, {
    ...FRAME,
    height: 32,
    marginTop: 2,
    marginBottom: 21,
    x: { ...valueScale(picture), tickSize: 3 },
  });
  return field + overlaid(scale, [image({ ...box, y: 2, height: 9 }, pngOf(ramp, ramp.length, picture.scale))]);
}

function profile(exhibit: Exhibit, picture: Picture): string {
  const { width, scale, min, max } = picture;
  const ranges = rangesOf(exhibit, picture);
  const [from, to] = ranges[0];
  const valueAt = (share: number) => (scale === "log" ? min * (max / min) ** share : min * (1 - share) + max * share);
  const points = Array.from(levelsOf(picture).subarray(0, width), (level, i) => [
    from + ((to - from) * (i + 0.5)) / width,
    level === 0 ? Number.NaN : valueAt((level - 1) / 254),
  ]);
  const blanks = points.filter(([, value]) => Number.isNaN(value));
  const heightAt = ([x]: number[]) => {
    const value = points[Math.floor((width * (x - from)) / (to - from))]?.[1];
    return Number.isFinite(value) ? value : min;
  };
  const half = (to - from) / width / 2;
  const { svg, scale: scaleOf } = plotOf({
    ...FRAME,
    height: 170,
    marginTop: 10,
    marginBottom: 32,
    x: axisOptions(exhibit, 0, ranges[0], INNER_WIDTH),
    y: { ...valueScale(picture), inset: 8, tickSize: 3, grid: true },
    marks: [
      Plot.rect(blanks, { x1: ([x]) => x - half, x2: ([x]) => x + half, fill: "url(#hatch)" }),
      // Nodes with neighbouring numbers need not be neighbours, so no line joins them.
      exhibit.axes[0] === "node"
        ? Plot.dot(points, { fill: COLORS.not_run, r: 1.5 })
        : Plot.line(points, { stroke: COLORS.not_run }),
      Plot.frame({ strokeOpacity: 0.3 }),
    ],
  });
  return overlaid(
    svg,
    marksOf(exhibit, (at) => [scaleOf("x")?.apply(at[0]), scaleOf("y")?.apply(heightAt(at))]),
  );
}

/** A mesh's edges are drawn only when `outlined`, since they hide the colours under them. */
export const drawPicture = (exhibit: Exhibit, picture: Picture, outlined: boolean, drawn: Drawn): string =>
  exhibit.axes.length > 1 ? heatmap(exhibit, picture, outlined, drawn) : profile(exhibit, picture);
