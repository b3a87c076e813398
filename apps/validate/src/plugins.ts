import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Field, Problem } from "@rb/fv-operators";
import type { Plugin as CardPlugin } from "@rb/trust-check";
import { BadInputError, messageOf } from "./bad-input.js";
import type { CheckOptions } from "./options.js";
import type { Input } from "./provenance.js";

/** What a plug-in's `measure` sees of one query. The arrays are on loan: neither change nor keep them. */
export interface Sample {
  index: number;
  problem: Problem;
  prediction: Field;
  truth?: Field;
}

export type Plugin = CardPlugin<Sample>;

/** The URL of a module, which any thread can load, or a plug-in that lives in this thread alone. */
export type PluginSource = string | Plugin;

export async function locatePlugins(given: CheckOptions["plugin"] = []): Promise<PluginSource[]> {
  const located = [given].flat().map((plugin) => (typeof plugin === "string" ? locate(plugin) : plugin));
  return [...new Set(await Promise.all(located))];
}

async function locate(name: string): Promise<string> {
  if (existsSync(name) && statSync(name).isFile()) return pathToFileURL(name).href;
  // A package belongs to the user's project, and not to the folder that we were installed in.
  const { moduleResolve } = await import("import-meta-resolve");
  try {
    return moduleResolve(name, pathToFileURL(`${resolve()}/`), new Set(["node", "import"])).href;
  } catch {
    throw new BadInputError(`--plugin: ${name} is neither a file nor a package installed in this folder.`);
  }
}

export function pluginFiles(sources: PluginSource[]): Input[] {
  const urls = sources.filter((source) => typeof source === "string").filter((url) => url.startsWith("file:"));
  return urls.map((url) => ({ role: "plugin", path: fileURLToPath(url) }));
}

export async function loadPlugins(sources: PluginSource[]): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const source of sources) {
    const place = typeof source === "string" ? decodeURI(source.replace("file://", "")) : "The plugin option";
    const exported = typeof source === "string" ? await importDefault(source, place) : source;
    const found = [exported].flat();
    if (found.length === 0 || !found.every(isPlugin)) {
      throw new BadInputError(
        `${place}: a plug-in's default export must be { name, check(card) }, or a list of these.`,
      );
    }
    plugins.push(...found);
  }
  return plugins;
}

async function importDefault(url: string, place: string): Promise<unknown> {
  try {
    return (await import(url)).default;
  } catch (error) {
    throw new BadInputError(`${place}: this plug-in does not load: ${messageOf(error)}`);
  }
}

function isPlugin(value: unknown): value is Plugin {
  const { name, check, limits = [] } = Object(value);
  return typeof name === "string" && typeof check === "function" && Array.isArray(limits);
}
