// Bundles the command for a fast start: one script with V8's compiled code beside it, and the HTML report on its own.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = `${root}dist/bundle`;

/** The folders of the third-party packages that were inlined. */
const inlined = new Set();

async function bundle(contents, options) {
  const common = {
    bundle: true,
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    minifySyntax: true,
    write: false,
  };
  const stdin = { contents, resolveDir: root };
  const { outputFiles, metafile } = await build({ stdin, metafile: true, ...common, ...options });
  for (const input of Object.keys(metafile.inputs)) {
    const [place] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (place) inlined.add(place);
  }
  return outputFiles[0].text;
}

function noticeOf(place) {
  const { name, version, license } = JSON.parse(readFileSync(`${place}/package.json`, "utf8"));
  const files = readdirSync(place).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${place}/${file}`, "utf8"))].join(
    "\n\n",
  );
}

const html = await bundle('export { renderHtml } from "@rb/card-report/html";', { format: "esm" });

const command = await bundle(
  `export const runCommand = () => import("./dist/cli/main.js");
   export const runBridge = () => import("./dist/bridge/main.js");
   export const loadWorker = () => import("./dist/evaluation/worker.js");`,
  {
    format: "cjs",
    // These find files of their own at run time.
    external: ["tinypool", "h5wasm", "zarrita", "@foxglove/wasm-zstd", "onnxruntime-web", "./html.js"],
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
writeFileSync(`${folder}/LICENSES.txt`, [...inlined].sort().map(noticeOf).join("\n----------\n\n"));
// A script that comes from V8's cache has no import() of its own, so it borrows the launcher's.
const script = command.replace(/(?<![.\w])import\(/g, "importModule(");
// The launcher reads it as ASCII, which needs no decoding. esbuild leaves other characters in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(`${folder}/command.cjs`, script.replace(/[\u0080-\uffff]/g, escaped));

// The cache is taken after a real run, so that it holds every function which such a run needs.
const warmUp = `${root}scripts/warm-up.cjs`;
const card = `${folder}/warm-up.json`;
execFileSync(process.execPath, [warmUp, "check", `${root}demo/problem.yaml`, "--queries", "0:2", "--out", card]);
rmSync(card);
