import type { Problem } from "@rb/fv-operators";
import { forEachHeldVertex, type Mesh, meshOf, type Wall } from "./mesh.js";

export interface ContinuumUnavailable {
  status: "unavailable";
  assumption: "reaction" | "fixed-cells" | "wall-values-jump";
  /** One plain sentence. */
  reason: string;
}

/** Which assumption of the continuum bound this problem fails, if any. */
export function continuumObstacle(problem: Problem): ContinuumUnavailable | undefined {
  return obstacleOn(problem, meshOf(problem));
}

export function obstacleOn({ reaction, fixed }: Problem, mesh: Mesh): ContinuumUnavailable | undefined {
  const isPresent = (value: Problem["reaction"]) => mesh.lattice.embed(value, mesh.active).some((x) => x !== 0);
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
