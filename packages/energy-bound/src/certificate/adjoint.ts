// Linear outputs: for any z, c'u_h = c'w + z's + (c - A z)'(u_h - w), and the last term is at most eta eta_z.
import type { Spread, Vector } from "@rb/kernels";
import {
  around,
  type Bracket,
  type Equation,
  type Output,
  rootAbove,
  type Slot,
  UNDERFLOW,
  UNLOADED,
} from "@rb/network";
import { type FlowCertificate, FlowCertifier } from "./flow.js";
import { tighten } from "./tighten.js";

/** z is refined until eta_z is one of these shares of its size. Each is solved for afresh, so none depends on another. */
const TOLERANCES = [2e-3, 2e-5, 2e-8, 2e-12];

const WEIGHTS: Slot<Vector> = {};
const ADJOINT: Slot<Vector> = {};
const ONE: Slot<Spread> = {};

interface Adjoint {
  z: Float64Array;
  eta: number;
  /** Upper bounds on ||z||_N, on the size of its mean where there is no ground, and on the 1-norm of c. */
  size: number;
  offset: number;
  weight: number;
  maxSteps: number;
}

/** They depend on the operator alone, so queries that share it and their outputs solve for each once. */
const adjoints = new WeakMap<Output, Adjoint[]>();

function solveAdjoint(equation: Equation, output: Output, tolerance: number, maxSteps: number): Adjoint {
  const { memory, network, sumError: gamma } = equation;
  const c = memory.clear(memory.shared(WEIGHTS));
  output.addWeights(c);
  const weight =
    memory.workspace.exact.dot(
      memory.keep(ONE, () => memory.workspace.uniform(1)),
      c,
      memory.count,
    ).mass *
    (1 + gamma);
  if (weight === 0) return { z: new Float64Array(memory.count), eta: 0, size: 0, offset: 0, weight, maxSteps };
  const rightSide = equation.suppliedBy(c);
  const proposer = equation.refine("zero", "adjoint", rightSide);
  let size = 0;
  const { field, residual, eta, offset } = tighten(
    new FlowCertifier(equation, undefined, "adjoint", rightSide),
    proposer,
    {
      maxSteps,
      wouldDo: (expected) => expected <= tolerance * (size || Math.sqrt(proposer.gained)),
      accepts: (found) => {
        size = found.size;
        return found.eta <= tolerance * size;
      },
    },
  );
  const { energy } = network.residual(field, UNLOADED, network.zero, residual);
  return { z: memory.view(field).slice(), eta, size: rootAbove(energy, gamma), offset, weight, maxSteps };
}

function adjointOf(equation: Equation, output: Output, level: number, maxSteps: number): Adjoint {
  let levels = adjoints.get(output);
  if (!levels) {
    levels = [];
    adjoints.set(output, levels);
  }
  if (levels[level]?.maxSteps !== maxSteps) levels[level] = solveAdjoint(equation, output, TOLERANCES[level], maxSteps);
  return levels[level];
}

/** Takes better adjoints until `isMet`, or until they cannot help. In that case, neither would a better w. */
export function encloseByAdjoint(
  equation: Equation,
  certificate: FlowCertificate,
  output: Output,
  maxSteps: number,
  isMet: (found: Bracket) => boolean,
): Bracket {
  const { memory, zeroMean, sumError: gamma } = equation;
  const { eta, residual, radius } = certificate;
  const atW = output.at(certificate.field);
  for (let level = 0; ; level++) {
    const adjoint = adjointOf(equation, output, level, maxSteps);
    const z = memory.shared(ADJOINT);
    memory.workspace.f64.set(adjoint.z, z / 8);
    const shift = memory.workspace.exact.dot(z, residual, memory.count);
    const product = adjoint.weight && eta * (adjoint.eta + equation.asymmetry * adjoint.size);
    // The rounding of the two sums, of s as it meets z, and of c as it meets u_h - w; and the means that no flow sees.
    const ofSums = gamma * (atW.mass + shift.mass);
    const ofVectors = adjoint.weight && adjoint.size * certificate.rounding + gamma * adjoint.weight * radius.max;
    const ofMeans = zeroMean
      ? adjoint.weight * certificate.offset + adjoint.offset * zeroMean.leak(residual, gamma)
      : 0;
    const rounding = ofSums + ofVectors + ofMeans + (output.weightError ? output.weightError * radius.max : 0);
    const found = around(atW.value + shift.value, (product + rounding) * (1 + gamma) + UNDERFLOW ** 2);
    if (level === TOLERANCES.length - 1 || !(product > rounding) || isMet(found)) return found;
  }
}
