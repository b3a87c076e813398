import { darcyProblem, solve } from "@rb/fv-operators";
import { validate } from "@rb/validate";
import { expect, test } from "vitest";
import { checkNamed, field, workspace } from "./workspace.js";

const OTHER = "--k other-solver.npz:coeff --truth other-solver.npz:sol";
const status = (card) => checkNamed(card, "audit of the labels").status;

test("audit names the scheme and the scale, and its lines mend the problem", () => {
  const w = workspace("darcy");
  const { audit, summary } = w.json(`audit ${OTHER}`);
  expect(audit.bestScheme).toBe("node-arithmetic");
  expect(summary).toContain('"scheme": "node-arithmetic"');

  const mends = audit.findings.filter(({ alternative }) => !alternative).flatMap(({ mend }) => mend);
  const keys = JSON.parse(`{ "k": "other-solver.npz:coeff", "truth": "other-solver.npz:sol", ${mends.join(", ")} }`);
  w.write("mended.json", keys);
  expect(w.json("audit mended.json").audit).toMatchObject({ fitsToRoundOff: true, findings: [] });
});

test("labels contradict when further off than a tenth of the limit, or of the median error", () => {
  const w = workspace("darcy");
  const check = (scale, flags = "") =>
    w.json(`check darcy.yaml --queries 0:8${flags} --truth`, `{ from: heldout.npz:u_true, scale: ${scale} }`);
  expect(status(check(1))).toBe("supports");
  expect(check(1.007)).toMatchObject({ exit: 1, audit: { solves: false } });
  for (const scale of [0, 0.001]) expect(check(scale)).toMatchObject({ exit: 1, audit: { solves: false } });
  expect(check(1.007, " --limit 10%").decision).toBe("APPROVED");
  const blocked = check(1.012, " --limit 10%");
  expect([blocked.decision, status(blocked)]).toEqual(["REVIEW", "contradicts"]);
  expect(blocked.summary).toContain("do not solve the declared problem");
  expect([status(check(1.012, " --limit max=0.1")), status(check(1.5, " --limit max=0.01"))]).toEqual([
    "supports",
    "contradicts",
  ]);
});

test("one wrong label among many is found", async () => {
  const k = field([8, 8]);
  const { data } = solve(darcyProblem(k));
  const truth = field([20, 8, 8], (cell) => data[cell % 64] * (cell >> 6 === 13 ? 1.5 : 1));
  const card = await validate({ k, truth, prediction: field([8, 8], (cell) => 1.02 * data[cell]) });
  expect(card.audit).toMatchObject({ solves: false, distance: expect.closeTo(0.5, 6) });
});

test("exact labels judged as their own predictions pass the audit", () => {
  const card = workspace("darcy").json(
    "check darcy.yaml --queries 0:3 --prediction heldout.npz:u_true --truth heldout.npz:u_true",
  );
  expect([status(card), card.exit]).toEqual(["supports", 0]);
});

test("audit names the file, query and cell of a bad label", () => {
  const w = workspace();
  w.write(
    "t.npy",
    field([3, 8, 8], (cell) => (cell === 2 * 64 + 10 ? Number.NaN : 1)),
  );
  expect(w.refusal("audit --k 1 --truth t.npy")).toMatch(/t\.npy, query 2: .*\(1, 2\)/);
});

test("inspect lists arrays, shapes, types and ranges", () => {
  expect(workspace("darcy").run("inspect heldout.npz").stdout).toMatch(/a +60 x 32 x 32 +uint8 +3 to 12/);
});
