import { type GridProblem, isGridProblem } from "@rb/fv-operators";
import type { Problem } from "@rb/network";
import { forEachHeldVertex, type Mesh, meshOf, type Wall } from "./mesh.js";

export interface ContinuumUnavailable {
  status: "unavailable";
  assumption: "grid" | "terms" | "reaction" | "fixed-cells" | "wall-values-jump";
  /** One plain sentence. */
  reason: string;
}

/** Which assumption of the continuum bound this problem fails, if any. */
export function continuumObstacle(problem: Problem): ContinuumUnavailable | undefined {
  return obstacleInKeys(problem) ?? obstacleOn(problem as GridProblem, meshOf(problem as GridProblem));
}

/** The keys that the bound reads, or checks on the mesh. Any other would change the PDE behind its back. */
const KNOWN_KEYS = ["shape", "grid", "scheme", "k", "source", "boundary", "active", "reaction", "fixed"];
const KNOWN_ON_SIDES = ["value", "inflow", "h", "ambient", "incoming"];

export function obstacleInKeys(problem: Problem): ContinuumUnavailable | undefined {
  if (!isGridProblem(problem)) {
    return { status: "unavailable", assumption: "grid", reason: "The bound against the PDE covers only grids." };
  }
  const { spec, sides } = problem;
  const onSides = Object.values(sides).flatMap((side) => (side === "periodic" ? "periodic sides" : Object.keys(side)));
  const [other] = [
    ...Object.keys(spec).filter((key) => !KNOWN_KEYS.includes(key)),
    ...onSides.filter((key) => !KNOWN_ON_SIDES.includes(key)),
    ...("endpoint" in (spec.grid ?? {}) ? ["a grid with no endpoint"] : []),
  ];
  if (other === undefined) return undefined;
  return { status: "unavailable", assumption: "terms", reason: `The bound against the PDE does not cover ${other}.` };
}

export function obstacleOn({ reaction, fixed }: GridProblem, mesh: Mesh): ContinuumUnavailable | undefined {
  const isPresent = (value: GridProblem["reaction"]) => mesh.lattice.embed(value, mesh.active).some((x) => x !== 0);
  if (reaction !== 0 && isPresent(reaction)) {
    const reason = "The bound against the PDE does not cover a reaction term.";
    return { status: "unavailable", assumption: "reaction", reason };
  }
  if (fixed && isPresent(fixed.where)) {
    const reason = "The bound against the PDE does not cover fixed cells, whose meaning depends on the grid.";
    return { status: "unavailable", assumption: "fixed-cells", reason };
  }
  const jump = findJump(mesh);
  if (jump === undefined) return undefined;
  const reason = `The wall value jumps ${jump}, so the PDE's solution has infinite energy.`;
  return { status: "unavailable", assumption: "wall-values-jump", reason };
}

function findJump(mesh: Mesh): string | undefined {
  const values = new Set(mesh.walls.flatMap(({ side }) => ("value" in side ? [side.value] : [])));
  if (values.size === 1 && typeof [...values][0] === "number") return undefined;
  const held = new Map<number, { value: number; wall: Wall }>();
  let jump: string | undefined;
  forEachHeldVertex(mesh, (vertex, value, wall) => {
    const first = held.get(vertex);
    if (!first) held.set(vertex, { value, wall });
    else if (first.value !== value) {
      const place =
        first.wall === wall ? `between faces of ${wall.name}` : `where ${first.wall.name} meets ${wall.name}`;
      jump ??= `from ${first.value} to ${value} ${place}`;
    }
  });
  return jump;
}
