// Better constants than the network's first reach, found only when a refinement turns out to need them.
import { LINK, type Network, type Reach } from "@rb/fv-operators/internal";

/** Paths cost about as much as two steps, and may save several. */
const STEPS_BEFORE_PATHS = 14;

/** The smallest value behind any link, which is the natural zero of the solution. */
function leastLinkValue({ workspace, conductances }: Network): number {
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0; i < conductances.links.count; i++) {
    const link = (conductances.links.address + i * LINK.bytes) / 8;
    if (workspace.f64[link + LINK.conductance] > 0) least = Math.min(least, workspace.f64[link + LINK.value]);
  }
  return least === Number.POSITIVE_INFINITY ? 0 : least;
}

export class Sharpening {
  reach: Reach;
  readonly #network: Network;
  #hasPaths = false;
  #hasBarrier = false;
  #shift: number | undefined;

  constructor(network: Network) {
    this.#network = network;
    this.reach = network.reach;
  }

  /** Spends a little on the constants, after a step that was not enough. */
  afterStep(field: number, steps: number): void {
    if (steps > 1 && !this.#hasBarrier) this.#tryBarrier(field);
    if (steps >= STEPS_BEFORE_PATHS && !this.#hasBarrier) this.followPaths();
  }

  /** Prices each cell by its own distance from ground, which matters where a few are far. False if already done. */
  followPaths(): boolean {
    if (this.#hasPaths) return false;
    this.#hasPaths = true;
    this.#lower(this.#network.paths());
    return true;
  }

  /** Where the supply is positive, the corrected field soon is a barrier. A failure costs only a few cells. */
  #tryBarrier(field: number): void {
    const network = this.#network;
    const { volume } = network.conductances;
    const { lattice } = network.frame;
    this.#shift ??= leastLinkValue(network);
    const eigenvalue = network.workspace.exact.barrierRatio(lattice, network.ground(), field, this.#shift, volume);
    if (!(eigenvalue > 0 && eigenvalue < Number.POSITIVE_INFINITY)) return;
    const span = 1 / Math.sqrt(eigenvalue);
    this.#hasBarrier = span <= this.reach.span && span > this.reach.span / 2;
    this.#lower({
      cells: this.reach.cells,
      span,
      largest: span / Math.sqrt(network.problem.operator.geometry.smallestVolume),
    });
  }

  #lower({ cells, span, largest }: Reach): void {
    this.reach = { cells, span: Math.min(span, this.reach.span), largest: Math.min(largest, this.reach.largest) };
  }
}
