import { statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { resolvePath } from "@rb/field-io";
import type { Card } from "@rb/trust-check";
import { BadInputError, messageOf } from "./bad-input.js";
import { type Digest, digestOf, digestOfArray } from "./digest.js";
import { versionOf } from "./file-version.js";

/** A file, or a folder such as a Zarr array. */
export interface Input {
  role: string;
  path: string;
}

export interface ArrayInput {
  role: string;
  array: { shape: readonly number[]; data: ArrayBufferView };
}

export function pathsIn(inputs: (Input | ArrayInput)[]): string[] {
  return inputs.flatMap((input) => ("path" in input ? input.path : []));
}

export type InputRecord = Card["provenance"]["inputs"][number];

/** Relative for a file under the working directory, so that a card can be verified in another checkout. */
export function shownPath(path: string): string {
  const whole = resolvePath(".", path);
  const inside = relative(".", whole);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? whole : inside.replaceAll(sep, "/") || ".";
}

export async function sha256(path: string, stop?: AbortSignal): Promise<string> {
  return (await digestOf(path, stop).catch((error) => refuseUnreadable(path, error))).sha256;
}

function refuseUnreadable(path: string, error: unknown): never {
  if (!(error instanceof Error && "syscall" in error)) throw error;
  throw new BadInputError(`Cannot read ${shownPath(path)}: ${messageOf(error)}`);
}

/** Undefined for what is not there: whoever reads it says so in better words. */
function versionIfAny(path: string): string | undefined {
  try {
    return versionOf(path);
  } catch {
    return undefined;
  }
}

/** Such as a problem on standard input. It cannot be read a second time. */
function isStream(path: string): boolean {
  try {
    const stats = statSync(path);
    return !(stats.isFile() || stats.isDirectory());
  } catch {
    return false;
  }
}

interface InputFile {
  shown: string;
  roles: Set<string>;
  version: string | undefined;
  digest?: Digest;
}

/**
 * What a card rests on, each once. A file must be added before any thread first reads it. If it has the same version
 * after the last read, then every read, and the one for its hash, met the same bytes.
 */
export class InputFiles {
  readonly #files = new Map<string, InputFile>();
  readonly #arrays: ArrayInput[] = [];

  constructor(inputs: readonly (Input | ArrayInput)[] = []) {
    this.add(inputs);
  }

  add(inputs: readonly (Input | ArrayInput)[]): void {
    for (const input of inputs) {
      if ("array" in input) {
        this.#arrays.push(input);
        continue;
      }
      const path = resolvePath(".", input.path);
      if (isStream(path)) continue;
      const file = this.#files.get(path) ?? { shown: shownPath(path), roles: new Set(), version: versionIfAny(path) };
      file.roles.add(input.role);
      this.#files.set(path, file);
    }
  }

  /** Hashes the files ahead of `records`. */
  async hash(stop?: AbortSignal): Promise<void> {
    for (const [path, file] of this.#files) {
      file.digest ??= await digestOf(path, stop).catch((error) => refuseUnreadable(path, error));
    }
  }

  /** Call it after the last read of the data, for whatever rests on them. */
  requireUnchanged(): void {
    for (const [path, { shown, version }] of this.#files) {
      if (versionIfAny(path) === version) continue;
      throw new BadInputError(`${shown} changed while it was being read. Run again once it is complete.`);
    }
  }

  /** Refuses a file that has come to match a `*` since the run began: some thread may have read it unhashed. */
  requireKnown(paths: readonly string[]): void {
    const added = paths.find((path) => !this.#files.has(resolvePath(".", path)) && !isStream(path));
    if (added) throw new BadInputError(`${shownPath(added)} appeared during the run. Run again once all are there.`);
  }

  async records(): Promise<InputRecord[]> {
    await this.hash();
    this.requireUnchanged();
    const files = [...this.#files.values()].map(({ shown, roles, digest }) => ({
      path: shown,
      role: [...roles].join(", "),
      ...(digest as Digest),
    }));
    const arrays = this.#arrays.map(({ role, array: { shape, data } }) => ({
      path: `${role}, a ${(data as Uint8Array)[Symbol.toStringTag]} of ${shape.join(" x ") || 1} in memory`,
      role,
      inMemory: true,
      ...digestOfArray(data),
    }));
    return [...files, ...arrays];
  }
}
