import type { Finding } from "../findings.js";
import { mapped } from "../problem-lines.js";
import { assuming, type Cause } from "../reading.js";
import { dot } from "../reductions.js";
import { mapValue, withKeys } from "../sample.js";
import { domainSize } from "./domain-size.js";
import { misfitOf } from "./estimators.js";

/** Its value multiplies the source; a source of zero is replaced by it. */
export const source: Cause<number> = {
  name: "another source",
  stage: 2,
  cost: 1,
  overrules: true,
  // In a proportional problem a wrong source is a scale on the labels, which every reading already tries.
  propose: (_, { proportional }) => (proportional ? [] : [1]),

  /** The solution is linear in the source, so two solves settle its factor. */
  estimate(samples, reading, freedom) {
    const [none, whole] = [0, 1].map((factor) => {
      return misfitOf(samples, assuming(reading, source, factor), { scale: false, offset: freedom.offset });
    });
    if (!none || !whole) return reading;
    const slope = none.map((entry, row) => entry - whole[row]);
    const factor = dot(none, slope) / dot(slope, slope);
    return Number.isFinite(factor) ? assuming(reading, source, factor) : reading;
  },

  apply(sample, factor) {
    const given = sample.spec.source ?? 1;
    return withKeys(sample, { source: given === 0 ? factor : mapValue(given, (f) => f * factor) });
  },

  describe(fitted, writer) {
    const { spec, truth } = writer.sample;
    const declared = spec.source ?? 1;
    const factor = writer.round(fitted);
    const isNumber = typeof declared === "number" && !["string", "object"].includes(typeof writer.written.source);
    const value = isNumber ? writer.round((declared || 1) * fitted) : undefined;
    const found: Finding = {
      kind: "source",
      message: `The labels fit a source ${value === undefined ? `${factor} times the declared one` : `of ${value}`}.`,
      mend: writer.rewrite("source", value ?? mapped(writer.written.source, { scale: factor, offset: 0 })),
      values: value === undefined ? { factor } : { source: value },
    };
    if (!writer.traits.scaleFree || declared === 0 || factor <= 0) return [found];
    // A domain L times as large acts as a source L^2 times as large, when nothing else sets a length.
    const stretch = truth.shape.map(() => Math.sqrt(fitted));
    return [found, { ...domainSize.describe(stretch, writer.aside())[0], alternative: true }];
  },
};

/** Apart from `source`, as it has no number to fit, and so goes with a scale on the labels. */
export const noSource: Cause<0> = {
  ...source,
  name: "no source",
  propose: ({ spec }, { proportional }, present) => (proportional || spec.source === 0 || present === 0 ? [] : [0]),
  estimate: undefined,
  describe: (_, writer) => [
    {
      kind: "source",
      message: "The labels fit a source of 0.",
      mend: writer.rewrite("source", 0),
      values: { source: 0 },
    },
  ],
};
