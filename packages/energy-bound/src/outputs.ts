// Linear outputs: for any z, c'u_h = c'w + z's + (c - K z)' K^-1 s, and the last term is at most eta eta_z.
import type { Field, Side, SideName } from "@rb/fv-operators";
import { LINK, type Network, refineFromZero, type UnitLoads, valueAt, WALL_NODE } from "@rb/fv-operators/internal";
import { around, type Bracket } from "./bracket.js";
import type { Certificate } from "./certificate.js";
import { sumError, UNDERFLOW } from "./rounding.js";
import { tighten } from "./tighten.js";

/** z is refined until eta_z is this share of its size, so an output is known far better than the field. */
const ADJOINT_TOLERANCE = 0.02;

/** The corrected field, its residual and its certificate. */
export interface Corrected {
  w: number;
  s: number;
  certificate: Certificate;
  maxSteps: number;
}

/** A computed sum, and the sum of its terms' sizes. */
interface Sum {
  value: number;
  mass: number;
}

function addTerm(sum: Sum, term: number): void {
  sum.value += term;
  sum.mass += Math.abs(term);
}

function dot({ workspace, cells }: Network, a: number, b: number): Sum {
  workspace.exact.dot(a, b, cells);
  return { value: workspace.f64[0], mass: workspace.f64[1] };
}

/** `atW` is the output of w, and `loads` are those whose right-hand side is c. */
function encloseOutput(network: Network, { s, certificate, maxSteps }: Corrected, atW: Sum, loads: UnitLoads): Bracket {
  const gamma = sumError(network);
  network.loadUnit(loads);
  const adjoint = refineFromZero(network, "adjoint");
  let size = 0;
  const dual = tighten(network, adjoint, {
    maxSteps,
    wouldDo: (eta) => eta <= ADJOINT_TOLERANCE * (size || Math.sqrt(adjoint.gained)),
    accepts: (found) => {
      size = found.size;
      return found.eta <= ADJOINT_TOLERANCE * size;
    },
  });
  const shift = dot(network, adjoint.field, s);
  // The rounding of s meets z with 0 behind every link.
  network.loadUnit({});
  const { energy } = network.residual(adjoint.field, adjoint.residual);
  const rounding = (Math.sqrt(energy) + UNDERFLOW) * certificate.rounding + gamma * (atW.mass + shift.mass);
  network.load(network.problem);
  return around(atW.value + shift.value, (certificate.eta * dual.eta + rounding) * (1 + gamma) + UNDERFLOW ** 2);
}

/** The sum of weights times u_h over the active cells. */
export function encloseWeighted(network: Network, corrected: Corrected, name: string, weights: Field): Bracket {
  const label = `outputs.${name}`;
  const atW = dot(network, network.write(label, weights, network.vector("adjoint")), corrected.w);
  for (const cell of network.problem.operator.roles?.held ?? [])
    addTerm(atW, weights.data[cell] * network.heldValue(cell));
  if (!Number.isFinite(atW.mass)) network.requireFinite(label, weights);
  return encloseOutput(network, corrected, atW, { supply: weights });
}

/** What leaves w through one wall: by its links, or by way of its nodes, which add their own source. */
function outflowOf(network: Network, w: number, index: number): Sum {
  const { workspace, conductances, problem } = network;
  const { roles } = problem.operator;
  const { f64, u32 } = workspace;
  const sum = { value: 0, mass: 0 };
  const addLink = (link: number): void => {
    const jump = f64[(w + u32[link / 4 + LINK.offset]) / 8] - f64[link / 8 + LINK.value];
    addTerm(sum, f64[link / 8 + LINK.conductance] * jump - f64[link / 8 + LINK.inflow]);
  };
  const { heldLinks, behind, heldVolumes } = conductances;
  const { walls } = network.frame;
  for (let i = 0; i < walls[index].count; i++) addLink(walls[index].address + i * LINK.bytes);
  for (const [i, cell] of behind.entries()) {
    if (roles?.of[cell] === WALL_NODE + index) addLink(heldLinks.address + i * LINK.bytes);
  }
  for (const [i, cell] of roles?.held.entries() ?? []) {
    if (roles?.of[cell] !== WALL_NODE + index) continue;
    addTerm(sum, heldVolumes[i] * valueAt(problem.source, cell));
    addTerm(sum, -heldVolumes[i] * valueAt(problem.reaction, cell) * network.heldValue(cell));
  }
  return sum;
}

/** The outward flow of u_h through each side. */
export function encloseFlows(network: Network, corrected: Corrected): Partial<Record<SideName, Bracket>> {
  const flows: Partial<Record<SideName, Bracket>> = {};
  for (const [index, { wall }] of network.frame.walls.entries()) {
    const atW = outflowOf(network, corrected.w, index);
    const side = network.problem.sides[wall.name] as Side;
    flows[wall.name] =
      "inflow" in side
        ? around(atW.value, side.inflow === 0 ? 0 : sumError(network) * atW.mass + UNDERFLOW ** 2)
        : encloseOutput(network, corrected, atW, { raisedWall: index });
  }
  return flows;
}
