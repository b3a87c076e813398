import { type Field, InputError, type Loads, type Problem, requireKeys } from "@rb/network";
import { Budget } from "./budget.js";
import { DEFAULT_MAX_CYCLES, March, TIME_KEYS, type Time } from "./time.js";

export interface RolloutToSolve extends Time {
  /** For each frame, the loads over the step that ends at it. */
  loads?: readonly (Loads | undefined)[];
}

export interface SolvedFrame {
  field: Field;
  /** Guaranteed upper bounds on its error. */
  l2: number;
  max: number;
}

/** A first pass learns the solution's size, adding this share of it a frame. */
const ROUGH = 0.01;

/** The solution at each frame, for labels. It aims for an L2 error of `tolerance` times its own norm. Default: 1e-7. */
export function solveRollout(
  problem: Problem,
  rollout: RolloutToSolve,
  options: { tolerance?: number } = {},
): SolvedFrame[] {
  requireKeys("solveRollout", rollout, [...TIME_KEYS, "loads"]);
  requireKeys("solveRollout", options, ["tolerance"], "options");
  const { steps, loads } = rollout;
  const { tolerance = 1e-7 } = options;
  if (!(tolerance > 0)) throw new InputError(`tolerance must be positive, but is ${tolerance}`, "tolerance");
  const march = new March(problem, rollout);
  try {
    if (loads && loads.length !== steps.length) {
      throw new InputError(`there are ${steps.length} steps, but ${loads.length} loads; give one for each`, "loads");
    }
    const { course, equation } = march;
    const budget = new Budget(march.logGrowths, course.isDamped);
    let size = 0;
    const needs = Array.from(steps, (_, n) => {
      march.advance(n, loads?.[n], ROUGH * size || Infinity, DEFAULT_MAX_CYCLES);
      size = course.norms.ofField(course.field);
      return tolerance * size || Infinity;
    });
    budget.plan(needs);
    return Array.from(steps, (_, n) => {
      march.advance(n, loads?.[n], budget.of(n, march.carried, needs[n]), DEFAULT_MAX_CYCLES);
      const field = equation.nodes.readSolution(course.field);
      const { heldRounding, volume } = equation.known(field);
      const { l2, max } = course.radius;
      return { field, l2: l2 + heldRounding * Math.sqrt(volume), max: max + heldRounding };
    });
  } finally {
    march.close();
  }
}
