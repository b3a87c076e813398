import { fstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Destination, destinationOf, type NpyPlace, NpyWriter, realPath, WholeFile } from "@rb/field-io";
import { BadInputError, within } from "./bad-input.js";
import { flagOf } from "./options.js";
import { REPORTS } from "./report-formats.js";
import { withCleanUp } from "./signals.js";
import { print, STDOUT } from "./streams.js";

const FIELDS = ["corrected", "errorMap"] as const;
const OUTPUTS = [...REPORTS, ...FIELDS];

export type OutputName = (typeof OUTPUTS)[number];
/** What is not a path asks for no file. */
export type OutputPaths = Partial<Record<OutputName, string | boolean>>;

interface Output {
  name: OutputName;
  path: string;
  destination: Destination;
}

function outputsIn(paths: OutputPaths): Output[] {
  return OUTPUTS.flatMap((name) => {
    const path = paths[name];
    if (typeof path !== "string") return [];
    const destination: Destination =
      path === "-" ? { kind: "descriptor", descriptor: STDOUT } : within(flagOf(name), () => destinationOf(path));
    return { name, path, destination };
  });
}

export function usesStandardOutput(paths: OutputPaths): boolean {
  return outputsIn(paths).some(({ destination: to }) => to.kind === "descriptor" && to.descriptor === STDOUT);
}

/** The files of one run. None replaces an earlier file until all are complete. */
export class Outputs {
  readonly #outputs: Output[];
  readonly #refuseClash: (output: Output) => void;
  readonly #files = new Map<OutputName, WholeFile>();
  readonly #used = new Set<WholeFile>();
  readonly #scratch: WholeFile[] = [];
  readonly #arrays: NpyWriter[] = [];
  /** What is sent to a stream cannot be taken back, so it waits until the files have their content. */
  readonly #streamed: (() => void)[] = [];

  private constructor(outputs: Output[], inputs: string[]) {
    this.#outputs = outputs;
    this.#refuseClash = clashGuard(outputs.length > 0 ? inputs : []);
  }

  /**
   * Runs `produce`, and keeps what it wrote only if it succeeds. An output that cannot be written, or is one of
   * `inputs`, is refused first.
   */
  static async write<T>(paths: OutputPaths, inputs: string[], produce: (outputs: Outputs) => Promise<T>): Promise<T> {
    const outputs = new Outputs(outputsIn(paths), inputs);
    try {
      outputs.#open();
      const result = await produce(outputs);
      await outputs.#publish();
      return result;
    } finally {
      outputs.#abort();
    }
  }

  /** Calls `render` only if this output was asked for. */
  async text(name: OutputName, render: () => Iterable<string> | Promise<Iterable<string>>): Promise<void> {
    const output = this.#outputs.find((candidate) => candidate.name === name);
    if (!output) return;
    const rendered = await render();
    const pieces = typeof rendered === "string" ? [rendered] : rendered;
    const file = this.file(name);
    if (file) for (const piece of pieces) file.write(piece);
    else this.#streamed.push(() => stream(output, pieces));
  }

  /** The open file of this output, which is committed with the others. */
  file(name: OutputName): WholeFile | undefined {
    const file = this.#files.get(name);
    if (file) this.#used.add(file);
    return file;
  }

  fields(name: OutputName, shape: number[], count: number): NpyWriter | undefined {
    const file = this.file(name);
    if (!file) return undefined;
    if (!/\.npy$/i.test(file.path)) {
      throw new BadInputError(`${flagOf(name)} ${file.path}: only a mesh has a .vtu. Give a name that ends in .npy.`);
    }
    const writer = new NpyWriter(file, { shape, count });
    this.#arrays.push(writer);
    return writer;
  }

  /** One more file of an output that takes a file for each query. */
  another(name: OutputName, path: string): WholeFile {
    this.#refuseClash({ name, path, destination: destinationOf(path) });
    const file = new WholeFile(path);
    this.#used.add(file);
    return file;
  }

  /** A file with no name, beside this path, which lasts until the outputs are complete. */
  scratch(path: string): NpyPlace {
    const file = new WholeFile(`${path}.frames`);
    this.#scratch.push(file);
    return { path, descriptor: file.descriptor as number, start: 0 };
  }

  #open(): void {
    for (const output of this.#outputs) this.#refuseClash(output);
    for (const { name, path, destination } of this.#outputs) {
      const isField = FIELDS.some((field) => field === name);
      if (isField && !/\.(npy|vtu)$/i.test(path)) {
        const remedy = "Give a name that ends in .npy or, for a mesh, in .vtu.";
        throw new BadInputError(`${flagOf(name)} ${path}: fields are written as NumPy arrays. ${remedy}`);
      }
      if (!isField && destination.kind !== "file") continue;
      const file = within(flagOf(name), () => new WholeFile(path));
      this.#files.set(name, file);
    }
  }

  async #publish(): Promise<void> {
    for (const array of this.#arrays) array.requireComplete();
    for (const send of this.#streamed) send();
    if (this.#used.size === 0) return;
    await withCleanUp(
      () => this.#abort(),
      async (hearSignals) => {
        for (const file of this.#used) for (const _ of file.stage()) await hearSignals();
        await hearSignals();
        for (const file of this.#used) file.commit();
      },
    );
  }

  #abort(): void {
    for (const file of [...this.#files.values(), ...this.#used, ...this.#scratch]) file.abort();
  }
}

function stream({ path, destination }: Output, pieces: Iterable<string>): void {
  if (destination.kind === "descriptor") {
    for (const piece of pieces) if (!print(destination.descriptor, piece)) return;
    return;
  }
  const device = new WholeFile(path);
  for (const piece of pieces) device.write(piece);
  device.commit();
}

/** Gives a function that refuses an output which is an input, or which it has seen before. */
function clashGuard(inputs: string[]): (output: Output) => void {
  const read = new Set(inputs.map(identityAt));
  const written = new Map<string, OutputName>();
  return ({ name, path, destination }) => {
    if (destination.kind === "device") return;
    const refuse = (clash: string) => new BadInputError(`${flagOf(name)} ${path}: ${clash}. Choose another name.`);
    let place: string;
    if (destination.kind === "descriptor") {
      const opened = fstatSync(destination.descriptor, { bigint: true });
      if (opened.isFile() && read.has(identityOf(opened))) throw refuse("this is also an input");
      place = `descriptor ${destination.descriptor}`;
    } else {
      place = identityAt(destination.path);
      if (read.has(place)) throw refuse("this is also an input");
      for (let folder = dirname(destination.path); folder !== dirname(folder); folder = dirname(folder)) {
        if (read.has(identityAt(folder))) throw refuse(`this is inside ${folder}, which is an input`);
      }
    }
    const other = written.get(place);
    if (other) throw refuse(`this is also where ${flagOf(other)} writes`);
    written.set(place, name);
  };
}

const identityOf = ({ dev, ino }: { dev: bigint; ino: bigint }): string => `${dev}:${ino}`;

/** The same for every name of one file, through links too, whether or not it exists yet. */
function identityAt(path: string): string {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? identityOf(stats) : realPath(path);
  } catch {
    // An input that cannot be reached is refused when it is read.
    return path;
  }
}
