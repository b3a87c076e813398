import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { best } from "./timing.js";

export const COMMAND = fileURLToPath(new URL("bin/rb-validate.js", import.meta.resolve("@rb/validate/package.json")));

/** Node loads these certificates at every start, which would flatter the ratio to `node -e 0`. */
export const ENVIRONMENT = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

const PRINT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** The time and the peak memory of one run. A shell starts it, as a child of ours would inherit our own peak. */
export async function measureCommand(folder: string, args: string[], budget?: number) {
  const log = join(folder, "memory");
  const line = ["-c", '"$@" 2> "$0"; exit $?', log, process.execPath, "--import", PRINT_MEMORY, COMMAND, ...args];
  const { seconds } = await best(() => execFileSync("sh", line, { env: ENVIRONMENT }), budget);
  const kibibytes = Math.max(...readFileSync(log, "utf8").trim().split("\n").map(Number));
  return { seconds, megabytes: (kibibytes * 1024) / 1e6 };
}
