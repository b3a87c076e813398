// Problems on graphs, as finite-volume models and point clouds give them.

import type { SparseMatrix } from "@rb/fv-operators";
import { cellsOf } from "./queries.js";
import { type Random, seeded } from "./random.js";

export interface Graph {
  /** Each node's place in the unit box. */
  points: number[][];
  edges: [from: number, to: number, conductance: number][];
  ground: number[];
}

const WAVES = 24;

/** A smooth field of variance 1, whose waves have about this frequency. */
export function waves(random: Random, frequency: number): (point: number[]) => number {
  const parts = Array.from({ length: WAVES }, () => ({
    vector: [0, 1, 2].map(() => 1.7 * frequency * (2 * random() - 1)),
    phase: 2 * Math.PI * random(),
  }));
  return ([x, y, z = 0]) => {
    let sum = 0;
    for (const { vector, phase } of parts) sum += Math.cos(vector[0] * x + vector[1] * y + vector[2] * z + phase);
    return sum * Math.sqrt(2 / WAVES);
  };
}

const inSeries = (a: number, b: number): number => (a * b) / (a + b);

/** Cells in C order. `half` gives the conductance from a cell's centre to its face across an axis. */
function box(shape: number[], half: (point: number[], axis: number) => number, walled = [...shape.keys()]): Graph {
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  const place = (cell: number, axis: number): number => Math.floor(cell / strides[axis]) % shape[axis];
  const points = Array.from({ length: cellsOf(shape) }, (_, cell) =>
    shape.map((n, axis) => (place(cell, axis) + 0.5) / n),
  );
  const graph: Graph = { points, edges: [], ground: points.map(() => 0) };
  for (const [axis, size] of shape.entries()) {
    const halves = points.map((point) => half(point, axis));
    for (const [cell, own] of halves.entries()) {
      const isLast = place(cell, axis) === size - 1;
      if (!isLast) graph.edges.push([cell, cell + strides[axis], inSeries(own, halves[cell + strides[axis]])]);
      if (walled.includes(axis) && (isLast || place(cell, axis) === 0)) graph.ground[cell] += own;
    }
  }
  return graph;
}

function cells(nodes: number, dimension: number, random: Random): Graph {
  const phase = waves(random, 6);
  return box(Array(dimension).fill(Math.round(nodes ** (1 / dimension))), (point) => (phase(point) > 0 ? 24 : 6));
}

/** Each square is cut along one of its diagonals, so every node has three edges. */
function triangles(nodes: number, random: Random): Graph {
  const squares = cells(nodes / 2, 2, random);
  const rises = squares.points.map(() => Number(random() < 0.5));
  // A square's first triangle has its near side across x, and its near or far side across y.
  const edges: Graph["edges"] = squares.edges.map(([from, to, conductance]) =>
    to === from + 1
      ? [2 * from + rises[from], 2 * to + 1 - rises[to], 1.5 * conductance]
      : [2 * from + 1, 2 * to, 1.5 * conductance],
  );
  const inner = squares.points.map(() => 0);
  for (const [from, to, conductance] of squares.edges) inner[from] = inner[to] = 3 * conductance;
  return {
    points: squares.points.flatMap((point) => [point, point]),
    edges: edges.concat(inner.map((conductance, square) => [2 * square, 2 * square + 1, conductance])),
    ground: squares.ground.flatMap((conductance) => [conductance / 2, conductance / 2]),
  };
}

/** Aquifers and aquitards in turn, of cells 100 m wide and 10 m thick, with fixed heads on two sides. */
function layers(nodes: number, random: Random): Graph {
  const side = Math.round(Math.sqrt(nodes / 6));
  const logK = waves(random, 10);
  const k = (point: number[]): number => (Math.floor(6 * point[0]) % 2 ? 0.01 : 10) * Math.exp(logK(point));
  return box([6, side, side], (point, axis) => (axis === 0 ? 200 : 20) * k(point), [2]);
}

