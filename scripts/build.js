// Builds every package, which also checks its types. Unchanged packages come from turbo's cache.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

// Neither tsc nor turbo removes the output of a deleted source file, so every build starts without outputs.
const { outputs } = JSON.parse(readFileSync("turbo.json", "utf8")).tasks.build;
for (const group of ["packages", "apps"]) {
  for (const entry of readdirSync(group, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    for (const output of outputs) {
      rmSync(`${group}/${entry.name}/${output.replace("/**", "")}`, { recursive: true, force: true });
    }
  }
}

// The command's bundle holds V8 bytecode, which suits one version of Node only.
const env = { ...process.env, BUILT_ON: `${process.version} ${process.arch}`, TURBO_TELEMETRY_DISABLED: "1" };
const turbo = ["node_modules/turbo/bin/turbo", "run", "build", "--output-logs=errors-only"];
// Standard output is left to the program that runs next, or to `npm pack`.
const { status } = spawnSync(process.execPath, turbo, { env, stdio: ["ignore", process.stderr, "inherit"] });
process.exitCode = status ?? 1;
