// What leaves by a part of the boundary. All parts' flows add up to the source, less what the reaction takes.
import type { Vector } from "@rb/kernels";
import { addTerm, type Equation, FREE, type Output, type Sum, valueAt, weightedSum } from "@rb/network";
import type { Side } from "../input/sides.js";
import { type Elements, MESH_EDGE } from "../mesh/elements.js";
import { type Boundary, BY_FIXED } from "./boundary.js";
import type { CheckedLoads, Supply } from "./loads.js";
import type { Matrix } from "./matrix.js";

/** What flows need of a mesh's equation. Its loads are read whenever a flow is evaluated. */
interface Assembled extends Pick<Equation, "memory" | "nodes" | "sumError"> {
  elements: Elements;
  boundary: Boundary;
  matrix: Matrix;
  supply: Supply;
  loads: CheckedLoads;
}

/** Each node of some facets, and its share of their area. */
function areasOf({ elements, memory }: Assembled, name: string, facets: Int32Array): { at: number[]; areas: number[] } {
  const release = memory.mark();
  const { sizes, corners } = elements.placeFacets(`boundary.${name}`, facets);
  const areaAt = new Map<number, number>();
  for (const [i, node] of facets.entries()) {
    areaAt.set(node, (areaAt.get(node) ?? 0) + memory.workspace.f64[sizes / 8 + Math.floor(i / corners)] / corners);
  }
  release();
  return { at: [...areaAt.keys()], areas: [...areaAt.values()] };
}

/** Through facets with an inflow or a film: the integral of -inflow, or of h (u - ambient). */
function throughFacets(equation: Assembled, name: string, facets: () => Int32Array): Output {
  const side = (): Side => equation.loads.sides.get(name) as Side;
  const { h, load } = side();
  const perLoad = load === "inflow" ? 1 : h;
  // An insulated side is never measured, which spares the search for the outer boundary.
  let measured = h > 0 ? areasOf(equation, name, facets()) : undefined;
  const film = weightedSum(equation.nodes, measured?.at ?? [], measured?.areas.map((area) => h * area) ?? []);
  const isUnloaded = (): boolean => perLoad === 0 || side().given === 0;
  const lessLoad = (sum: Sum): Sum => {
    if (isUnloaded()) return sum;
    measured ??= areasOf(equation, name, facets());
    const [{ given }, { at, areas }] = [side(), measured];
    for (let i = 0; i < at.length; i++) addTerm(sum, -perLoad * areas[i] * valueAt(given, at[i]));
    return sum;
  };
  return {
    addWeights: film.addWeights,
    isZero: () => h === 0 && isUnloaded(),
    at: (w) => lessLoad(film.at(w)),
    predicted: (u, start) => lessLoad({ value: film.predicted(u, start), mass: 0 }).value,
  };
}

/** What some held nodes must take away for their own rows of A u = b to hold. */
function throughHeld(equation: Assembled, held: readonly number[]): Output {
  const { elements, matrix, memory, nodes, supply } = equation;
  const { workspace } = memory;
  const isInside = new Uint8Array(nodes.count);
  for (const node of held) isInside[node] = 1;
  const crossing: { inside: number; outside: number; weight: number; error: number }[] = [];
  const { f64, u32 } = workspace;
  for (let i = 0, first = elements.list.address >>> 3; i < elements.list.count; i++) {
    const edge = first + i * (MESH_EDGE.bytes / 8);
    const from = u32[2 * edge + MESH_EDGE.from] >>> 3;
    const to = u32[2 * edge + MESH_EDGE.to] >>> 3;
    if (isInside[from] === isInside[to]) continue;
    const inside = isInside[from] ? from : to;
    const weight = f64[edge + MESH_EDGE.weight];
    // Weights of both signs may meet in one entry of c.
    const error = f64[edge + MESH_EDGE.error] + matrix.nodeError * Math.abs(weight);
    crossing.push({ inside, outside: from + to - inside, weight, error });
  }
  const toFree = crossing.filter(({ outside }) => nodes.roleOf(outside) === FREE);
  const at = (w: Vector): Sum => {
    const { f64 } = workspace;
    const sum = { value: 0, mass: 0 };
    for (const node of held) {
      sum.value += f64[supply.values / 8 + node];
      sum.mass += f64[supply.magnitudes / 8 + node];
      const value = nodes.valueIn(w, node);
      addTerm(sum, -f64[matrix.sink / 8 + node] * value);
      if (matrix.deficit) addTerm(sum, -f64[matrix.deficit / 8 + node] * value);
    }
    for (const { inside, outside, weight, error } of crossing) {
      const jump = nodes.valueIn(w, outside) - nodes.valueIn(w, inside);
      addTerm(sum, weight * jump);
      sum.mass += (2 * error * Math.abs(jump)) / equation.sumError;
    }
    return sum;
  };
  return {
    addWeights(c) {
      for (const { outside, weight } of toFree) workspace.f64[c / 8 + outside] += weight;
    },
    weightError: 2 * toFree.reduce((sum, { error }) => sum + error, 0),
    at,
    predicted: (_, start) => at(start).value,
  };
}

function together(parts: Output[]): Output {
  return {
    addWeights(c) {
      for (const part of parts) part.addWeights(c);
    },
    // A film's positive weights may cancel against those of held nodes, whose own allowance covers that.
    weightError: parts.reduce((sum, { weightError = 0 }) => sum + weightError, 0),
    at: (w) =>
      parts
        .map((part) => part.at(w))
        .reduce((a, b) => ({ value: a.value + b.value, mass: a.mass + b.mass }), { value: 0, mass: 0 }),
    predicted: (u, start) => parts.reduce((sum, part) => sum + part.predicted(u, start), 0),
  };
}

/** `name` is a side, another group that lies on the sides, or "fixed". */
export function flowOf(equation: Assembled, name: string): Output | undefined {
  const { boundary } = equation;
  const { kinds } = boundary;
  const holds = (side: string): boolean => kinds.get(side)?.load === "value";
  if (holds(name)) return throughHeld(equation, boundary.heldBy(name));
  if (kinds.has(name)) return throughFacets(equation, name, () => boundary.facetsOf(name));
  const sides = [...boundary.sidesUnder(name)];
  if (sides.length === 0) {
    const fixed = name === "fixed" ? boundary.heldBy(BY_FIXED) : [];
    return fixed.length > 0 ? throughHeld(equation, fixed) : undefined;
  }
  const held = sides.flatMap(([side, facets]) => {
    const onGroup = new Set(facets);
    return boundary.heldBy(side).filter((node) => onGroup.has(node));
  });
  const open = sides
    .filter(([side]) => !holds(side))
    .map(([side, facets]) => throughFacets(equation, side, () => facets));
  return together([throughHeld(equation, held), ...open]);
}
