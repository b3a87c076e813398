// How much each frame may add to the radius, so that every frame ends within what it needs. No bound rests on it.

/** The share of a need that is planned for. */
const MARGIN = 0.9;
/** Early frames take the most steps. Frame n gets at least this share, over n + 1, of what is left. */
const FIRST_SHARE = 0.6;
/** A frame is given up if growth would have the first ones computed this much more closely for its sake. */
const MAX_LOG_GROWTH = Math.log(1e5);
const LEAST_SHRINKING = 1e-4;

export class Budget {
  /** The logarithm of the growth from time 0 to each frame. */
  readonly #growth: number[] = [];
  /** For each frame, the largest radius from which all later needs can be met. */
  readonly #caps: number[] = [];
  #reachable: boolean[] = [];
  /** While the needs are only a guess: what they are taken to be in proportion to. */
  #profile: number[] | undefined;
  readonly #logGrowths: readonly number[];

  /** Where growth is damped, far less will come than may. All that can be made up for is then spread over the frames. */
  constructor(logGrowths: readonly number[], isDamped: boolean) {
    const whole = logGrowths.reduce((sum, step) => sum + step);
    const share = isDamped ? Math.min(MAX_LOG_GROWTH / whole, 1) : 1;
    this.#logGrowths = logGrowths.map((step) => share * step);
    for (const step of this.#logGrowths) this.#growth.push((this.#growth.at(-1) ?? 0) + step);
  }

  /** Guesses that the error will not shrink, unless the prediction does. `sizes` are its frames' norms. */
  guess(sizes: readonly number[]): void {
    let least = 1;
    const profile = this.#logGrowths.map((_, frame) => {
      if (sizes[frame] / sizes[0] < least) least = Math.max(sizes[frame] / sizes[0], LEAST_SHRINKING);
      return least;
    });
    this.plan(profile);
    this.#profile = profile;
  }

  /** Plans for needs that a whole pass has found. */
  plan(needs: readonly number[]): void {
    this.#profile = undefined;
    let first = -Infinity;
    this.#reachable = needs.map((need, frame) => {
      const atStart = Math.log(need) - this.#growth[frame];
      if (atStart < Infinity) first = Math.max(first, atStart);
      return this.#growth[frame] - this.#growth[0] <= MAX_LOG_GROWTH || atStart >= first - MAX_LOG_GROWTH;
    });
    for (let frame = needs.length - 1, later = Infinity; frame >= 0; frame--) {
      this.#caps[frame] = Math.min(needs[frame], later);
      later = this.#reachable[frame] ? this.#caps[frame] * Math.exp(-this.#logGrowths[frame]) : later;
    }
  }

  isReachable(frame: number): boolean {
    return this.#reachable[frame] ?? true;
  }

  /** What a frame may add to `radius`. A guess is scaled to `latest`, the need of the last frame that was seen. */
  of(frame: number, radius: number, latest: number): number {
    const logGrowth = this.#logGrowths[frame];
    const scale = this.#profile ? latest / this.#profile[Math.max(frame - 1, 0)] : 1;
    const cap = MARGIN * scale * (this.#caps[frame] ?? Infinity);
    const carried = frame > 0 ? radius * Math.exp(logGrowth) : 0;
    // Under decay, only the last few frames count.
    const frames = Math.min(this.#logGrowths.length - frame, logGrowth < 0 ? 1 - 1 / logGrowth : Infinity);
    const share = Math.max(1 / frames, FIRST_SHARE / (frame + 1));
    // Once the radius is past the cap, this pass only finds the needs for the next.
    const room = carried < cap ? Math.max(cap - carried, cap / 100) : cap;
    return (room * share) / Math.exp(Math.min(Math.max(logGrowth, 0), MAX_LOG_GROWTH));
  }
}
