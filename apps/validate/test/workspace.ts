import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeNpy } from "@rb/field-io";
import { expect, onTestFinished } from "vitest";

export const COMMAND = fileURLToPath(new URL("../bin/rb-validate.js", import.meta.url));
export const EXAMPLES = fileURLToPath(new URL("../../../examples", import.meta.url));

export function field(shape, at = (_cell) => 1) {
  const cells = shape.reduce((product, length) => product * length, 1);
  return { shape, data: Float64Array.from({ length: cells }, (_, cell) => at(cell)) };
}

/** A scratch folder for one test, holding the named folders of examples/, and the built command run inside it. */
export function workspace(...examples) {
  const folder = mkdtempSync(join(tmpdir(), "rb-validate-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const example of examples) cpSync(join(EXAMPLES, example), folder, { recursive: true });

  const path = (name) => join(folder, name);
  const run = (line, ...more) =>
    spawnSync(process.execPath, [COMMAND, ...line.split(" "), ...more], {
      cwd: folder,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      timeout: 100_000,
      killSignal: "SIGKILL",
    });
  return {
    folder,
    path,
    run,
    read: (name) => readFileSync(path(name), "utf8"),
    write(name, content) {
      if (name.endsWith(".npy")) writeNpy(path(name), content);
      else writeFileSync(path(name), typeof content === "string" ? content : JSON.stringify(content));
    },
    /** The JSON that the command prints, with its exit status and summary. */
    json(line, ...more) {
      const { status, stdout, stderr } = run(line, ...more, "--out", "-");
      if (status !== 0 && status !== 1) throw new Error(`exit ${status}: ${stderr}`);
      return { ...JSON.parse(stdout), exit: status, summary: stderr.replace(/\s+/g, " ") };
    },
    /** The message of a command that must end as bad input does: status 2, one line, and nothing on standard output. */
    refusal(line, ...more) {
      const { status, stdout, stderr } = run(line, ...more);
      if (status !== 2 || stdout !== "" || /^\s+at /m.test(stderr))
        throw new Error(`exit ${status}: ${stdout}${stderr}`);
      return stderr;
    },
  };
}

/** The Darcy example, with a card that rejects six of its queries. */
export function withCard() {
  const w = workspace("darcy");
  expect(w.run("check darcy.yaml --queries 0:6 --limit 1% --out cards/card.json --html first.html").status).toBe(1);
  return { ...w, card: JSON.parse(w.read("cards/card.json")) };
}

export const checkNamed = (card, name) => card.checks.find((check) => check.name === name);

export const stack = (...fields) => ({
  shape: [fields.length, ...fields[0].shape],
  data: Float64Array.from(fields.flatMap(({ data }) => [...data])),
});
