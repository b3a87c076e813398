import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, beforeEach } from "vitest";

const executablePath =
  process.env.CHROMIUM ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
const MISSING = "Chromium is neither on PATH nor named by CHROMIUM, so the browser tests did not run";

/**
 * Gives the calling file's tests one browser; without it they are skipped, or fail in CI.
 * Returns a function that opens an offline page, and collects its console messages, errors and requests.
 */
export function withChromium() {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    if (executablePath) browser = await chromium.launch({ executablePath });
    else if (process.env.CI) throw new Error(MISSING);
    else process.stderr.write(`${MISSING}.\n`);
  });
  beforeEach(({ skip }) => skip(!executablePath, MISSING));
  afterAll(() => browser?.close());

  return async (options = {}) => {
    const page = await browser.newPage({ ...options, offline: true });
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url().startsWith("data:") || complaints.push(request.url()));
    return { page, complaints };
  };
}
