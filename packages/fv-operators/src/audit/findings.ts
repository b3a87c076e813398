import type { Match } from "./comparison.js";
import {
  line,
  mapped,
  precisionAt,
  roundedMap,
  shortest,
  type Written,
  withAxes,
  withLevels,
} from "./problem-lines.js";
import { type LabelledSample, type Reading, type Swap, stretchedGrid } from "./reading.js";
import type { Traits } from "./traits.js";

export interface Finding {
  kind: "scheme" | "scale" | "offset" | "source" | "domain-size" | "swapped-axes" | "levels" | "maximum-principle";
  message: string;
  /** Problem-file lines. A line includes what earlier findings changed in the same key. */
  mend: string[];
  /** Explains the same misfit as the finding before it: apply only one of them. */
  alternative?: true;
  values: Record<string, number>;
}

/** Puts the slips of an explanation into words, and into the lines that mend them. */
export class SlipWriter {
  readonly #sample: LabelledSample;
  readonly #traits: Traits;
  readonly #match: Match;
  readonly #written: Written;

  constructor(sample: LabelledSample, traits: Traits, match: Match, written: Written) {
    this.#sample = sample;
    this.#traits = traits;
    this.#match = match;
    this.#written = { ...written };
  }

  findings({ swap, levels, source, stretch }: Reading): Finding[] {
    const found: Finding[] = [];
    if (swap) found.push(this.#swap(swap));
    if (levels) found.push(this.#levels(levels.stored, levels.values));
    if (source !== undefined) found.push(...this.#sourceOrSize(source));
    if (stretch) found.push(this.#size(stretch));
    return [...found, ...this.#affine()];
  }

  #round(value: number): number {
    return shortest(value, precisionAt(this.#match.distance / this.#match.spread) * Math.abs(value));
  }

  #rewrite(key: keyof Written, value: unknown): string {
    this.#written[key] = value;
    return line(key, value);
  }

  #swap({ keys, order }: Swap): Finding {
    const actual = { ...this.#sample.spec, truth: this.#sample.truth };
    const mend = keys.map((key) => this.#rewrite(key, withAxes(this.#written[key], actual[key], order)));
    const advice = keys.includes("truth") ? " A prediction stored like the labels needs the same axes." : "";
    return { kind: "swapped-axes", message: `The axes of ${keys.join(", ")} are swapped.${advice}`, mend, values: {} };
  }

  #levels(stored: number[], fitted: number[]): Finding {
    const values = fitted.map((value) => this.#round(value));
    const [low, high] = [Math.min(...fitted), Math.max(...fitted)];
    const [first, second] = stored.map((value) => Number(value.toPrecision(7)));
    const caveat = this.#traits.scaleFree
      ? " The labels fix only the contrast: a common factor trades against the source and the labels' scale."
      : "";
    const message =
      `The labels fit best when k's stored values ${first} and ${second} stand for ${values[0]} and ${values[1]}, ` +
      `a contrast of ${Number((high / low).toPrecision(3))}.${caveat}`;
    const mend = [this.#rewrite("k", withLevels(this.#written.k, stored, values))];
    return { kind: "levels", message, mend, values: { contrast: high / low, low, high } };
  }

  /** A domain L times as large acts as a source L^2 times as large, when nothing else sets a length. */
  #sourceOrSize(fitted: number): Finding[] {
    const { spec, truth } = this.#sample;
    const declared = spec.source ?? 1;
    const factor = this.#round(fitted);
    const value = declared === 0 ? factor : typeof declared === "number" ? this.#round(declared * fitted) : undefined;
    const source: Finding = {
      kind: "source",
      message: `The labels fit a source ${value === undefined ? `${factor} times the declared one` : `of ${value}`}.`,
      mend: [line("source", value ?? mapped(this.#written.source, { scale: factor, offset: 0 }))],
      values: value === undefined ? { factor } : { source: value },
    };
    if (!this.#traits.scaleFree || declared === 0 || factor <= 0) return [source];
    return [source, { ...this.#size(truth.shape.map(() => Math.sqrt(fitted))), alternative: true }];
  }

  #size(stretch: number[]): Finding {
    const exact = stretchedGrid(this.#sample.spec, stretch);
    const factors = stretch.map((factor) => this.#round(factor));
    const size = "size" in exact ? exact.size.map((length) => this.#round(length)) : undefined;
    const words = size
      ? `of size ${size.join(" x ")}`
      : `whose widths are ${factors.join(", ")} times the declared ones`;
    return {
      kind: "domain-size",
      message: `The labels fit a domain ${words}.`,
      mend: [line("grid", size ? { size } : stretchedGrid(this.#sample.spec, factors))],
      values: Object.fromEntries(stretch.map((factor, axis) => ["xyz"[axis], factor])),
    };
  }

  #affine(): Finding[] {
    const { freedom } = this.#match;
    if (!freedom.scale && !freedom.offset) return [];
    const { scale, offset, slip, formula } = roundedMap(this.#match);
    const finding: Finding = {
      kind: freedom.scale ? "scale" : "offset",
      message: `The labels carry ${slip}: they fit when read as ${formula}. A prediction trained on them needs the same.`,
      mend: [this.#rewrite("truth", mapped(this.#written.truth, { scale, offset }))],
      values: { scale, offset },
    };
    if (freedom.offset || !this.#traits.proportional) return [finding];
    return [
      finding,
      ...this.#sourceOrSize(1 / this.#match.scale).map((same): Finding => ({ ...same, alternative: true })),
    ];
  }
}
