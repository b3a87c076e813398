import { build } from "esbuild";
import { expect, test } from "vitest";
import { withChromium } from "./chromium.js";
import { ROOT } from "./workspaces.js";

const newPage = withChromium();

test("the mathematics runs in a page, with no loader and no request", async () => {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["test/page-script.ts"],
    bundle: true,
    platform: "browser",
    globalName: "rb",
    write: false,
  });
  const { page, complaints } = await newPage();
  await page.addScriptTag({ content: outputFiles[0].text });
  const { bounds, coverage, decisions } = await page.evaluate("rb.judgePredictions()");

  expect(bounds).toHaveLength(20);
  for (const [index, { lower, upper }] of bounds.entries()) {
    const error = (index + 1) / 1000;
    expect(lower).toBeLessThanOrEqual(error);
    expect(upper).toBeGreaterThanOrEqual(error);
    expect(upper).toBeLessThanOrEqual(1.1 * lower);
  }
  expect(coverage).toBeGreaterThanOrEqual(0.9);
  expect(decisions).toEqual(["APPROVED", "REJECT"]);
  expect(complaints).toEqual([]);
});
