import type { Spread, Vector, Workspace } from "@rb/kernels";
import type { Range } from "./input/field.js";

/** Names something that is made once and kept. Any empty object is a new name. */
export interface Slot<T> {
  readonly holds?: T;
}

/** A node array with this many zeros on both sides. Its entries are not cleared. */
export function reserveVector(workspace: Workspace, count: number, margin: number): Vector {
  const start = workspace.reserve((count + 2 * margin + 2) * 8);
  workspace.exact.clear(start, margin);
  workspace.exact.clear((start + (margin + count) * 8) as Vector, margin);
  return (start + margin * 8) as Vector;
}

/** One operator's share of a workspace: its vectors, and what it has made once and kept. */
export class Memory {
  /** Set when an overflow may have left NaN in what is kept, so that the operator must be lowered again. */
  isStale = false;
  /** A small query keeps so few things that searching a list is faster than making a map. */
  readonly #slots: Slot<unknown>[] = [];
  readonly #kept: unknown[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly count: number,
    /** What a stencil needs on both sides of a vector. Even, and at least 6. */
    readonly margin = 6,
  ) {}

  /** A new vector, whose entries are not cleared. */
  vector(): Vector {
    return reserveVector(this.workspace, this.count, this.margin);
  }

  zeros(): Vector {
    return this.clear(this.vector());
  }

  clear(vector: Vector): Vector {
    this.workspace.exact.clear(vector, this.count);
    return vector;
  }

  copy(from: Vector, to: Vector): Vector {
    this.workspace.f64.copyWithin(to / 8, from / 8, from / 8 + this.count);
    return to;
  }

  /** Good until the workspace next grows. */
  view(vector: Vector): Float64Array {
    return this.workspace.view(vector, this.count);
  }

  /** Both ends are NaN if an entry of an array is not finite. */
  rangeOf(spread: Spread): Range {
    const uniform = this.workspace.uniformValue(spread);
    if (uniform !== undefined) return { least: uniform, most: uniform };
    return this.workspace.exact.range(spread as Vector, this.count);
  }

  keep<T>(slot: Slot<T>, make: () => T): T {
    return this.#find(slot) ?? this.#add(slot, make());
  }

  has(slot: Slot<unknown>): boolean {
    return this.#slots.includes(slot);
  }

  /** The vector that all users of this slot share. */
  shared(slot: Slot<Vector>): Vector {
    return this.#find(slot) ?? this.#add(slot, this.vector());
  }

  /** Returns a function that frees all that is reserved or kept from now on. */
  mark(): () => void {
    const { top } = this.workspace;
    const { length } = this.#slots;
    return () => {
      this.workspace.top = top;
      if (this.#slots.length <= length) return;
      this.#slots.length = length;
      this.#kept.length = length;
    };
  }

  #find<T>(slot: Slot<T>): T | undefined {
    const slots = this.#slots;
    for (let i = 0; i < slots.length; i++) if (slots[i] === slot) return this.#kept[i] as T;
    return undefined;
  }

  #add<T>(slot: Slot<T>, made: T): T {
    this.#slots.push(slot);
    this.#kept.push(made);
    return made;
  }
}
