import type { Course } from "../certificate/course.js";
import type { ImplicitSolver } from "./implicit-solver.js";
import type { Stepper } from "./stepper.js";

/** Of the polynomial that gives a step its first guess. */
const MAX_DEGREE = 3;
/** A goal under this many times the noise needs a flow. */
const NEAR_NOISE = 10;

/** The steps are the user's, so only their solves have an error. */
export class EulerStepper implements Stepper {
  constructor(
    private readonly course: Course,
    private readonly solver: ImplicitSolver,
    private readonly substeps: number,
  ) {}

  logGrowth(duration: number, rate: number): number {
    const h = duration / this.substeps;
    return rate * h < 1 ? -this.substeps * Math.log1p(-rate * h) : Infinity;
  }

  advance(duration: number, budget: number, maxCycles: number): void {
    const { course, solver, substeps } = this;
    const h = duration / substeps;
    const end = solver.solves.cycles + maxCycles;
    const damping = Math.max(1 - course.growth.weighted * h, 1);
    for (let left = substeps; left > 0; left--) {
      const goal = (budget / substeps) * damping;
      // The first step after a jump damps what no polynomial follows.
      const degree = Math.min(Math.max(course.history - 2, 0), MAX_DEGREE);
      const cycles = Math.ceil((end - solver.solves.cycles) / left);
      const noise = solver.noise(h);
      const byFlows = course.flows !== undefined && cycles > 0 && goal < NEAR_NOISE * noise;
      const defect = byFlows
        ? solver.solveByFlows(h, goal, cycles)
        : solver.solve(h, 1, cycles > 0 ? degree : 0, goal, noise, cycles);
      if (!(defect < Infinity)) solver.standStill();
      if (!byFlows || !(defect < Infinity)) course.offerEulerStep(h);
      course.accept();
    }
  }
}
