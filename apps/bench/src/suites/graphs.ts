import { join } from "node:path";
import type { AnySpec, Field } from "@rb/fv-operators";
import { COMPILED_NOTE, raceCompiled } from "../compiled-race.js";
import { GRAPH_FAMILIES, type GraphFamily, makeGraph, matrixOf, waves } from "../networks.js";
import { saveNpz, vector } from "../numpy-files.js";
import { type Query, queryOf } from "../queries.js";
import { seeded } from "../random.js";
import type { Suite } from "../suite.js";
import { type Row, whole } from "../table.js";

/** In three dimensions a larger factor takes many times as long as BoomerAMG. */
const LARGEST_SOLID_FACTOR = 50_000;

const AS_MATRIX: GraphFamily[] = ["2-D cells", "3-D cells", "Quadratic triangles"];

interface GraphQueries {
  nodes: number;
  asNetwork?: Query<AnySpec>;
  asMatrix?: Query<AnySpec>;
  /** What the peers read. */
  arrays: Record<string, Field[]>;
}

/** The graph's millions of small arrays must not outlive this, or every collection during our timing would trace them. */
function queriesOn(family: GraphFamily, count: number, seed: number): GraphQueries {
  const graph = makeGraph(family, count, seed);
  const nodes = graph.points.length;
  const ends = Float64Array.from(graph.edges.flatMap((edge) => edge.slice(0, 2)));
  const edges = { shape: [graph.edges.length, 2], data: ends };
  const conductance = vector(Float64Array.from(graph.edges, (edge) => edge[2]));
  const ground = vector(Float64Array.from(graph.ground));
  const supply = vector(new Float64Array(nodes).fill(1 / nodes));
  const noise = graph.points.map(waves(seeded(seed + 1), 12));
  const network = { edges, conductance, volume: 1 / nodes };
  const asNetwork = graph.edges.every((edge) => edge[2] > 0)
    ? queryOf({ network, source: 1, links: { wall: { conductance: ground, value: 0 } } }, noise)
    : undefined;
  const asMatrix = AS_MATRIX.includes(family)
    ? queryOf({ system: { matrix: matrixOf(graph), rhs: supply } }, noise)
    : undefined;

  const u = [asNetwork?.u ?? asMatrix?.u].filter((field) => field !== undefined);
  const arrays = { edges: [edges], conductance: [conductance], ground: [ground], supply: [supply], u };
  return { nodes, asNetwork, asMatrix, arrays };
}

export const graphs: Suite = async ({ counts = [1e4, 1e5, 1e6], seed, compiledPeers, folder }) => {
  const networks: Row[] = [];
  const matrices: Row[] = [];
  for (const family of GRAPH_FAMILIES) {
    for (const count of counts) {
      const { nodes, asNetwork, asMatrix, arrays } = queriesOn(family, count, seed);
      const factors = !family.startsWith("3-D") || nodes <= LARGEST_SOLID_FACTOR;
      const path = await saveNpz(join(folder, "network.npz"), arrays);
      const theirs = compiledPeers.onFile(path, factors ? ["boomer", "cholmod"] : ["boomer"]);
      const label = { Graph: family, Nodes: whole(nodes) };
      if (asNetwork) networks.push({ ...label, ...(await raceCompiled([asNetwork], theirs, { solve: 3 })) });
      if (asMatrix) matrices.push({ ...label, ...(await raceCompiled([asMatrix], theirs, { solve: 3 })) });
    }
  }
  return [
    { title: "Graphs, against compiled solvers", note: COMPILED_NOTE, rows: networks },
    {
      title: "The same as a user's matrix",
      note: "Reading and checking the matrix is part of our set-up.",
      rows: matrices,
    },
  ];
};
