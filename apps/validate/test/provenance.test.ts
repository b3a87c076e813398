import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { validate } from "@rb/validate";
import { describe, expect, test } from "vitest";
import { InputFiles } from "../src/provenance.js";
import { COMMAND, field, withCard, workspace } from "./workspace.js";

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

const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Each takes the name of an input, beside which stands another of the same size, with ".new" added. */
const CHANGES = {
  "replaced by rename": `fs.renameSync(name + ".new", name)`,
  "overwritten in place, with its times put back": `
    fs.writeFileSync(name, fs.readFileSync(name + ".new"), { flag: "r+" });
    fs.utimesSync(name, 1, 1)`,
  "moved away and back": `fs.renameSync(name, name + ".old"); fs.renameSync(name + ".old", name)`,
};

describe.each(Object.entries(CHANGES))("no card is made of an input that is %s", (_, change) => {
  /** Runs the command, and makes the change just after the file is first opened on a thread of this kind. */
  function changing(w, name, line, onMainThread = true) {
    writeFileSync(w.path(`${name}.new`), readFileSync(w.path(name)));
    utimesSync(w.path(name), 1, 1);
    w.write(
      "change.cjs",
      `const fs = require("node:fs"), { openSync } = fs, name = ${JSON.stringify(w.path(name))};
       if (require("node:worker_threads").isMainThread === ${onMainThread}) fs.openSync = (path, ...more) => {
         const descriptor = openSync(path, ...more);
         if (String(path).endsWith("${name}")) { fs.openSync = openSync; ${change}; }
         return descriptor;
       };`,
    );
    const env = { ...process.env, NODE_OPTIONS: `--require ${w.path("change.cjs")}` };
    const options = { cwd: w.folder, env, encoding: "utf8" };
    const { status, stderr } = spawnSync(
      process.execPath,
      [COMMAND, ...line.split(" "), "--out", "card.json"],
      options,
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining(`${name} changed while it was being read`)]);
    expect(readdirSync(w.folder)).not.toContain("card.json");
  }

  test.each(["heldout.npz", "darcy.yaml", "calibration.json"])("%s", (name) => {
    const w = workspace("darcy");
    w.run("calibrate darcy.yaml --truth heldout.npz:u_true --queries 0:20 --out calibration.json");
    changing(w, name, "check darcy.yaml --queries 20:22 --calibration calibration.json");
  });

  test("on a worker thread", () => {
    const w = workspace();
    w.write("u.npy", field([200, 128, 128]));
    changing(w, "u.npy", "check --k 1 --prediction u.npy --threads 2", false);
  });
});

test("a change is noticed at once after the last write, and so is a link that is turned and turned back", async () => {
  const w = workspace();
  for (let i = 0; i < 20; i++) {
    w.write("input", "a");
    const inputs = new InputFiles([{ role: "k", path: w.path("input") }]);
    w.write("input", "b");
    await expect(inputs.records()).rejects.toThrow("changed while");
  }
  symlinkSync(".", w.path("latest"));
  const inputs = new InputFiles([{ role: "k", path: w.path("latest/input") }]);
  spawnSync("sh", ["-c", "ln -sfn .. latest; ln -sfn . latest"], { cwd: w.folder });
  await expect(inputs.records()).rejects.toThrow("changed while");
});

test("no card is made if one more file comes to match a *", () => {
  const w = workspace();
  for (const name of ["u_1.npy", "u_3.npy"]) w.write(name, field([4, 4]));
  w.write(
    "add.mjs",
    `import { copyFileSync } from "node:fs";
     export default { name: "add", measure: () => (copyFileSync("u_1.npy", "u_2.npy"), {}), check: () => [] };`,
  );
  expect(w.refusal("check --k 1 --prediction u_*.npy --plugin add.mjs")).toContain("u_2.npy appeared during the run");
});

test("behind link/.., the file that is read is the one that is hashed", () => {
  const w = workspace();
  mkdirSync(w.path("far/away"), { recursive: true });
  symlinkSync("far/away", w.path("link"));
  for (const [folder, n] of [
    [".", 4],
    ["far", 5],
  ]) {
    w.write(`${folder}/u.npy`, field([n, n]));
    w.write(`${folder}/p.yaml`, { k: n, prediction: "u.npy" });
  }
  const { problem, provenance } = w.json("check link/../p.yaml");
  expect([problem.shape, problem.given.k]).toEqual([[5, 5], "5"]);
  expect(provenance.inputs).toMatchObject(
    ["far/p.yaml", "far/u.npy"].map((path) => ({ path, sha256: hashOf(readFileSync(w.path(path))) })),
  );
});

test("an array in memory is hashed as it was at the call, even if it is refilled before the card is awaited", async () => {
  const whole = Float32Array.from({ length: 40 }, (_, i) => i / 1000);
  const data = whole.subarray(8);
  const sha256 = hashOf(data);
  const call = () => validate({ k: 1, prediction: { shape: [2, 4, 4], data } });
  const [expected, pending] = [await call(), call()];
  whole.fill(7);
  const card = await pending;
  expect(card.queries).toEqual(expected.queries);
  expect(card.provenance.inputs).toMatchObject([{ role: "prediction", inMemory: true, bytes: 128, sha256 }]);
});

test("a folder's hash is that of the list which sha256sum gives, and changes with any file in it", async () => {
  const w = workspace();
  mkdirSync(w.path("store/c/0"), { recursive: true });
  const names = ["./.zarray", "./c.1", "./c/0/10", "./c/0/2"];
  for (const name of names) w.write(`store/${name}`, name);
  const inputs = new InputFiles([{ role: "k", path: w.path("store") }]);
  const sha256 = hashOf(names.map((name) => `${hashOf(name)}  ${name}\n`).join(""));
  expect(await inputs.records()).toMatchObject([{ sha256, bytes: names.join("").length }]);
  w.write("store/c/0/2", "./c/0/3");
  await expect(inputs.records()).rejects.toThrow("changed while");
});
