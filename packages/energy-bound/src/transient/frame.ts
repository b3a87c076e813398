// One frame's brackets, from the course's field and radius at that time.
import type { Vector } from "@rb/kernels";
import { around, type Equation, type Field, type Output, rootAbove, type Slot, type Sum, UNDERFLOW } from "@rb/network";
import type { Radius } from "../certificate/certificate.js";
import { allBrackets, type Brackets, type Evidence } from "../certificate/measures.js";
import type { OutputBracket } from "../certificate/output-goal.js";
import type { Course } from "./certificate/course.js";

const WEIGHTS: Slot<Vector> = {};

/** An output, with bounds on the norms of its weights c that are dual to those of a radius. */
export interface Gauge {
  name: string;
  output: Output;
  weights: Radius;
}

export function gaugeOf({ memory, nodes, sumError: gamma }: Equation, name: string, output: Output): Gauge {
  const c = memory.clear(memory.shared(WEIGHTS));
  output.addWeights(c);
  const { volumes } = nodes;
  const entries = memory.view(c);
  let [sum, square] = [0, 0];
  for (let i = 0; i < entries.length; i++) {
    sum += Math.abs(entries[i]);
    if (entries[i] !== 0) square += (entries[i] / volumes[i]) * entries[i];
  }
  return { name, output, weights: { l2: rootAbove(square, 3 * gamma), max: sum * (1 + 3 * gamma) } };
}

/** An output at w, and the most that it can differ at the solution. */
interface Reading extends Sum {
  predicted: number;
  change: number;
}

function read({ output, weights }: Gauge, equation: Equation, u: Field, w: Vector, radius: Radius): Reading {
  const linear = weights.max && Math.min(weights.l2 * radius.l2, weights.max * radius.max);
  const ofWeights = output.weightError ? output.weightError * radius.max : 0;
  const change = linear + ofWeights + (output.change?.(w, radius.max) ?? 0);
  return { ...output.at(w), predicted: output.predicted(u, equation.start), change };
}

/** All that is kept of a frame: a few numbers. With a `scale` other than 1, they say what another radius would give. */
export class FrameEvidence {
  readonly evidence: Evidence;
  /** The course's weighted size. */
  readonly size: number;
  readonly #readings: Reading[];

  /** The prediction must have been given to `startFrom`. */
  constructor(course: Course, u: Field, gauges: Gauge[]) {
    const { equation, field, radius } = course;
    const survey = equation.survey(field);
    this.evidence = { known: equation.known(u), survey, radius, gamma: equation.sumError };
    this.size = course.size.weighted;
    this.#readings = gauges.map((gauge) => read(gauge, equation, u, field, radius));
  }

  /** The relative L2 error, if w were the solution. */
  get estimate(): number {
    const { known, survey } = this.evidence;
    return Math.sqrt((survey.change + known.change) / (survey.square + known.square) || 0);
  }

  /** Whether an output does not depend on the field. */
  isSettled(index: number): boolean {
    return this.#readings[index].change === 0;
  }

  brackets(scale = 1): Brackets {
    const { known, survey, radius, gamma } = this.evidence;
    return allBrackets({ known, survey, radius: { l2: scale * radius.l2, max: scale * radius.max }, gamma });
  }

  output(index: number, scale = 1): OutputBracket {
    const { value, mass, predicted, change } = this.#readings[index];
    const { gamma } = this.evidence;
    return { ...around(value, (scale * change + gamma * mass) * (1 + gamma) + UNDERFLOW ** 2), predicted };
  }
}
