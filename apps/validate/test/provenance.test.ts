import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./workspace.js";

function withCard() {
  const w = workspace("darcy");
  expect(w.run("check darcy.yaml --queries 0:6 --limit 1% --out cards/card.json --html first.html").status).toBe(1);
  return { ...w, card: JSON.parse(w.read("cards/card.json")) };
}

test("a card records versions, options and hashes, and is the same each time but for its time stamp", () => {
  const w = withCard();
  const sha256 = createHash("sha256")
    .update(readFileSync(w.path("heldout.npz")))
    .digest("hex");
  expect(w.card.provenance).toMatchObject({
    versions: { "@rb/validate": expect.any(String), "@rb/energy-bound": expect.any(String) },
    options: { limit: ["1%"], queries: "0:6" },
    inputs: [{ path: "darcy.yaml" }, { path: "heldout.npz", sha256 }],
  });
  w.run("check darcy.yaml --queries 0:6 --limit 1% --out again.json --html second.html --threads 1");
  const undated = (name) => w.read(name).replace(/"createdAt": ".*"/, "");
  expect(undated("again.json")).toBe(undated("cards/card.json"));
});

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
