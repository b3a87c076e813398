// The keys that grids and networks share: all that is given node by node.
import {
  FINITE,
  FIXED,
  type Field,
  FREE,
  INACTIVE,
  InputError,
  isZeroMean,
  POSITIVE,
  type Requirement,
  type Roles,
  requireEntries,
  requireKeys,
  snapshot,
  type Value,
  valueAt,
  ZERO_OR_POSITIVE,
} from "@rb/network";
import { type PowerSink, readSink } from "../terms/power-sink.js";
import { readMasks } from "./masks.js";

export interface NodeSpec {
  /** For each unit of volume. Default: 1 on a grid, and 0 on a network. */
  source?: Value;
  /** What enters each node in all. */
  supply?: Value;
  /** Of either sign. Default: 0. */
  reaction?: Value;
  /** Adds c u |u|^(p - 1) for each unit of volume. */
  sink?: PowerSink;
  /** Nodes where this is 0, or negative and not fixed, carry no flow, and whatever other fields hold there is ignored. */
  active?: Field;
  fixed?: { where: Field; value: Value };
  /** Each node's whole conductance to a value, as for a river or perfusion. */
  links?: Record<string, { conductance: Value; value: Value }>;
  /** For a problem with no ground: the solution of zero mean. */
  gauge?: "zero-mean";
  /** The coefficient of du/dt. A problem that has one needs no ground, unless its steady solution is asked for. */
  capacity?: Value;
}

export const NODE_KEYS = ["source", "supply", "reaction", "sink", "active", "fixed", "links", "gauge", "capacity"];
export const NODE_LOADS = ["source", "supply", "fixedValue", "links"];

/** Those of the keys that shape the operator. */
export interface NodeInputs {
  shape: number[];
  active: Field | undefined;
  where: Field | undefined;
  roles: Roles | undefined;
  reaction: Value;
  sink: PowerSink | undefined;
  links: { name: string; conductance: Value }[];
  gauge: "zero-mean" | undefined;
  capacity: Value | undefined;
}

export interface NodeLoads {
  source: Value;
  supply: Value;
  fixedValue: Value;
  /** In the order of the operator's links. */
  linkValues: Value[];
}

/** What `withLoads` may be given of them. */
export interface NewNodeLoads {
  source?: Value;
  supply?: Value;
  fixedValue?: Value;
  links?: Record<string, { value: Value }>;
}

const REACTION: Requirement = {
  wording: "0, or from 1e-200 to 1e100 in size",
  accepts: (entry) => ZERO_OR_POSITIVE.accepts(Math.abs(entry)),
};

const NO_LINKS: never[] = [];

function readLinks(
  { links }: NodeSpec,
  shape: number[],
  roles: Roles | undefined,
  taken: string[],
): NodeInputs["links"] {
  if (links === undefined) return NO_LINKS;
  return Object.entries(links).map(([name, link]) => {
    const label = `links.${name}`;
    if (name === "fixed" || taken.includes(name)) {
      throw new InputError(`${label} has the name of another flow; rename the link`, label);
    }
    requireKeys(label, link, ["conductance", "value"]);
    const conductance = snapshot(`${label}.conductance`, link.conductance, shape);
    requireEntries(`${label}.conductance`, conductance, ZERO_OR_POSITIVE, (i) => (roles?.of[i] ?? FREE) !== FREE);
    return { name, conductance };
  });
}

