import * as double from "./generated/double.js";
import * as exact from "./generated/exact.js";
import * as single from "./generated/single.js";

export type ExactKernels = exact.Kernels;
export type MultigridKernels = single.Kernels;
export type Precision = "single" | "double";

const PAGE = 65_536;
const MAX_PAGES = 65_535;
/** Below this address lie the kernels' reports and their static data. */
const HEAP_START = PAGE;
/** Where the first free address is kept; see assembly/host.ts. */
const TOP = 256;

/** WebAssembly's 4 GiB are used up. */
export class WorkspaceFullError extends Error {
  readonly code = "RB_BAD_INPUT";

  constructor() {
    super("this problem needs more than the 4 GiB that WebAssembly can address; use a coarser grid, or a stride");
  }
}

/** One WebAssembly memory, handed out like a stack, and the kernels that work in it. Addresses are in bytes. */
export class Workspace {
  readonly exact: ExactKernels;
  /** The whole memory. Both views are replaced when it grows, so never keep one across a `reserve`. */
  f64: Float64Array;
  u32: Uint32Array;
  readonly #memory = new WebAssembly.Memory({ initial: 16, maximum: MAX_PAGES });
  readonly #multigrid: Partial<Record<Precision, MultigridKernels>> = {};

  constructor() {
    this.f64 = new Float64Array(this.#memory.buffer);
    this.u32 = new Uint32Array(this.#memory.buffer);
    this.reset();
    this.exact = this.#instantiate(exact.binary);
  }

  /** The first free address. Setting it back frees all that was reserved since. */
  get top(): number {
    return this.u32[TOP / 4];
  }

  set top(address: number) {
    this.u32[TOP / 4] = address;
  }

  multigrid(precision: Precision): MultigridKernels {
    this.#multigrid[precision] ??= this.#instantiate<MultigridKernels>(
      (precision === "single" ? single : double).binary,
    );
    return this.#multigrid[precision];
  }

  reset(): void {
    this.top = HEAP_START;
  }

  /** The memory is not cleared. Its size is rounded up to whole vectors. */
  reserve(bytes: number): number {
    const address = this.top;
    const end = address + Math.ceil(bytes / 16) * 16;
    if (end > this.f64.length * 8) this.#grow(end);
    this.top = end;
    return address;
  }

  /** A view of `count` doubles, valid until the next `reserve`. */
  view(address: number, count: number): Float64Array {
    return this.f64.subarray(address / 8, address / 8 + count);
  }

  /** A copy of `values` as doubles, followed by a vector of zeros. */
  copy(values: ArrayLike<number>): number {
    const address = this.reserve(values.length * 8 + 16);
    this.f64.set(values, address / 8);
    this.exact.clear(address + values.length * 8, 2);
    return address;
  }

  /** A spread in which one number serves every cell; `reused` is written over. An array's address is a spread too. */
  uniform(value: number, reused: number = this.reserve(16) + 1): number {
    this.f64[(reused - 1) / 8] = value;
    this.f64[(reused - 1) / 8 + 1] = value;
    return reused;
  }

  /** The number in a spread that `uniform` made; undefined for an array. */
  uniformValue(spread: number): number | undefined {
    return spread % 2 === 1 ? this.f64[(spread - 1) / 8] : undefined;
  }

  #grow(end: number): void {
    const needed = Math.ceil(end / PAGE);
    if (needed > MAX_PAGES) throw new WorkspaceFullError();
    // Pages cost nothing until they are touched, while each growth costs a garbage collection.
    const pages = this.f64.length / (PAGE / 8);
    this.#memory.grow(Math.min(4 * needed, MAX_PAGES) - pages);
    this.f64 = new Float64Array(this.#memory.buffer);
    this.u32 = new Uint32Array(this.#memory.buffer);
  }

  #instantiate<Kernels>(binary: string): Kernels {
    const text = atob(binary);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const host = { grow: (size: number): void => this.#grow(this.top + (size >>> 0)) };
    const imports = { env: { memory: this.#memory }, host };
    return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports as Kernels;
  }
}
