import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** The files below a folder of the repository whose names match, as paths from its root. */
export function filesIn(folder, pattern) {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => pattern.test(name)).map((name) => `${folder}/${name.replaceAll("\\", "/")}`);
}

export const WORKSPACES = ["packages", "apps"].flatMap((group) =>
  readdirSync(join(ROOT, group), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => {
      const folder = `${group}/${entry.name}`;
      const manifest = readJson(ROOT, folder, "package.json");
      return { name: manifest.name, folder, manifest };
    }),
);

export const PUBLISHED = WORKSPACES.filter(({ manifest }) => !manifest.private);
