import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitSnapshot, run, scratchFolder, TOOLS } from "./scratch.js";
import { PUBLISHED, ROOT, readJson, WORKSPACES } from "./workspaces.js";

const root = readJson(ROOT, "package.json");
const locked = readJson(ROOT, "package-lock.json").packages;

test("the lock file records no download address", () => {
  expect(Object.entries(locked).filter(([, { resolved, link }]) => resolved && !link)).toEqual([]);
});

test("the lock file is in step with the workspaces", () => {
  const essentials = ({ version, dependencies = {}, devDependencies = {}, peerDependencies = {} }) => [
    version,
    dependencies,
    devDependencies,
    peerDependencies,
  ];
  const own = Object.entries(locked).filter(([path]) => !path.includes("node_modules"));
  const declared = [{ folder: "", manifest: root }, ...WORKSPACES];
  expect(Object.fromEntries(own.map(([folder, entry]) => [folder, essentials(entry)]))).toEqual(
    Object.fromEntries(declared.map(({ folder, manifest }) => [folder, essentials(manifest)])),
  );
});

test("the root, which is all that a git URL installs, asks for the same versions as the command", () => {
  const command = readJson(ROOT, "apps/validate/package.json");
  expect(command.dependencies).toMatchObject(root.dependencies);
  expect(command.peerDependencies).toEqual(root.peerDependencies);
});

test.each(PUBLISHED)("$name has the licence, and a changelog of its version", ({ name, folder, manifest }) => {
  const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
  expect(read(folder, "LICENSE")).toBe(read("LICENSE"));
  expect(read(folder, "CHANGELOG.md").match(/^#.*/gm).slice(0, 2)).toEqual([`# ${name}`, `## ${manifest.version}`]);
});

test.each([
  { changed: "@rb/kernels", released: ["@rb/energy-bound", "@rb/fv-operators", "@rb/kernels", "@rb/validate"] },
  // The command inlines the libraries, so a fix reaches its users only with a release of its own.
  { changed: "@rb/conformal", released: ["@rb/conformal", "@rb/validate"] },
])("a patch of $changed releases only what pins it, and the pins stay exact", async ({ changed, released }) => {
  const copy = scratchFolder();
  const files = [
    ...["package.json", ".changeset/config.json"],
    ...WORKSPACES.map(({ folder }) => `${folder}/package.json`),
    ...PUBLISHED.map(({ folder }) => `${folder}/CHANGELOG.md`),
  ];
  for (const file of files) cpSync(join(ROOT, file), join(copy, file));
  await commitSnapshot(copy);
  writeFileSync(join(copy, ".changeset/fix.md"), `---\n"${changed}": patch\n---\n\nMend a fault.\n`);

  const changeset = (command) => run(copy, ["changeset", command], { path: [TOOLS] });
  expect((await changeset("status")).stdout).toContain(changed);
  await changeset("version");

  const after = Object.fromEntries(PUBLISHED.map(({ name, folder }) => [name, readJson(copy, folder, "package.json")]));
  const bumped = PUBLISHED.filter(({ name, manifest }) => after[name].version !== manifest.version);
  expect(bumped.map(({ name }) => name).sort()).toEqual(released);
  for (const { name, folder } of bumped) {
    const { version, dependencies = {} } = after[name];
    expect(readFileSync(join(copy, folder, "CHANGELOG.md"), "utf8")).toContain(`# ${name}\n\n## ${version}\n`);
    for (const pinned of released.filter((other) => other in dependencies)) {
      expect(dependencies[pinned]).toBe(after[pinned].version);
    }
  }
});
