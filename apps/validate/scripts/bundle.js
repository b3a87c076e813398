// Bundles the command and its worker. Each `import()` becomes a chunk, so a run loads only what it uses.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
rmSync(`${root}dist/bundle`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { main: "dist/cli/main.js", worker: "dist/evaluation/worker.js" },
  outdir: "dist/bundle",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  // These three find files of their own at run time. linkedom can use canvas, but the reports never ask it to.
  external: ["tinypool", "h5wasm", "onnxruntime-web", "canvas"],
  // Inlined CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule;" },
  logLevel: "warning",
});
