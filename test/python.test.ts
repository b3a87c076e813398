// Runs Python's own tools. Its tests are in packages/python/tests.
import { join } from "node:path";
import { expect, test } from "vitest";
import { PYTHON, pythonHas } from "./python.js";
import { run } from "./scratch.js";
import { ROOT } from "./workspaces.js";

const PACKAGE = join(ROOT, "packages/python");
const printedBy = async (folder, ...line) => (await run(folder, [PYTHON, "-m", ...line])).stdout;

test.runIf(pythonHas(["numpy", "scipy", "psutil", "pytest"], "the Python tests"))(
  "pytest",
  async () => {
    const printed = await printedBy(PACKAGE, "pytest", "--quiet", "-rsfE");
    process.stderr.write(printed);
    expect(printed).toMatch(/\d+ passed/);
  },
  900_000,
);

test.runIf(pythonHas(["ruff"], "Python's linter"))("ruff, on all Python in the repository", async () => {
  expect(await printedBy(ROOT, "ruff", "check")).toContain("All checks passed");
  expect(await printedBy(ROOT, "ruff", "format", "--check")).toContain("already formatted");
});

test.runIf(pythonHas(["numpy", "mypy"], "Python's type checker"))("mypy, on all Python but the tests", async () => {
  expect(await printedBy(PACKAGE, "mypy")).toContain("no issues found");
  // The peers and the examples import libraries that the tests do not install.
  const scripts = ["--ignore-missing-imports", "--exclude", "/(test_|node_modules)", "apps/bench", "examples"];
  expect(await printedBy(ROOT, "mypy", ...scripts)).toContain("no issues found");
});
