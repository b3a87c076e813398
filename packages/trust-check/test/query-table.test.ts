import {
  bracketColumns,
  cardText,
  createCard,
  QueryTable,
  runPlugins,
  validateCard,
  verifyCard,
  worstQueries,
} from "@rb/trust-check";
import fc from "fast-check";
import { expect, test } from "vitest";
import { judged, open, over, within } from "./judged.js";

const bracket = fc.constantFrom(within, open, over, { lower: 0, upper: Infinity }, Number.NaN);
const query = fc.record(
  {
    relativeL2: bracket,
    mine: bracket,
    converged: fc.boolean(),
    failed: fc.constant("it has a NaN"),
    calibrated: fc.record({ bound: fc.constantFrom(0.05, Infinity), outOfRange: fc.boolean() }),
    flows: fc.dictionary(fc.constantFrom("x-", "river"), bracket),
    frames: fc.constant([{ time: 1, max: within }]),
  },
  { requiredKeys: [] },
);

function tableOf(queries, start = 0) {
  const table = new QueryTable(queries.length, start);
  for (const [row, entry] of queries.entries()) table.set(row, entry);
  return table;
}

test("a table gives the card that a list gives, in whichever order its parts arrive", async () => {
  const coverage = { target: 0.9, needed: 2, against: "relativeL2" };
  const cardOf = (queries) =>
    judged({ queries, coverage, limits: { "relative-l2": 0.05 }, provenance: { createdAt: "" } });
  const property = fc.asyncProperty(fc.array(query), fc.array(query), async (first, second) => {
    const all = [...first, ...second];
    const joined = new QueryTable(all.length);
    joined.insert(first.length, structuredClone(tableOf(second, first.length).columns));
    joined.insert(0, structuredClone(tableOf(first).columns));

    const [fromList, fromTable, fromParts] = await Promise.all([all, tableOf(all).queries, joined.queries].map(cardOf));
    const text = [...cardText(fromTable)].join("");
    expect(JSON.parse(text)).toEqual(fromList);
    expect([...cardText(fromParts)].join("")).toBe(text);
    expect(worstQueries(fromTable, 3)).toEqual(worstQueries(fromList, 3));
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});

test("columns are read whole", () => {
  const table = new QueryTable(3, 10);
  table.set(0, { l2: { lower: 1, upper: 2 } });
  table.set(1, { converged: false });
  table.set(2, { l2: { lower: 3, upper: Infinity }, converged: true });
  expect([...table.column("l2.upper", Infinity)]).toEqual([2, Number.NaN, Infinity]);
  expect([...table.column("converged")]).toEqual([Number.NaN, 0, 1]);
  expect([...table.queries]).toEqual([
    { index: 10, status: "not_run", l2: { lower: 1, upper: 2 } },
    { index: 11, status: "not_run", converged: false },
    { index: 12, status: "not_run", converged: true, l2: { lower: 3, upper: null } },
  ]);
  expect([[...table.column("l2.lower")], table.keys("l2")]).toEqual([
    [1, Number.NaN, 3],
    ["lower", "upper"],
  ]);
  expect([...bracketColumns(table.queries, "l2").upper]).toEqual([2, Infinity, Infinity]);
});

test("stored queries are validated and verified in a table as in a list", async () => {
  const { queries, ...head } = await judged({ queries: [{ l2: within }, { l2: over }], limits: { l2: 0.05 } });
  const withLast = (last) => {
    const table = new QueryTable();
    for (const stored of [queries[0], { ...queries[1], ...last }]) table.push(stored);
    return { ...head, queries: table.queries };
  };
  expect(verifyCard(withLast({}))).toEqual([]);
  expect(verifyCard(withLast({ status: "supports" }))).toEqual([expect.stringContaining("queries[1].status")]);
  expect(() => validateCard(withLast({ l2: { lower: 0, upper: "1" } }))).toThrow("/queries/1/l2/upper");
});

test.each([
  (queries) => Object.assign(queries[0].l2, { upper: 0 }),
  (queries) => Object.assign(queries[0].frames[0], { time: 9 }),
  (queries) => queries.pop(),
  (queries) => Object.assign(queries, { 0: {} }),
])("a plug-in cannot alter a table: %#", async (edit) => {
  const draft = createCard({ queries: tableOf([{ l2: over, frames: [{ time: 1 }] }]).queries });
  const card = await runPlugins(draft, [{ name: "mine", check: ({ queries }) => edit(queries) }]);
  expect([...card.queries]).toEqual([{ index: 0, status: "not_run", l2: over, frames: [{ time: 1 }] }]);
});
