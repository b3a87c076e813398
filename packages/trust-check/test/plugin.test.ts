import { createCard, errorBoundPlugin, limitCheck, measureSample, runPlugins, verifyCard } from "@rb/trust-check";
import { expect, test } from "vitest";

/** The card is APPROVED but for the plug-in. */
function run(plugin, limits = {}) {
  const query = { relativeL2: { lower: 0.01, upper: 0.02 } };
  measureSample(plugin, { values: [3, -2] }, query);
  return runPlugins(createCard({ queries: [query], limits: { "relative-l2": 0.05, ...limits } }), [
    plugin,
    errorBoundPlugin,
  ]);
}

const fine = { name: "fine", basis: "guaranteed", status: "supports" };
const checking = (check) => ({ name: "mine", check });
const measuring = (measure) => ({ name: "mine", measure, check: () => fine });
const fail = (thrown) => {
  throw thrown;
};

test("a plug-in measures each query, and its limit decides", async () => {
  const plugin = {
    name: "undershoot",
    measure: ({ values }) => ({ undershoot: -Math.min(...values) }),
    check: async (card) =>
      limitCheck(card, { name: "undershoot", quantity: "undershoot", limit: card.limits.undershoot }),
  };
  const cards = await Promise.all([{}, { undershoot: 2 }, { undershoot: 1 }].map((limits) => run(plugin, limits)));
  expect(cards.map((card) => card.decision)).toEqual(["APPROVED", "APPROVED", "REJECT"]);
  expect(cards[0].queries[0].undershoot).toEqual({ lower: 2, upper: 2 });
  expect(cards.flatMap(verifyCard)).toEqual([]);
});

const circular = { ...fine, details: {} };
circular.details.self = circular;

test.each([
  ["is nothing", undefined],
  ["has no check", { name: "mine" }],
  ["throws", checking(() => fail(new Error("no")))],
  ["throws null", checking(() => fail(null))],
  ["throws what cannot be printed", checking(() => fail(Object.create(null)))],
  ["rejects", checking(() => Promise.reject(new Error("no")))],
  ["returns nothing", checking(() => {})],
  ["returns true", checking(() => true)],
  ["returns no checks", checking(() => [])],
  ["returns a hole", checking(() => [fine, undefined])],
  ["invents a status", checking(() => ({ ...fine, status: "APPROVED" }))],
  ["misspells a key", checking(() => ({ ...fine, critcal: true }))],
  ["returns a cycle", checking(() => circular)],
  ["reports an error, but supports", checking(() => ({ ...fine, error: "no" }))],
  [
    "belies its evidence",
    checking((card) => ({ ...limitCheck(card, { name: "x", quantity: "relativeL2", limit: 0 }), ...fine })),
  ],
  ["edits a bracket", checking((card) => Object.assign(card.queries[0].relativeL2, { upper: 0.01 }) && fine)],
  ["edits a limit", checking((card) => Object.assign(card.limits, { "relative-l2": 1 }) && fine)],
  ["throws in measure", measuring(() => fail(new Error("no")))],
  ["measures nothing", measuring(() => {})],
  ["measures later", measuring(() => Promise.reject(new Error("no")))],
  ["measures text", measuring(() => ({ mine: "small" }))],
  ["replaces a bracket", measuring(() => ({ relativeL2: 0 }))],
  ["takes a reserved name", measuring(() => ({ calibrated: 0 }))],
])("a plug-in that %s bars approval", async (_, plugin) => {
  const card = await run(plugin);
  expect(card.decision).toBe("REVIEW");
  expect(card.checks.filter((check) => check.error)).toHaveLength(1);
  expect(card.queries[0].relativeL2).toEqual({ lower: 0.01, upper: 0.02 });
  expect(verifyCard(card)).toEqual([]);
});

test("a measured NaN supports no limit", async () => {
  const check = (card) => limitCheck(card, { name: "x", quantity: "x", limit: 1 });
  const card = await run({ name: "x", measure: () => ({ x: Number.NaN }), check });
  expect([card.checks[0].status, card.decision]).toEqual(["inconclusive", "REVIEW"]);
});
