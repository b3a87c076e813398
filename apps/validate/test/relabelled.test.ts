// Format 1 had weaker rules, and anyone can write that number on a card.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { renderTerminal } from "@rb/card-report";
import { validate, verify } from "@rb/validate";
import { expect, test } from "vitest";
import { field, workspace } from "./workspace.js";

function relabelled(card) {
  const { counts, meanError, queries, ...rest } = JSON.parse(JSON.stringify(card));
  return { ...rest, schemaVersion: 1, decision: "APPROVED", queries: queries.map(({ peakAt, ...query }) => query) };
}

function zeroPrediction(problem) {
  const w = workspace();
  w.write(
    "u.npy",
    field(problem.shape ?? [8, 8], () => 0),
  );
  w.write("problem.json", { prediction: "u.npy", ...problem.keys });
  return { w, check: (limit) => validate("problem.json", { base: w.folder, limit, threads: 1 }) };
}

test("verify leaves the caller's card as it was, and not frozen", async () => {
  const { w, check } = zeroPrediction({ keys: { k: 1 } });
  const text = JSON.stringify(await check("l2=1"));
  const card = JSON.parse(text);
  expect(await verify(card, { base: w.folder })).toMatchObject({ verified: true });
  const isOpen = (value) => Object(value) !== value || (!Object.isFrozen(value) && Object.values(value).every(isOpen));
  expect([JSON.stringify(card), isOpen(card)]).toEqual([text, true]);
});

test("the label does not excuse brackets that were made up for a prediction of NaN", async () => {
  const { w, check } = zeroPrediction({ keys: { k: 1 } });
  const card = relabelled(await check("l2=1"));
  expect(await verify(card, { base: w.folder })).toMatchObject({ verified: true });

  w.write(
    "u.npy",
    field([8, 8], () => Number.NaN),
  );
  const input = card.provenance.inputs.find(({ path }) => path.endsWith("u.npy"));
  input.sha256 = createHash("sha256")
    .update(readFileSync(w.path("u.npy")))
    .digest("hex");
  const { verified, faults } = await verify(card, { base: w.folder });
  expect([verified, faults]).toEqual([false, [expect.stringContaining("give REJECT")]]);
});

test("an approval that only the first rules give is verified in part, and every report says so", async () => {
  const { w, check } = zeroPrediction({ keys: { k: 1 } });
  const card = relabelled(await check("peak=1"));
  const found = await verify(card, { base: w.folder });
  expect(found).toMatchObject({ verified: true, gaps: [expect.stringContaining("Today the same check gives REVIEW")] });
  expect((await verify(card, { base: w.folder, strict: true })).verified).toBe(false);
  expect(renderTerminal(card).replace(/\s+/g, " ")).toContain("By today's rules its checks give REVIEW");
});

test("a problem that the first release could not state has no such excuse", async () => {
  const network = { edges: "edges.npy", conductance: 1, volume: 1 };
  const { w, check } = zeroPrediction({ shape: [3], keys: { network, source: 1, reaction: 1 } });
  w.write(
    "edges.npy",
    field([2, 2], (i) => (i + 1) >> 1),
  );
  const { verified, faults } = await verify(relabelled(await check("peak=2")), { base: w.folder });
  expect([verified, faults]).toEqual([false, [expect.stringContaining("give REVIEW")]]);
});
