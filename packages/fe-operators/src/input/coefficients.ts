import {
  FINITE,
  type Field,
  InputError,
  isField,
  type Requirement,
  requireEntries,
  requireKeys,
  snapshotField,
  type Value,
} from "@rb/network";
import type { Mesh } from "../mesh/mesh.js";
import { scanRange } from "../mesh/scan.js";

/** A number, one for each element, or one for each group of elements. `others` stands for the elements in none. */
export type Coefficient = Value | { groups: Record<string, number> };

/** A checked copy of a field whose length is one of these, the first that fits. A column counts as a list. */
export function readField(name: string, given: Field, lengths: Record<string, number>): Field {
  const counts = Object.entries(lengths);
  const needed = counts.map(([what, count]) => `each of the ${count} ${what}`).join(", or for ");
  if (!isField(given))
    throw new InputError(`${name} must be a number, or { shape, data } with one for ${needed}`, name);
  const length = Math.max(...given.shape);
  if (given.shape.filter((size) => size !== 1).length > 1 || !counts.some(([, count]) => count === length)) {
    throw new InputError(`${name} has shape (${given.shape.join(", ")}); give one value for ${needed}`, name);
  }
  return snapshotField(name, { shape: [length], data: given.data }, [length]);
}

/** `what` is the word for an entry. */
export function requireAll(
  name: string,
  value: Value,
  { wording, accepts }: Requirement,
  what: string,
  counts?: (index: number) => boolean,
): void {
  if (typeof value === "number") {
    requireEntries(name, value, { wording, accepts });
    return;
  }
  const { data } = value;
  const { least, most } = scanRange(data);
  // A requirement's only gap is next to 0.
  if (accepts(least) && accepts(most) && (least > 0 || accepts === FINITE.accepts)) return;
  for (let i = 0; i < data.length; i++) {
    if (accepts(data[i]) || counts?.(i) === false) continue;
    throw new InputError(`${name} must be ${wording}, but ${what} ${i} holds ${Number(data[i].toPrecision(7))}`, name, [
      i,
    ]);
  }
}

export const isByGroup = (given: unknown): given is { groups: Record<string, number> } =>
  typeof given === "object" && given !== null && "groups" in given;

function byGroup(
  mesh: Mesh,
  name: string,
  groups: Record<string, number>,
  requirement: Requirement,
  outside?: number,
): Field {
  const names = Object.keys(groups ?? {});
  requireKeys(`${name}.groups`, groups, names);
  const data = new Float64Array(mesh.elementCount).fill(NaN);
  const describe = (element: number): string => `element ${element}, at ${mesh.placeOf(mesh.cornersOf(element))}`;
  const groupsOf = (element: number): string[] =>
    [...mesh.groups].filter(([, { elements }]) => elements.includes(element)).map(([group]) => group);
  for (const group of names) {
    const [label, value] = [`${name}.groups.${group}`, groups[group]];
    if (typeof value !== "number") throw new InputError(`${label} must be a number`, label);
    requireEntries(label, value, requirement);
    const elements = mesh.groups.get(group)?.elements;
    if (!elements?.length) {
      if (group === "others") continue;
      const known = `its groups of elements are: ${mesh.listGroups("elements")}`;
      throw new InputError(`${label}: the mesh has no group of elements "${group}"; ${known}`, label);
    }
    for (let i = 0; i < elements.length; i++) {
      if (Number.isNaN(data[elements[i]])) continue;
      const both = groupsOf(elements[i]).filter((other) => names.includes(other));
      const remedy = 'name groups that do not overlap, and use "others" for the rest';
      throw new InputError(`${name}: ${describe(elements[i])}, is in ${both.join(" and ")}; ${remedy}`, name, [
        elements[i],
      ]);
    }
    for (let i = 0; i < elements.length; i++) data[elements[i]] = value;
  }
  const rest = groups.others ?? outside;
  for (let element = 0; element < data.length; element++) {
    if (!Number.isNaN(data[element])) continue;
    if (rest === undefined) {
      const [own] = groupsOf(element);
      const [found, remedy] = own ? [`the group "${own}"`, 'it, or to "others"'] : ["what is in no group", '"others"'];
      const message = `${name} does not cover ${found}, such as ${describe(element)}; give a value to ${remedy}`;
      throw new InputError(message, name, [element]);
    }
    data[element] = rest;
  }
  return { shape: [mesh.elementCount], data };
}

/** A checked copy: a number, or one for each element. `outside` is for those in no named group, if they may be. */
export function readCoefficient(
  mesh: Mesh,
  name: string,
  given: Coefficient,
  requirement: Requirement,
  outside?: number,
): Value {
  if (isByGroup(given)) {
    requireKeys(name, given, ["groups"]);
    return byGroup(mesh, name, given.groups, requirement, outside);
  }
  const value = typeof given === "number" ? given : readField(name, given, { elements: mesh.elementCount });
  requireAll(name, value, requirement, "element");
  return value;
}

/** A checked copy: a number, or one for each node. Its entries are checked where they are used. */
export function readNodal(mesh: Mesh, name: string, given: Value): Value {
  return typeof given === "number" ? given : readField(name, given, { nodes: mesh.nodeCount });
}
