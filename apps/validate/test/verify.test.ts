import { appendFileSync, cpSync, existsSync, rmSync } from "node:fs";
import { createCard, errorBoundPlugin, runPlugins } from "@rb/trust-check";
import { validate, verify } from "@rb/validate";
import { expect, test } from "vitest";
import { builtInPlugins } from "../src/engine/verdict/built-in.js";
import { field, withCard, workspace } from "./workspace.js";

test("verify passes an intact card, also in a copy of the project, and fails on a changed or missing input", () => {
  const w = withCard();
  const copy = workspace();
  cpSync(w.folder, copy.folder, { recursive: true });
  expect(workspace().run("verify", copy.path("cards/card.json")).status).toBe(0);
  appendFileSync(copy.path("darcy.yaml"), "source: 2\n");
  expect(copy.run("verify cards/card.json")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("darcy.yaml has changed"),
  });
  expect(copy.run("verify cards/card.json --base", w.folder).status).toBe(0);
  rmSync(w.path("heldout.npz"));
  expect(w.run("verify cards/card.json")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("heldout.npz is missing"),
  });
});

test("verify fails on a changed decision, and report will not render it", () => {
  const w = withCard();
  w.write("forged.json", { ...w.card, decision: "APPROVED" });
  expect(w.run("verify forged.json")).toMatchObject({ status: 1, stderr: expect.stringContaining("decision") });
  expect(w.refusal("report forged.json")).toContain("altered");
  w.write("other.json", { hello: 1 });
  expect(w.refusal("verify other.json")).toContain("other.json");
});

test("verify fails on a changed limit or pass rate, and on a check that was dropped or turned", () => {
  const w = workspace("darcy");
  w.run("check darcy.yaml --queries 0:3 --limit 10% --truth heldout.npz:u_fno --out card.json");
  const card = JSON.parse(w.read("card.json"));
  expect([card.decision, w.run("verify card.json").status]).toEqual(["REVIEW", 0]);
  const others = card.checks.filter(({ status }) => status !== "contradicts");
  const turned = card.checks.map((check) => (others.includes(check) ? check : { ...check, status: "supports" }));
  for (const edit of [
    { limits: { "relative-l2": 0.001 } },
    { passRate: 0.5 },
    { decision: "APPROVED", checks: others },
    { decision: "APPROVED", checks: turned },
  ]) {
    w.write("forged.json", { ...card, ...edit });
    expect(w.run("verify forged.json")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is missing or changed"),
    });
  }
});

test("report renders a stored card as check did, with its five exhibits", () => {
  const w = withCard();
  expect(w.card.exhibits).toHaveLength(5);
  expect(w.run("report cards/card.json --html second.html --markdown -")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("REJECT"),
  });
  expect(w.read("second.html")).toBe(w.read("first.html"));
});

/** An edited card whose checks, statuses and decision follow from the edit, so that only its inputs can expose it. */
async function forged(card, edit) {
  const copy = structuredClone(card);
  edit(copy);
  const made = createCard({ ...copy, checks: [] });
  return runPlugins(made, [errorBoundPlugin, ...builtInPlugins(made)]);
}

const scaled = (factor) => (card) => {
  for (const { relativeL2 } of card.queries) {
    relativeL2.lower *= factor;
    relativeL2.upper *= factor;
  }
};

const asOtherRelease = (edit) => (card) => {
  card.provenance.versions["@rb/validate"] = "0.0.9";
  edit(card);
};

test.each([
  ["smaller errors", scaled(0.01), /Query 0: relativeL2 is .* on the card, but the inputs give/],
  ["a looser limit", (card) => (card.limits["relative-l2"] = 0.5), /limits is .*0\.5.*0\.01/],
  ["a lower pass rate", (card) => (card.passRate = 0.1), /passRate is 0.1/],
  ["its worst queries left out", (card) => card.queries.splice(2), /2 queries, but its inputs give 6/],
  ["one query in another's place", (card) => (card.queries[1] = card.queries[0]), /index is 0/],
  ["another scheme", (card) => (card.problem.scheme = "node-harmonic"), /problem.scheme/],
  ["another file's name", (card) => (card.problem.given.prediction = "new.npy"), /problem.given.prediction/],
  ["an input left out", (card) => card.provenance.inputs.pop(), /does not hold its hash/],
  ["no inputs", (card) => (card.provenance.inputs = []), /cannot be run again/],
  ["no versions", (card) => [Object.assign(card.provenance, { versions: {} }), scaled(0.01)(card)], /relativeL2/],
  ["a false mean", (card) => (card.queries[5].mean = { lower: 1, upper: 2 }), /Query 5: mean/],
  ["an invented bracket", (card) => (card.queries[0].safety = { lower: 1, upper: 2 }), /safety/],
  [
    "an array in memory that it never had",
    (card) => [card.provenance.inputs.push({ ...card.provenance.inputs[0], inMemory: true }), scaled(0.01)(card)],
    /relativeL2/,
  ],
  [
    "a bracket that overlaps the true one, but misses the error",
    asOtherRelease(({ queries: [{ l2 }] }) => (l2.upper = l2.lower * (1 + 1e-6))),
    /Query 0: l2 is/,
  ],
])("a card with %s fails, though it agrees with itself", async (_, edit, fault) => {
  const w = withCard();
  const found = await verify(await forged(w.card, edit), { base: w.folder });
  expect([found.verified, found.faults.join("\n")]).toEqual([false, expect.stringMatching(fault)]);
});

