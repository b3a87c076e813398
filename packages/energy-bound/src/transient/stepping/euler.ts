import type { Course } from "../certificate/course.js";
import { Forecast } from "./forecast.js";
import { ImplicitSolver } from "./implicit-solver.js";
import type { Solves } from "./solves.js";
import type { Stepper } from "./stepper.js";

/** A goal under this many times the noise needs a flow. */
const NEAR_NOISE = 10;

/** The steps are the user's, so only their solves have an error. */
export class EulerStepper implements Stepper {
  readonly #solver: ImplicitSolver;
  readonly #forecast: Forecast;

  constructor(
    private readonly course: Course,
    private readonly solves: Solves,
    private readonly substeps: number,
  ) {
    this.#solver = new ImplicitSolver(course, solves);
    this.#forecast = new Forecast(course);
  }

  logGrowth(duration: number, rate: number): number {
    const h = duration / this.substeps;
    return rate * h < 1 ? -this.substeps * Math.log1p(-rate * h) : Infinity;
  }

  advance(duration: number, budget: number, maxCycles: number): void {
    const { course, solves, substeps } = this;
    const solver = this.#solver;
    const h = duration / substeps;
    const end = solves.cycles + maxCycles;
    const damping = Math.max(1 - course.growth.weighted * h, 1);
    for (let left = substeps; left > 0; left--) {
      const goal = (budget / substeps) * damping;
      const guess = this.#forecast.weights(h, goal);
      const cycles = Math.ceil((end - solves.cycles) / left);
      const noise = solver.noise(h);
      const byFlows = course.flows !== undefined && cycles > 0 && goal < NEAR_NOISE * noise;
      const defect = byFlows
        ? solver.solveByFlows(h, goal, cycles)
        : solver.solve(h, 1, cycles > 0 ? guess : [1], goal, noise, cycles);
      if (!(defect < Infinity)) solver.standStill();
      if (!byFlows || !(defect < Infinity)) course.offerEulerStep(h);
      course.accept();
    }
  }
}
