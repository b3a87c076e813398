// Flexible conjugate gradients, preconditioned by one multigrid cycle.
import { balance } from "./balance";
import { cycle } from "./cycle";
import { prepareSweeps } from "./gauss-seidel";
import { blank, Level } from "./level";
import { advanceOut, carryDropsOut, carryIn, Numbering } from "./renumber";
import { apply, takeExcess } from "./stencil";
import { advance, combine, copy, dot, isZero, largestSize, narrow, removeMean } from "./vectors";

/** On an even lattice, conjugate gradients add next to nothing to the first cycles, and cost a quarter as much. */
const PLAIN_STEPS: i32 = 2;

@unmanaged
export class Solver {
  /** The conductance, and the residual, that stand as 1 in the hierarchy. */
  unit: f64;
  residualUnit: f64;
  /** p'Kp of the last direction; 0 before the first. */
  curvature: f64;
  /** The last step's length, not yet taken off the residual. */
  pending: f64;
  /** How many more steps may be plain, and whether the residual has yet to lose the last of them. */
  plainSteps: i32;
  isPlainPending: bool;
  top: Level;
  /** With no ground, only a residual that sums to zero has a solution, and rounding leaves none that does. */
  floats: bool;
  p: usize;
  kp: usize;
  /** A copy of the residual, for a balanced flow that writes over it. */
  left: usize;
  /** Set where the levels do not keep the network's order. */
  numbering: Numbering | null;
  /** The balanced flow's drops: across each axis's faces, to ground, and along the listed edges. */
  drop0: usize;
  drop1: usize;
  drop2: usize;
  dropGround: usize;
  dropListed: usize;
}

export function newSolver(top: Level, unit: f64): Solver {
  for (let level = top; changetype<usize>(level); level = level.coarser) {
    if (level.inverse && level.edgeCount && !level.cells) prepareSweeps(level);
  }
  const solver = blank<Solver>();
  solver.unit = unit;
  solver.top = top;
  solver.floats = isZero(top, top.ground);
  solver.p = top.stencilVector();
  solver.kp = top.vector();
  if (top.aggregates) solver.left = top.vector();
  // A graph has no faces, so any finite drops serve.
  solver.drop0 = top.cells ? top.drop0 : top.dropGround;
  solver.drop1 = top.cells ? top.drop1 : top.dropGround;
  solver.drop2 = top.cells ? top.drop2 : top.dropGround;
  solver.dropGround = top.dropGround;
  solver.dropListed = top.edgeDrops;
  return solver;
}

/** Takes s as the residual. The last direction is kept only if `resume` is set. */
export function setResidual(address: usize, s: usize, resume: i32): void {
  const solver = changetype<Solver>(address);
  const top = solver.top;
  // A few entries nearly always give a good enough unit, and save a pass over all.
  solver.residualUnit = largestSize(s, top.nodes, (top.nodes / 13) | 1);
  if (!(narrow(top, s, 1 / solver.residualUnit, top.rhs) < 1e3 * <f64>top.nodes)) {
    solver.residualUnit = largestSize(s, top.nodes, 1);
    narrow(top, s, 1 / solver.residualUnit, top.rhs);
  }
  if (solver.numbering) carryIn(top, solver.numbering as Numbering, top.rhs);
  solver.pending = 0;
  solver.isPlainPending = false;
  if (resume) return;
  solver.curvature = 0;
  solver.plainSteps = top.isEven ? PLAIN_STEPS : 0;
}

/** Takes the cycle's result as it is. Returns 0 if that seems to gain nothing. */
function plainStep(solver: Solver, from: usize, to: usize): f64 {
  const top = solver.top;
  const scale = solver.residualUnit / solver.unit;
  cycle(top);
  const gain = dot(top, top.x, top.rhs) * scale * solver.residualUnit;
  solver.isPlainPending = gain > 0 && gain < Infinity;
  solver.plainSteps = solver.isPlainPending ? solver.plainSteps - 1 : 0;
  if (!solver.isPlainPending) return 0;
  advance(top, from, top.x, scale, to);
  return gain;
}

/**
 * Moves the field `from` one step, into `to`, and returns the fall in its squared energy error.
 * If it cannot move, it leaves `to` alone and returns 0, or NaN after an overflow.
 */
export function step(address: usize, from: usize, to: usize): f64 {
  const solver = changetype<Solver>(address);
  const top = solver.top;
  const p = solver.p;
  const kp = solver.kp;
  if (solver.isPlainPending) {
    takeExcess(top, top.x);
    solver.residualUnit = -solver.residualUnit;
    solver.isPlainPending = false;
  }
  const plainGain = solver.plainSteps > 0 ? plainStep(solver, from, to) : 0;
  if (plainGain > 0) return plainGain;
  if (solver.pending !== 0) combine(top, top.rhs, -solver.pending, kp, top.rhs);
  // A direction that is nearly constant would make much of what rounding has left in the sum.
  if (solver.floats) removeMean(top, top.rhs);
  const z = top.x;
  // The first direction is the cycle's result itself.
  if (solver.curvature === 0) top.x = p;
  cycle(top);
  top.x = z;
  if (solver.curvature > 0) combine(top, z, -dot(top, z, kp) / solver.curvature, p, p);
  apply(top, p, kp);
  const slope = top.slope;
  const curvature = top.curvature;
  const length = slope / curvature;
  const scale = solver.residualUnit / solver.unit;
  const gain = length * slope * scale * solver.residualUnit;
  const moves = gain > 0 && gain < Infinity;
  solver.curvature = moves ? curvature : 0;
  solver.pending = moves ? length : 0;
  if (!moves) return 0 * slope * curvature;
  if (solver.numbering) advanceOut(top, solver.numbering as Numbering, from, p, length * scale, to);
  else advance(top, from, p, length * scale, to);
  return gain;
}

/** Finds a flow that carries the residual just set to ground, and returns the scale of its drops. */
export function balanceResidual(address: usize): f64 {
  const solver = changetype<Solver>(address);
  const top = solver.top;
  if (solver.floats) removeMean(top, top.rhs);
  if (solver.left) copy(top, top.rhs, solver.left);
  balance(top, solver.left ? solver.left : top.rhs);
  if (solver.numbering) carryDropsOut(top, solver.numbering as Numbering);
  return solver.residualUnit / solver.unit;
}

/** Where the addresses of the five arrays of drops are: three axes, ground, and the listed edges. */
export function drops(address: usize): usize {
  return address + offsetof<Solver>("drop0");
}
