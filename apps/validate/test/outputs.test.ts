import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, linkSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { withProgress } from "../src/cli/progress.js";
import { COMMAND, workspace } from "./workspace.js";

test("an output may not be an input, under any of its names, nor another output", () => {
  const w = workspace("darcy");
  const before = readFileSync(w.path("heldout.npz"));
  symlinkSync("heldout.npz", w.path("soft.json"));
  linkSync(w.path("heldout.npz"), w.path("hard.json"));
  for (const output of ["--out darcy.yaml", "--html ./heldout.npz", "--out soft.json", "--junit hard.json"]) {
    expect(w.refusal(`check darcy.yaml ${output}`)).toContain("also an input");
  }
  expect(w.refusal("check darcy.yaml --k contrast.npz:a --prediction contrast.npz:u_fno --out heldout.npz")).toContain(
    "an input",
  );
  expect(w.refusal("calibrate darcy.yaml --truth heldout.npz:u_true --out heldout.npz")).toContain("an input");
  expect(w.refusal("check darcy.yaml --out a --html ./a")).toContain("where --out writes");
  expect(w.refusal("check darcy.yaml --out - --junit -")).toContain("where --out writes");
  expect(w.refusal("check darcy.yaml --out .")).toContain("folder");
  expect(readFileSync(w.path("heldout.npz")).equals(before)).toBe(true);
});

test.runIf(existsSync("/dev/full"))("a full disk leaves earlier outputs whole", () => {
  const w = workspace("darcy");
  w.write("card.json", "earlier");
  const files = readdirSync(w.folder);
  expect(w.refusal("check darcy.yaml --queries 0:2 --out card.json --junit /dev/full")).toContain("/dev/full");
  expect([w.read("card.json"), readdirSync(w.folder)]).toEqual(["earlier", files]);
});

test.runIf(existsSync("/proc/self"))("a folder that cannot be made is refused", () => {
  expect(workspace("darcy").refusal("check darcy.yaml --queries 0:1 --out /proc/no/card.json")).toContain("/proc/no");
});

test("Ctrl-C leaves earlier outputs whole, and no temporary file", async () => {
  const w = workspace("darcy");
  w.write("card.json", "earlier");
  w.write(
    "wait.mjs",
    `export default { name: "wait", check: () => new Promise((end) => { console.log("waiting"); setTimeout(end, 1e5); }) };`,
  );
  const files = readdirSync(w.folder);
  const line = "check darcy.yaml --queries 0:2 --plugin wait.mjs --out card.json --corrected better.npy";
  const child = spawn(process.execPath, [COMMAND, ...line.split(" ")], { cwd: w.folder });
  await once(child.stderr, "data");
  expect(readdirSync(w.folder)).toHaveLength(files.length + 1);
  child.kill("SIGINT");
  expect((await once(child, "exit"))[0]).toBe(130);
  expect([w.read("card.json"), readdirSync(w.folder)]).toEqual(["earlier", files]);
});

test("a hostile file name or plug-in message stays text in every format", () => {
  const w = workspace("darcy");
  const hostile = "<script>]]>|\x1b[31m";
  renameSync(w.path("darcy.yaml"), w.path(hostile));
  const summary = JSON.stringify(`</script>${hostile}`);
  w.write(
    "say.mjs",
    `export default { name: "say", check: () => ({ name: "say", basis: "guaranteed", status: "supports", summary: ${summary} }) };`,
  );
  const { stdout } = w.run(
    "check --queries 0:1 --plugin say.mjs --html r.html --markdown r.md --junit r.xml --out c.json",
    hostile,
  );
  const messages = [
    w.refusal("check", `${hostile}.missing`),
    w.refusal("check", `--${hostile}`),
    w.refusal("inspect", hostile),
  ];
  const files = ["r.html", "r.md", "r.xml"].map(w.read);
  for (const text of [stdout, ...messages, ...files]) expect(text).not.toContain("\x1b");
  for (const text of files) expect(text).not.toMatch(/(?<!\\)<\/?script/);
  expect(JSON.parse(w.read("c.json")).problem.file).toBe(hostile);
});

test("misuse exits 2, and help shows examples", () => {
  const w = workspace();
  for (const line of [
    "chek",
    "check --limt 1",
    "check",
    "check --k 1",
    "calibrate --k 1",
    "check --k 1 --prediction 0",
  ]) {
    expect(w.refusal(line)).toContain("error:");
  }
  for (const command of ["check", "calibrate", "audit", "inspect", "verify", "report", "demo"]) {
    expect(w.run(`${command} --help`)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`  rb-validate ${command}`),
    });
  }
});

test.each([true, false])("progress shows the time left on a long run, on a terminal only (%s)", async (isTTY) => {
  const now = vi.spyOn(Date, "now").mockReturnValue(0);
  const written = [];
  await withProgress(
    () => ({ isTTY, write: (text) => written.push(text) }),
    async (onProgress) => {
      onProgress(1, 100);
      now.mockReturnValue(5000);
      onProgress(25, 100);
    },
  );
  now.mockRestore();
  expect(written).toEqual(isTTY ? ["\r\x1b[K25 of 100 queries, about 15 s left", "\r\x1b[K"] : []);
});
