import type { Vector } from "@rb/kernels";
import type { Flow, Memory, Proposer, Solver, Task } from "@rb/network";

/** A solver is given up when one window of steps gains more than this share of the window before. */
const SLOW = { window: 8, rate: 0.01 };
/** The last one goes on until it gains next to nothing. */
const STALLED = 0.7;

/** A flow on a mesh costs more, for the same error, than one on a grid; and a certificate that fails costs two steps. */
const CAUTION = 3;

/** Each is set up when it is first wanted, and may turn out not to apply. */
export type Stage = () => Solver | undefined;

/** Takes up the next, costlier solver whenever one is slow. Every task starts with the first, so none depends on another. */
export class Escalation implements Proposer {
  exhausted = false;
  #proposer: Proposer;
  #next = 0;
  #before = { steps: 0, gained: 0 };
  #window = { gain: Number.POSITIVE_INFINITY, sum: 0 };

  /** `largest` is the matrix's largest weight. */
  constructor(
    private readonly memory: Memory,
    private readonly largest: number,
    private readonly stages: readonly Stage[],
    private readonly task: Task,
  ) {
    this.#proposer = (this.#nextSolver() as Solver).propose(task);
  }

  get field(): Vector {
    return this.#proposer.field;
  }

  get steps(): number {
    return this.#before.steps + this.#proposer.steps;
  }

  get gained(): number {
    return this.#before.gained + this.#proposer.gained;
  }

  get remaining(): number {
    return CAUTION * this.#proposer.remaining;
  }

  step(): void {
    const [proposer, window] = [this.#proposer, this.#window];
    proposer.step();
    window.sum += proposer.remaining;
    if (proposer.exhausted) this.exhausted = !this.#escalate();
    else if (proposer.steps % SLOW.window === 0) {
      const rate = window.sum / window.gain;
      [window.gain, window.sum] = [window.sum, 0];
      if (rate > SLOW.rate && !this.#escalate()) this.exhausted = rate > STALLED && this.#isAtLastDigit();
    }
  }

  balance(s: Vector, isLast?: boolean): Flow {
    return this.#proposer.balance(s, isLast);
  }

  restart(): void {
    this.#proposer.restart();
  }

  stall(): void {
    this.#proposer.stall();
    if (this.#proposer.exhausted) this.exhausted = !this.#escalate();
  }

  #nextSolver(): Solver | undefined {
    let solver: Solver | undefined;
    while (!solver && this.#next < this.stages.length) solver = this.stages[this.#next++]();
    return solver;
  }

  #escalate(): boolean {
    const solver = this.#isAtLastDigit() ? undefined : this.#nextSolver();
    if (!solver) return false;
    const { task, field, steps, gained } = this;
    task.refresh(field);
    this.#before = { steps, gained };
    this.#window = { gain: Number.POSITIVE_INFINITY, sum: 0 };
    this.#proposer = solver.propose({ ...task, start: field, startResidual: task.residual, flatten: undefined });
    return true;
  }

  #isAtLastDigit(): boolean {
    const { count, workspace } = this.memory;
    const { least, most } = workspace.exact.range(this.field, count);
    return !(this.remaining > (4 * Number.EPSILON * Math.max(-least, most)) ** 2 * count * this.largest);
  }
}
