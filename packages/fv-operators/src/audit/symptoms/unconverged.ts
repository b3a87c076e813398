import { diagonal, residual, volumes } from "@rb/network";
import type { Comparison } from "../comparison.js";
import { dot } from "../reductions.js";
import type { Symptom } from "./symptom.js";

/** About as much work as the search's solves. */
const MAX_SWEEPS = 3000;

type Vector = Float64Array;

/** A label u, taken for an iterate. Its residual is r = K e, for the error e = solution - u. */
class Iterate {
  readonly u: Vector;
  readonly e: Vector;
  readonly r: Vector;
  readonly diagonal: Vector;
  /** 0 where the value is held. */
  readonly volumes: Vector;

  constructor(private readonly comparison: Comparison) {
    const { problem, labels, solution } = comparison;
    this.diagonal = diagonal(problem).data as Vector;
    this.volumes = this.free(volumes(problem).data as Vector);
    this.u = this.free(labels);
    this.e = this.free(solution.map((value, i) => value - labels[i]));
    this.r = this.residualAt(labels);
  }

  free(vector: Vector): Vector {
    return vector.map((value, i) => (this.diagonal[i] > 0 ? value : 0));
  }

  residualAt(data: Vector): Vector {
    const { problem } = this.comparison;
    return residual(problem, { shape: problem.shape, data }).data as Vector;
  }

  /** u + r / mass, in place. */
  step(u: Vector, mass: Vector): Vector {
    const r = this.residualAt(u);
    for (let i = 0; i < u.length; i++) if (mass[i] > 0) u[i] += r[i] / mass[i];
    return u;
  }
}

function times(a: Vector, b: Vector): Vector {
  const product = new Float64Array(a.length);
  for (let i = 0; i < a.length; i++) product[i] = a[i] * b[i];
  return product;
}

/** The part of a vector that is orthogonal to another. */
function across(vector: Vector, along: Vector): Vector {
  const share = dot(vector, along) / dot(along, along) || 0;
  const rest = new Float64Array(vector.length);
  for (let i = 0; i < rest.length; i++) rest[i] = vector[i] - share * along[i];
  return rest;
}

/** The share of a vector that lies off the line of another. */
function outside(vector: Vector, along: Vector): number {
  const rest = across(vector, along);
  return Math.sqrt(dot(rest, rest) / dot(vector, vector));
}

/** A missing source, reaction or sink leaves much the same error, but a residual that is exactly a power of u. */
function outsideSinks({ u, r, volumes }: Iterate): number {
  const varying = across(r, volumes);
  let power = volumes;
  const shares = [1, 2, 3, 4, 5].map(() => {
    power = times(power, u);
    return outside(varying, across(power, volumes));
  });
  return Math.min(...shares) * Math.sqrt(dot(varying, varying) / dot(r, r));
}

/**
 * Sweeps and time steps damp every mode but the slowest, for which K e = lambda M e. M is the diagonal for sweeps,
 * and the volumes for time steps. Two damped sweeps first remove the checkerboard that some sweeps leave.
 */
function outsideSlowestMode(iterate: Iterate): number {
  const { u, e, r, diagonal, volumes } = iterate;
  const damped = diagonal.map((entry) => 2 * entry);
  const smoothed = iterate.residualAt(iterate.step(iterate.step(u.slice(), damped), damped));
  return Math.min(...[r, smoothed].flatMap((rest) => [diagonal, volumes].map((mass) => outside(rest, times(mass, e)))));
}

/** Early on many modes are left, so the iteration is run again from zero, until it has come as far as the label. */
function isReplayed(iterate: Iterate, mass: Vector): boolean {
  const { u, e } = iterate;
  const goal = dot(u, u);
  const present = new Float64Array(u.length);
  for (let sweep = 0; sweep < MAX_SWEEPS && dot(present, u) < goal * (1 - 1e-6); sweep++) iterate.step(present, mass);
  return outside(u, present) <= 0.03 * Math.min(1, Math.sqrt(dot(e, e) / goal)) && dot(present, u) >= goal / 2;
}

const ORTHOGONAL = "their residual is orthogonal to them, as conjugate gradients leave it";
const SLOWEST = "their error is the slowest mode, which sweeps and time steps remove last";

function isOrthogonal(iterate: Iterate): boolean {
  const { u, e, r } = iterate;
  const work = Math.abs(dot(u, iterate.residualAt(new Float64Array(u.length))));
  return Math.abs(dot(u, r)) < 1e-3 * Math.min(dot(e, r), work);
}

function earlySign(iterate: Iterate): string | undefined {
  const { u, e, diagonal, volumes } = iterate;
  if (dot(e, e) < 0.05 * dot(u, u)) return undefined;
  if (isReplayed(iterate, diagonal)) return "they are what some sweeps from zero give";
  const fastest = diagonal.reduce((most, entry, i) => Math.max(most, entry / volumes[i] || 0), 0);
  const stable = volumes.map((volume) => volume * fastest);
  return isReplayed(iterate, stable) ? "they are what some time steps from zero give" : undefined;
}

/** The sign that the labels show, and which of the iterates shows it. */
function signOf(iterates: Iterate[]): [string, number] | undefined {
  const orthogonal = iterates.findIndex(isOrthogonal);
  if (orthogonal >= 0) return [ORTHOGONAL, orthogonal];
  const sinks = Math.min(...iterates.map((iterate) => outsideSinks(iterate) || 0));
  if (sinks < 3e-3) return undefined;
  // An iteration from zero falls short of the solution.
  const modes = iterates.map((iterate) => (dot(iterate.u, iterate.r) > 0 ? outsideSlowestMode(iterate) : 1));
  const order = [...modes.keys()].sort((a, b) => modes[a] - modes[b]);
  if (modes[order[0]] <= Math.min(0.1, sinks)) return [SLOWEST, order[0]];
  for (const place of order.slice(0, 2).filter((one) => modes[one] < 0.95)) {
    const sign = earlySign(iterates[place]);
    if (sign) return [sign, place];
  }
  return undefined;
}

/** Labels from an iteration that was stopped early. */
export const unconverged: Symptom = ({ comparisons, alternatives }) => {
  const others = alternatives();
  const iterates = [comparisons[0], ...others.map(({ comparison }) => comparison)].map((one) => new Iterate(one));
  const [sign, place] = signOf(iterates) ?? [];
  if (!sign) return undefined;
  const scheme = place ? others[place - 1].scheme : undefined;
  const message =
    `The labels have not converged: ${scheme ? `under ${scheme}, ` : ""}${sign}. No change to the problem mends this. ` +
    "Solve them again to a tighter tolerance, or judge a model of them with check --against labels.";
  return { kind: "unconverged", message, mend: [], values: {}, refutes: scheme ? ["scheme", "endpoint"] : [] };
};