/** Points joined to about eight neighbours. Those near a wall, or in a cluster of their own, are grounded. */
function geometric(nodes: number, random: Random): Graph {
  const radius = Math.sqrt(8 / (Math.PI * nodes));
  const points = Array.from({ length: nodes }, () => [random(), random()]);
  const side = Math.ceil(1 / radius) + 2;
  const bins: number[][] = Array.from({ length: side * side }, () => []);
  const edges: Graph["edges"] = [];
  const leaders = points.map((_, node) => node);
  const leaderOf = (node: number): number => {
    let at = node;
    while (leaders[at] !== at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  for (const [node, [x, y]] of points.entries()) {
    const bin = (Math.floor(x / radius) + 1) * side + Math.floor(y / radius) + 1;
    for (const other of [-side, 0, side].flatMap((row) => bins.slice(bin + row - 1, bin + row + 2).flat())) {
      if (Math.hypot(x - points[other][0], y - points[other][1]) > radius) continue;
      edges.push([other, node, 0.5 + 1.5 * random()]);
      leaders[leaderOf(other)] = leaderOf(node);
    }
    bins[bin].push(node);
  }
  const ground = points.map((point): number => (point.some((x) => Math.min(x, 1 - x) < radius) ? 3 : 0));
  const grounded = new Set([...points.keys()].filter((node) => ground[node] > 0).map(leaderOf));
  for (const node of points.keys()) if (!grounded.has(leaderOf(node))) ground[node] = 3;
  return { points, edges, ground };
}

/** Quadratic elements on right triangles, but for the walls. The ends of a side have a negative conductance between them. */
function quadratic(nodes: number): Graph {
  const side = 2 * Math.round(Math.sqrt(nodes) / 2) + 1;
  const graph = box([side, side], () => 8 / 3);
  for (const node of graph.points.keys()) {
    const [row, column] = [Math.floor(node / side), node % side];
    if (row % 2 || column % 2) continue;
    if (row + 2 < side) graph.edges.push([node, node + 2 * side, -1 / 3]);
    if (column + 2 < side) graph.edges.push([node, node + 2, -1 / 3]);
  }
  return graph;
}

function shuffle<T>(values: T[], random: Random): T[] {
  for (let i = values.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [values[i], values[j]] = [values[j], values[i]];
  }
  return values;
}

function renumbered({ points, edges, ground }: Graph, random: Random): Graph {
  const old = shuffle([...points.keys()], random);
  const fresh = new Int32Array(old.length);
  for (const [node, was] of old.entries()) fresh[was] = node;
  return {
    points: old.map((was) => points[was]),
    edges: shuffle(edges, random).map(([from, to, conductance]) => [fresh[from], fresh[to], conductance]),
    ground: old.map((was) => ground[was]),
  };
}

const GRAPHS = {
  "2-D cells": (nodes, random) => cells(nodes, 2, random),
  "2-D cells, in any order": (nodes, random) => renumbered(cells(nodes, 2, random), random),
  "2-D triangles": triangles,
  "3-D cells": (nodes, random) => cells(nodes, 3, random),
  "3-D cells, in any order": (nodes, random) => renumbered(cells(nodes, 3, random), random),
  "Groundwater layers": layers,
  "Random geometric": geometric,
  "Quadratic triangles": quadratic,
} satisfies Record<string, (nodes: number, random: Random) => Graph>;

export type GraphFamily = keyof typeof GRAPHS;

export const GRAPH_FAMILIES = Object.keys(GRAPHS) as GraphFamily[];

/** It has about this many nodes. */
export function makeGraph(family: GraphFamily, nodes: number, seed: number): Graph {
  return GRAPHS[family](nodes, seeded(seed));
}

/** In compressed rows, each in the order of its columns, as SciPy would save it. */
export function matrixOf({ edges, ground }: Graph): SparseMatrix {
  const rows = ground.map((conductance, node): [column: number, value: number][] => [[node, conductance]]);
  for (const [from, to, conductance] of edges) {
    rows[from][0][1] += conductance;
    rows[to][0][1] += conductance;
    rows[from].push([to, -conductance]);
    rows[to].push([from, -conductance]);
  }
  const rowStart = new Int32Array(rows.length + 1);
  for (const [node, row] of rows.entries()) rowStart[node + 1] = rowStart[node] + row.length;
  const entries = rows.flatMap((row) => row.sort(([a], [b]) => a - b));
  const columns = Int32Array.from(entries, ([column]) => column);
  return { size: rows.length, rowStart, columns, values: Float64Array.from(entries, ([, value]) => value) };
}
