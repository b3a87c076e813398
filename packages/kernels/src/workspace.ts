import type { Address, Spread, Vector } from "./address.js";
import * as double from "./generated/double.js";
import * as exact from "./generated/exact.js";
import * as single from "./generated/single.js";
import * as transportDouble from "./generated/transport-double.js";
import * as transportSingle from "./generated/transport-single.js";

export type ExactKernels = exact.Kernels;
export type MultigridKernels = single.Kernels;
export type TransportKernels = transportSingle.Kernels;
export type Precision = "single" | "double";

const PAGE = 65_536;
const MAX_PAGES = 65_535;
/** Below this address lie the kernels' reports and their static data. */
const HEAP_START = PAGE;
/** Where the first free address is kept; see assembly/host.ts. */
const TOP = 256;

interface Module<Kernels> {
  /** The binary, as a JSON list of 32-bit words, and its length in bytes. */
  words: string;
  length: number;
  bind(exports: unknown, host: { f64: Float64Array }): Kernels;
}

/** Workspaces share their compiled code, and so what V8 has optimised of it. */
const compiled = new Map<Module<unknown>, WebAssembly.Module>();

function compile(source: Module<unknown>): WebAssembly.Module {
  let module = compiled.get(source);
  if (module) return module;
  module = new WebAssembly.Module(new Uint8Array(new Int32Array(JSON.parse(source.words)).buffer, 0, source.length));
  compiled.set(source, module);
  return module;
}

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
  readonly #transport: Partial<Record<Precision, TransportKernels>> = {};

  constructor() {
    this.f64 = new Float64Array(this.#memory.buffer);
    this.u32 = new Uint32Array(this.#memory.buffer);
    this.reset();
    this.exact = this.#instantiate(exact);
  }

  /** The first free address. Setting it back frees all that was reserved since. */
  get top(): Address {
    return this.u32[TOP / 4] as Address;
  }

  set top(address: Address) {
    this.u32[TOP / 4] = address;
  }

  multigrid(precision: Precision): MultigridKernels {
    this.#multigrid[precision] ??= this.#instantiate<MultigridKernels>(precision === "single" ? single : double);
    return this.#multigrid[precision];
  }

  transport(precision: Precision): TransportKernels {
    const module = precision === "single" ? transportSingle : transportDouble;
    this.#transport[precision] ??= this.#instantiate<TransportKernels>(module);
    return this.#transport[precision];
  }

  reset(): void {
    this.top = HEAP_START as Address;
  }

  /** The memory is not cleared. Its size is rounded up to whole vectors. */
  reserve(bytes: number): Address {
    const address = this.top;
    const end = address + Math.ceil(bytes / 16) * 16;
    if (end > this.f64.length * 8) this.#grow(end);
    this.top = end as Address;
    return address;
  }

  /** A view of `count` doubles, valid until the next `reserve`. */
  view(address: Address, count: number): Float64Array {
    return this.f64.subarray(address / 8, address / 8 + count);
  }

  /** A copy of `values` as doubles, followed by a vector of zeros. */
  copy(values: ArrayLike<number>): Vector {
    const address = this.reserve(values.length * 8 + 16) as Vector;
    this.f64.set(values, address / 8);
    this.f64[address / 8 + values.length] = 0;
    this.f64[address / 8 + values.length + 1] = 0;
    return address;
  }

  /** A spread in which one number serves every cell; `reused` is written over. An array's address is a spread too. */
  uniform(value: number, reused: Spread = (this.reserve(16) + 1) as Spread): Spread {
    this.f64[(reused - 1) / 8] = value;
    this.f64[(reused - 1) / 8 + 1] = value;
    return reused;
  }

  /** The number in a spread that `uniform` made; undefined for an array. */
  uniformValue(spread: Spread): number | undefined {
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

  #instantiate<Kernels>(module: Module<Kernels>): Kernels {
    const host = { grow: (size: number): void => this.#grow(this.top + (size >>> 0)) };
    const imports = { env: { memory: this.#memory }, host };
    return module.bind(new WebAssembly.Instance(compile(module), imports).exports, this);
  }
}

let shared: Workspace | undefined;

/** An empty workspace for a job that keeps nothing in it, and calls no other such job. */
export function sharedWorkspace(): Workspace {
  shared ??= new Workspace();
  shared.reset();
  return shared;
}
