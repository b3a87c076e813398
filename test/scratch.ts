import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { x } from "tinyexec";
import { onTestFinished } from "vitest";
import { ROOT } from "./workspaces.js";

/** An empty folder outside the repository, so that nothing resolves to our node_modules by accident. */
export function scratchFolder(onFinished = onTestFinished) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "rb-")));
  onFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const TOOLS = join(ROOT, "node_modules", ".bin");

// Under a git hook, these variables would turn every git command on the repository itself.
const USER_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
const USER_PATH = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));

/** Runs a program as a user would, without our tools on PATH, and fails with its output on any other exit status. */
export async function run(cwd, [command, ...args], { status = 0, path = [] } = {}) {
  const env = { ...USER_ENV, PATH: [...path, ...USER_PATH].join(delimiter), NO_COLOR: "1", FORCE_COLOR: undefined };
  const nodeOptions = { cwd, env, stdio: ["ignore", "pipe", "pipe"] };
  const { exitCode, stdout, stderr } = await x(command, args, { nodeOptions, inheritEnv: false });
  if (exitCode !== status) {
    throw new Error(`${[command, ...args].join(" ")}\nended with ${exitCode}, not ${status}:\n${stdout}${stderr}`);
  }
  return { stdout, stderr };
}

/** Makes `folder` a git repository whose one commit holds the files of `workTree` that git does not ignore. */
export async function commitSnapshot(folder, workTree = folder) {
  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  const git = ["git", ...settings.flatMap((setting) => ["-c", setting]), `--git-dir=${join(folder, ".git")}`];
  await run(folder, ["git", "init", "--initial-branch=main"]);
  await run(workTree, [...git, "--work-tree=.", "add", "."]);
  await run(workTree, [...git, "--work-tree=.", "commit", "--no-verify", "--message=Snapshot"]);
}