/** `onSides` holds the roles of nodes that sides hold, and `sideNames` the flows that links may not be named after. */
export function readNodeInputs(
  spec: NodeSpec,
  shape: number[],
  count: number,
  onSides?: Uint8Array,
  sideNames: string[] = NO_LINKS,
): NodeInputs {
  if (spec.fixed !== undefined) requireKeys("fixed", spec.fixed, ["where", "value"]);
  const { active, where, roles } = readMasks(spec, shape, count, onSides);
  const isInactive = (i: number): boolean => roles?.of[i] === INACTIVE;
  const reaction = snapshot("reaction", spec.reaction ?? 0, shape);
  requireEntries("reaction", reaction, REACTION, isInactive);
  const sink = spec.sink === undefined ? undefined : readSink(spec.sink, shape, isInactive);
  const capacity = spec.capacity === undefined ? undefined : snapshot("capacity", spec.capacity, shape);
  if (capacity !== undefined) requireEntries("capacity", capacity, POSITIVE, (i) => (roles?.of[i] ?? FREE) !== FREE);
  const links = readLinks(spec, shape, roles, sideNames);
  return {
    shape,
    active,
    where,
    roles,
    reaction,
    sink,
    links,
    gauge: isZeroMean(spec.gauge) ? "zero-mean" : undefined,
    capacity,
  };
}

function readFixedValue({ shape, roles, where }: NodeInputs, given: Value): Value {
  if (!where) throw new InputError("fixedValue needs a problem with fixed cells", "fixed");
  const value = snapshot("fixed.value", given, shape);
  requireEntries("fixed.value", value, FINITE, (i) => roles?.of[i] !== FIXED);
  return value;
}

function readLinkValue(
  { shape, roles }: NodeInputs,
  { name, conductance }: NodeInputs["links"][0],
  given: Value,
): Value {
  const value = snapshot(`links.${name}.value`, given, shape);
  const isUnused = (i: number): boolean => valueAt(conductance, i) === 0 || (roles?.of[i] ?? FREE) !== FREE;
  requireEntries(`links.${name}.value`, value, FINITE, isUnused);
  return value;
}

/** Loading checks the source and the supply, in a pass that it makes anyway. */
export function readNodeLoads(inputs: NodeInputs, spec: NodeSpec, defaultSource: number): NodeLoads {
  const { shape, links } = inputs;
  return {
    source: snapshot("source", spec.source ?? defaultSource, shape),
    supply: snapshot("supply", spec.supply ?? 0, shape),
    fixedValue: spec.fixed ? readFixedValue(inputs, spec.fixed.value) : 0,
    linkValues: spec.links
      ? links.map((link) => readLinkValue(inputs, link, spec.links?.[link.name].value as Value))
      : NO_LINKS,
  };
}

export function changeNodeLoads(inputs: NodeInputs, before: NodeLoads, given: NewNodeLoads): NodeLoads {
  const { shape, links } = inputs;
  if (given.links !== undefined) {
    requireKeys(
      "links",
      given.links,
      links.map(({ name }) => name),
    );
  }
  const linkValues = links.map((link, index) => {
    const changed = given.links && Object.hasOwn(given.links, link.name) ? given.links[link.name] : undefined;
    if (changed === undefined) return before.linkValues[index];
    requireKeys(`withLoads: links.${link.name}`, changed, ["value"], `links.${link.name}`);
    return readLinkValue(inputs, link, changed.value);
  });
  return {
    source: given.source === undefined ? before.source : snapshot("source", given.source, shape),
    supply: given.supply === undefined ? before.supply : snapshot("supply", given.supply, shape),
    fixedValue: given.fixedValue === undefined ? before.fixedValue : readFixedValue(inputs, given.fixedValue),
    linkValues,
  };
}

/** The keys again. Those at their defaults are left out, but for the source. */
export function nodeSpecOf(inputs: NodeInputs, { source, supply, fixedValue, linkValues }: NodeLoads): NodeSpec {
  const { active, where, reaction, sink, links, gauge, capacity } = inputs;
  const named = links.map(({ name, conductance }, index) => [name, { conductance, value: linkValues[index] }]);
  return {
    source,
    supply: supply === 0 ? undefined : supply,
    reaction: reaction === 0 ? undefined : reaction,
    sink,
    active,
    fixed: where && { where, value: fixedValue },
    links: named.length > 0 ? Object.fromEntries(named) : undefined,
    gauge,
    capacity,
  };
}
