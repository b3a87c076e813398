import { createCard, createExhibit, errorBoundPlugin, runPlugins } from "@rb/trust-check";

export const around = (value) => ({ lower: value * 0.97, upper: value * 1.03 });

/** Errors spread evenly from 1 % to 4 %, in scrambled order. */
export const queriesOf = (count, more = (_error, _index) => ({})) =>
  Array.from({ length: count }, (_, index) => {
    const error = 0.01 + (0.03 * ((index * 7919) % count)) / count;
    return { index, relativeL2: around(error), energy: around(error / 10), ...more(error, index) };
  });

export const problem = {
  shape: [32, 32],
  scheme: "cell-harmonic",
  relativeTo: "the exact solution on this grid",
  defaults: { source: "1", boundary: "0 on every side" },
};

export const cardOf = (input, plugins = []) =>
  runPlugins(createCard({ problem, measure: "relative-l2", ...input }), [errorBoundPlugin, ...plugins]);

export function exhibitOf(index, shape, name = "k") {
  const data = Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(i / 7));
  const field = { shape, data };
  return createExhibit(index, [
    { name, field },
    { name: "prediction", field },
    { name: "error", field, signed: true },
  ]);
}

/** Most calibrated bounds lie below their brackets. */
export const brokenCard = (count) =>
  cardOf({
    queries: queriesOf(count, (_, i) => ({ calibrated: { bound: 0.012 + (i % 97) / 1e4, outOfRange: i === 0 } })),
    limits: { "relative-l2": 0.05 },
    coverage: { target: 0.9, needed: Math.floor(0.85 * count), against: "relativeL2" },
    exhibits: [exhibitOf(0, [32, 32])],
  });

export const MARKUP =
  '</script><img src=x onerror=alert(1)> ]]> a|b \u001b[31m\u009b\u0000 "q" & [l](http://x) **b**\n# h';

/** A card with MARKUP in every place that holds a user's text. */
export const markupCard = () =>
  cardOf(
    {
      problem: {
        ...problem,
        file: MARKUP,
        scheme: MARKUP,
        equation: MARKUP,
        relativeTo: MARKUP,
        given: { [MARKUP]: MARKUP },
        defaults: { [MARKUP]: MARKUP },
      },
      queries: queriesOf(3, (error) => ({
        [MARKUP]: around(error),
        flows: { [MARKUP]: around(1) },
        calibrated: { bound: 0.03 },
        continuum: { unavailable: MARKUP },
      })),
      checks: [
        {
          name: MARKUP,
          basis: "guaranteed",
          status: "supports",
          critical: true,
          summary: MARKUP,
          evidence: {
            quantity: MARKUP,
            limit: 1,
            passRate: 1,
            counts: { supports: 3, contradicts: 0, inconclusive: 0 },
          },
        },
      ],
      coverage: { target: 0.9, needed: 1, against: MARKUP, note: MARKUP },
      audit: {
        bestScheme: MARKUP,
        schemes: [{ scheme: MARKUP, distance: 1 }],
        findings: [{ message: MARKUP, fix: MARKUP }],
      },
      hints: [MARKUP],
      provenance: { inputs: [{ path: MARKUP, sha256: "0".repeat(64) }], options: { [MARKUP]: [MARKUP] } },
      exhibits: [{ ...exhibitOf(0, [4, 4], MARKUP), slice: MARKUP, axes: [MARKUP, MARKUP] }, exhibitOf(1, [9], MARKUP)],
    },
    [{ name: MARKUP, check: () => Promise.reject(new Error(MARKUP)) }],
  );
