import { realpathSync, statSync } from "node:fs";
import { constants } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { NpyWriter, WholeFile } from "@rb/field-io";
import { BadInputError } from "./bad-input.js";
import { flagOf } from "./options.js";

const OUTPUTS = ["out", "html", "markdown", "junit", "corrected", "errorMap"] as const;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export type OutputName = (typeof OUTPUTS)[number];
export type OutputPaths = Partial<Record<OutputName, string>>;

export const STANDARD_OUTPUT = "-";

export function usesStandardOutput(paths: OutputPaths): boolean {
  return OUTPUTS.some((name) => paths[name] === STANDARD_OUTPUT);
}

/** Exiting, unlike dying of the signal, removes the temporary files. */
function exitOnSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
}

/** The files of one run. None replaces an earlier file until all are complete. */
export class Outputs {
  readonly #paths: OutputPaths;
  readonly #open: { commit(): void; abort(): void }[] = [];
  #printed: Iterable<string> = [];

  private constructor(paths: OutputPaths) {
    this.#paths = paths;
  }

  /** Runs `produce`, and keeps what it wrote only if it succeeds. No output may be one of `inputs`. */
  static async write<T>(paths: OutputPaths, inputs: string[], produce: (outputs: Outputs) => Promise<T>): Promise<T> {
    refuseClashes(paths, inputs);
    const outputs = new Outputs(paths);
    try {
      const result = await produce(outputs);
      for (const file of outputs.#open) file.commit();
      for (const piece of outputs.#printed) process.stdout.write(piece);
      return result;
    } catch (error) {
      for (const file of outputs.#open) file.abort();
      throw error;
    } finally {
      if (outputs.#open.length > 0) for (const signal of SIGNALS) process.off(signal, exitOnSignal);
    }
  }

  /** Calls `render` only if this output was asked for. */
  async text(name: OutputName, render: () => Iterable<string> | Promise<Iterable<string>>): Promise<void> {
    const path = this.#paths[name];
    if (path === undefined) return;
    const rendered = await render();
    const pieces = typeof rendered === "string" ? [rendered] : rendered;
    if (path === STANDARD_OUTPUT) {
      this.#printed = pieces;
      return;
    }
    const file = this.#track(new WholeFile(path));
    for (const piece of pieces) file.write(piece);
  }

  fields(name: OutputName, shape: number[], count: number): NpyWriter | undefined {
    const path = this.#paths[name];
    return path === undefined ? undefined : this.#track(new NpyWriter(path, { shape, count }));
  }

  #track<File extends { commit(): void; abort(): void }>(file: File): File {
    // A handler must wait for the running computation, so there is none until there is something to clean up.
    if (this.#open.push(file) === 1) for (const signal of SIGNALS) process.on(signal, exitOnSignal);
    return file;
  }
}

function refuseClashes(paths: OutputPaths, inputs: string[]): void {
  const taken = new Map(inputs.map((path) => [identity(path), "an input"]));
  for (const name of OUTPUTS) {
    const path = paths[name];
    if (path === undefined) continue;
    const place = `${flagOf(name)} ${path}`;
    if ((name === "corrected" || name === "errorMap") && !/\.npy$/i.test(path)) {
      throw new BadInputError(`${place}: fields are written as NumPy arrays. Give a name that ends in .npy.`);
    }
    if (/(^|\/)$/.test(path) || attempt(() => statSync(path))?.isDirectory()) {
      throw new BadInputError(`${place}: give the name of a file, not of a folder.`);
    }
    if (attempt(() => statSync(path))?.isCharacterDevice()) continue;
    const file = path === STANDARD_OUTPUT ? path : identity(path);
    if (taken.has(file)) throw new BadInputError(`${place}: this is also ${taken.get(file)}. Choose another name.`);
    taken.set(file, `where ${flagOf(name)} writes`);
  }
}

/** The same for every name of one file, through links too, whether or not it exists yet. */
function identity(path: string): string {
  const stats = attempt(() => statSync(path, { bigint: true }));
  if (stats) return `${stats.dev}:${stats.ino}`;
  return join(attempt(() => realpathSync(dirname(path))) ?? resolve(dirname(path)), basename(path));
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