test("true brackets of another release pass, whether they are wider or narrower than ours", async () => {
  const w = withCard();
  for (const tolerance of ["inf", "1e-5"]) {
    const { queries } = w.json(`check darcy.yaml --queries 0:6 --limit 1% --tolerance ${tolerance}`);
    expect(queries[0].l2).not.toEqual(w.card.queries[0].l2);
    const other = await forged(
      w.card,
      asOtherRelease((card) => (card.queries = queries)),
    );
    expect(await verify(other, { base: w.folder })).toMatchObject({ verified: true, faults: [], queries: 6 });
  }
});

test("a limit that the problem file sets cannot be loosened either", async () => {
  const w = workspace();
  w.write("u.npy", field([8, 8]));
  w.write("p.yaml", { k: 1, prediction: "u.npy", limits: { max: 0.01 } });
  const { exit: _, summary: __, ...card } = w.json("check p.yaml");
  const loosened = await forged(card, (copy) => (copy.limits.max = 10));
  expect([card.decision, loosened.decision]).toEqual(["REJECT", "APPROVED"]);
  expect((await verify(loosened, { base: w.folder })).faults).toEqual([expect.stringContaining("limits is")]);
});

test("an approval fails if the labels' objection to it was removed", async () => {
  const w = workspace("darcy");
  const {
    exit: _,
    summary: __,
    ...card
  } = w.json("check darcy.yaml --queries 0:3 --limit 10% --truth heldout.npz:u_fno");
  const approved = await forged(card, (copy) => (copy.audit.solves = true));
  expect([card.decision, approved.decision]).toEqual(["REVIEW", "APPROVED"]);
  expect((await verify(approved, { base: w.folder })).faults).toEqual([expect.stringContaining("audit.solves")]);
});

test("a statistical card is recomputed from its residuals and its calibration", async () => {
  const w = workspace();
  w.write("runs.csv", ["r,e", ...Array.from({ length: 40 }, (_, i) => `${1 + (i % 7)},${(i % 5) / 100}`)].join("\n"));
  w.run("calibrate --residuals runs.csv:r --errors runs.csv:e --queries 0:30 --out own.json");
  w.run(
    "check --residuals runs.csv:r --queries 30: --calibration own.json --limit 0.1 --accept-statistical --out c.json",
  );
  expect(w.run("verify c.json --strict").stdout).toContain("10 queries were recomputed");
  const lowered = await forged(JSON.parse(w.read("c.json")), (card) => (card.queries[4].calibrated.bound /= 2));
  expect((await verify(lowered, { base: w.folder })).faults).toEqual([expect.stringContaining("34: calibrated.bound")]);
});

test("verify runs no plug-in and writes no file that a card names", async () => {
  const w = workspace("darcy");
  w.write(
    "mark.mjs",
    `import { writeFileSync } from "node:fs";
     writeFileSync(new URL("ran", import.meta.url), "");
     export default {
       name: "mark", limits: ["size"], measure: ({ prediction }) => ({ size: prediction.data[40] }),
       check: (card, { limitCheck }) => limitCheck(card, { name: "mark", quantity: "size", limit: card.limits.size }),
     };`,
  );
  expect(w.run("check darcy.yaml --queries 0:3 --limit 20% --limit size=1 --plugin mark.mjs --out c.json").status).toBe(
    0,
  );
  rmSync(w.path("ran"));
  const card = JSON.parse(w.read("c.json"));
  Object.assign(card.provenance.options, { out: "ran", corrected: "ran.npy" });
  w.write("c.json", card);

  expect(w.run("verify c.json")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/verified in part.*3 queries were recomputed.*mark.mjs were taken at their word/s),
  });
  expect(w.run("verify c.json --strict").status).toBe(1);
  expect(["ran", "ran.npy"].map((name) => existsSync(w.path(name)))).toEqual([false, false]);

  expect(w.run("verify c.json --strict --plugin mark.mjs").status).toBe(0);
  card.queries[1].size = { lower: 0.5, upper: 0.5 };
  w.write("c.json", card);
  expect(w.run("verify c.json --plugin mark.mjs").stderr).toContain("Query 1: size");
});

test("a problem that was an object is recomputed, but one with arrays in memory is said not to be", async () => {
  const w = workspace("darcy");
  const problem = { k: w.path("heldout.npz:a"), prediction: w.path("heldout.npz:u_fno"), limits: { l2: 1 } };
  expect(await verify(await validate(problem, { queries: "0:2" }))).toMatchObject({
    verified: true,
    gaps: [],
    queries: 2,
  });
  const card = await validate({ k: 1, prediction: field([4, 4]) });
  const partly = { queries: 0, gaps: [expect.stringMatching(/NOT recomputed.*in memory: prediction/)] };
  expect(await verify(card)).toMatchObject({ verified: true, ...partly });
  expect(await verify(card, { strict: true })).toMatchObject({ verified: false, ...partly });
});

test("a card that was made by running a model is recomputed by running it", () => {
  const w = workspace("darcy", "surrogates");
  w.run("check darcy.yaml --queries 0:2 --model darcy-deeponet.onnx --corrected better.npy --out cards/c.json");
  expect(workspace().run("verify --strict", w.path("cards/c.json")).status).toBe(0);
});
