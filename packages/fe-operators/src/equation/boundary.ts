import type { Address } from "@rb/kernels";
import { type Field, InputError, type Roles } from "@rb/network";
import { OTHERS, type SideKind } from "../input/sides.js";
import type { Elements, Simplices } from "../mesh/elements.js";
import { FacetSet } from "../mesh/facet-set.js";

/** Stands for the key `fixed`. No side has this name. */
export const BY_FIXED = null;

/** What gives a held node its value. */
export type Holder = string | typeof BY_FIXED;

/** Where each side lies on a mesh, and which nodes it holds. */
export class Boundary {
  readonly roles: Roles;
  /** `roles.of`, in the workspace. */
  readonly placedRoles: Address;
  /** Of a free node. */
  readonly smallestVolume: number;
  readonly holders: Holder[];
  /** For each of `roles.held`, the place of its holder in `holders`. */
  readonly holderOf: Uint32Array;
  readonly #slots = new Map<string, object>();
  #others: Int32Array | undefined;

  constructor(
    private readonly elements: Elements,
    readonly kinds: ReadonlyMap<string, SideKind>,
    fixed: Field | undefined,
  ) {
    const { mesh, memory, volumes } = elements;
    const { workspace, count } = memory;
    if (!kinds.has(OTHERS)) this.#requireCovered();
    this.holders = [BY_FIXED, ...kinds.keys()];
    const rest = kinds.get(OTHERS)?.load === "value" ? this.facetsOf(OTHERS) : undefined;
    this.placedRoles = workspace.reserve(count);
    const [marks, held, inactive] = [0, 1, 2].map(() => workspace.reserve(4 * count));
    const { buffer } = workspace.u32;
    const markOf = new Uint32Array(buffer, marks, count).fill(0);
    const hold = (nodes: Int32Array, name: string): void => {
      const mark = this.holders.indexOf(name) + 1;
      for (let i = 0; i < nodes.length; i++) markOf[nodes[i]] = mark;
    };
    // Where two meet, the later wins: what is in no group, then `fixed`, then the groups in the mesh's order.
    const restSet = rest && mesh.groups.size > 0 ? new FacetSet(mesh, rest) : undefined;
    if (rest) hold(rest, OTHERS);
    for (let node = 0; fixed && node < count; node++) if (fixed.data[node] !== 0) markOf[node] = 1;
    for (const [name, { facets, nodes }] of mesh.groups) {
      if (name === OTHERS || !kinds.has(name)) {
        if (restSet) hold(restSet.select(facets), OTHERS);
      } else if (kinds.get(name)?.load === "value") {
        hold(facets, name);
        hold(nodes, name);
      }
    }
    const found = workspace.exact.assignRoles(marks, volumes, count, this.placedRoles, held, inactive);
    this.smallestVolume = found.smallestVolume;
    this.roles = {
      of: new Uint8Array(buffer, this.placedRoles, count).slice(),
      held: new Int32Array(buffer, held, found.heldCount).slice(),
      inactive: new Int32Array(buffer, inactive, found.inactiveCount).slice(),
    };
    this.holderOf = new Uint32Array(found.heldCount);
    for (let i = 0; i < found.heldCount; i++) this.holderOf[i] = markOf[this.roles.held[i]] - 1;
    workspace.top = marks;
  }

  heldBy(holder: Holder): number[] {
    const place = this.holders.indexOf(holder);
    return [...this.roles.held.filter((_, i) => this.holderOf[i] === place)];
  }

  /** The nodes of a side's facets. */
  facetsOf(name: string): Int32Array {
    const { mesh } = this.elements;
    if (name !== OTHERS) return mesh.groups.get(name)?.facets ?? new Int32Array(0);
    const named = [...this.kinds.keys()].filter((side) => side !== OTHERS);
    this.#others ??= new FacetSet(mesh, ...named.map((side) => this.facetsOf(side))).select(
      this.elements.outerFacets(),
      false,
    );
    return this.#others;
  }

  /** The same in the workspace. */
  placed(name: string): Simplices {
    const slot = this.#slots.get(name) ?? {};
    this.#slots.set(name, slot);
    return this.elements.memory.keep<Simplices>(slot, () =>
      this.elements.placeFacets(`boundary.${name}`, this.facetsOf(name)),
    );
  }

  /** For a group that is no side itself: the facets that it shares with each side. One inside the mesh shares none. */
  sidesUnder(group: string): Map<string, Int32Array> {
    const facets = this.facetsOf(group);
    if (facets.length === 0) return new Map();
    const own = new FacetSet(this.elements.mesh, facets);
    const shared = [...this.kinds.keys()].map((side): [string, Int32Array] => [side, own.select(this.facetsOf(side))]);
    return new Map(shared.filter(([, common]) => common.length > 0));
  }

  #requireCovered(): void {
    const { mesh } = this.elements;
    const rest = this.facetsOf(OTHERS);
    if (rest.length === 0) return;
    const uncovered = new FacetSet(mesh, rest);
    const groups = [...mesh.groups].filter(([, { facets }]) => uncovered.select(facets).length > 0);
    const found =
      groups.length > 0
        ? `the group ${groups.map(([name]) => `"${name}"`).join(", ")}`
        : `the facets that are in no group, such as that at ${mesh.placeOf(rest.subarray(0, mesh.dimension))}`;
    const remedy = 'give every part a condition, or add "others", which is { "inflow": 0 } for an insulated rest';
    throw new InputError(`boundary does not cover ${found}; ${remedy}`, "boundary");
  }
}
