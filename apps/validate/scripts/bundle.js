// Bundles the command for a fast start: one script with V8's compiled code beside it, and the HTML report on its own.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = `${root}dist/bundle`;

async function bundle(contents, options) {
  const common = { bundle: true, platform: "node", target: "node20", minifyWhitespace: true, write: false };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: root }, ...common, ...options });
  return outputFiles[0].text;
}

const html = await bundle('export { renderHtml } from "@rb/card-report/html";', { format: "esm" });

const command = await bundle(
  `export const runCommand = () => import("./dist/cli/main.js");
   export const loadWorker = () => import("./dist/evaluation/worker.js");`,
  {
    format: "cjs",
    // These find files of their own at run time.
    external: ["tinypool", "h5wasm", "onnxruntime-web", "./html.js"],
    alias: { "@rb/card-report/html": "./html.js" },
    define: { "import.meta.url": "scriptUrl" },
    banner: { js: '(function (module, require, importModule, scriptUrl) { "use strict";' },
    footer: { js: "})" },
  },
);

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
cpSync(`${root}scripts/launcher`, folder, { recursive: true });
writeFileSync(`${folder}/html.js`, html);
// A script that comes from V8's cache has no import() of its own, so it borrows the launcher's.
writeFileSync(`${folder}/command.cjs`, command.replace(/(?<![.\w])import\(/g, "importModule("));

// The cache is taken after a real run, so that it holds every function which such a run needs.
const warmUp = `${root}scripts/warm-up.cjs`;
execFileSync(process.execPath, [warmUp, "demo", "--queries", "0:2", "--out", "-"], { stdio: "pipe" });
