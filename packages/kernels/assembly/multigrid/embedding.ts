// A lattice as the level under a mesh's graph, from which the nodes take their values by multilinear interpolation. It is
// an auxiliary space: its conductances come from the mesh's conductivity, and not from sums of edges.
import { reserve } from "../host";
import { Real, SIZE } from "../lanes";
import { SITE_BYTES, siteAt } from "../site";
import { Level } from "./level";

/** A quad holds four f32: one for each corner of a box's face, across the two inner axes. */
const QUAD: usize = 16;

@unmanaged
export class Embedding {
  sites: usize;
  /** One for each of the lattice's points, after a margin of zeros. */
  quads: usize;
  /** The points of one row, of one plane, and of all. A flat lattice has 0 for a plane. */
  row: usize;
  plane: usize;
  points: usize;
}

export function newEmbedding(sites: usize, n0: usize, n1: usize, n2: usize): Embedding {
  const embedding = changetype<Embedding>(reserve(offsetof<Embedding>()));
  const margin = (n2 + 1) * QUAD;
  embedding.sites = sites;
  embedding.row = n2;
  embedding.plane = n0 > 1 ? n1 * n2 : 0;
  embedding.points = n0 * n1 * n2;
  embedding.quads = reserve(margin + embedding.points * QUAD) + margin;
  memory.fill(embedding.quads - margin, 0, margin);
  return embedding;
}

/** @inline */
export function embeddingOf(graph: Level): Embedding {
  return changetype<Embedding>(graph.embedding);
}

/** A site's share of each corner of a quad. @inline */
function sharesAt(site: usize): v128 {
  const alongX = f32x4.sub(f32x4(1, 0, 1, 0), v128.load32_splat(site, 4));
  const alongY = f32x4.sub(f32x4(1, 1, 0, 0), v128.load32_splat(site, 8));
  return f32x4.abs(f32x4.mul(alongX, alongY));
}

/** @inline */
function addQuad(quad: usize, terms: v128): void {
  v128.store(quad, f32x4.add(v128.load(quad), terms));
}

/** @inline */
function deposit(solid: bool, embedding: Embedding, bytes: usize, fine: usize): void {
  const quads = embedding.quads;
  const plane = embedding.plane * QUAD;
  let site = embedding.sites;
  let node = fine;
  do {
    const quad = quads + siteAt(site).corner;
    const terms = f32x4.mul(sharesAt(site), f32x4.splat(<f32>load<Real>(node)));
    const upper = f32x4.mul(terms, v128.load32_splat(site, 12));
    addQuad(quad, solid ? f32x4.sub(terms, upper) : terms);
    if (solid) addQuad(quad + plane, upper);
    site += SITE_BYTES;
    node += SIZE;
  } while (node < fine + bytes);
}

/** Shares each node's value among the corners of its box. */
export function sumIntoLattice(graph: Level, fine: usize, coarse: usize): void {
  const embedding = embeddingOf(graph);
  const row = embedding.row * QUAD;
  const end = coarse + embedding.points * SIZE;
  memory.fill(embedding.quads, 0, embedding.points * QUAD);
  if (embedding.plane) deposit(true, embedding, graph.bytes, fine);
  else deposit(false, embedding, graph.bytes, fine);
  let quad = embedding.quads - QUAD;
  let point = coarse;
  do {
    const own = load<f32>(quad, QUAD) + load<f32>(quad, 4);
    store<Real>(point, own + (load<f32>(quad - row, QUAD + 8) + load<f32>(quad - row, 12)));
    quad += QUAD;
    point += SIZE;
  } while (point < end);
}

/** A point's value and the next one's, in the first two lanes. @inline */
function pairAt(point: usize): v128 {
  return SIZE === 4 ? v128.load64_zero(point) : f32x4.demote_f64x2_zero(v128.load(point));
}

/** @inline */
function gather(solid: bool, embedding: Embedding, bytes: usize, fine: usize): void {
  const quads = embedding.quads;
  const plane = embedding.plane * QUAD;
  let site = embedding.sites;
  let node = fine;
  do {
    const quad = quads + siteAt(site).corner;
    let values = v128.load(quad);
    if (solid)
      values = f32x4.add(values, f32x4.mul(f32x4.sub(v128.load(quad + plane), values), v128.load32_splat(site, 12)));
    const terms = f32x4.mul(values, sharesAt(site));
    const pairs = f32x4.add(terms, f32x4.shuffle(terms, terms, 2, 3, 0, 1));
    store<Real>(node, f32x4.extract_lane(f32x4.add(pairs, f32x4.shuffle(pairs, pairs, 1, 0, 3, 2)), 0));
    site += SITE_BYTES;
    node += SIZE;
  } while (node < fine + bytes);
}

/** Gives each node the value of a lattice's vector at its site. */
export function interpolate(graph: Level, coarse: usize, fine: usize): void {
  const embedding = embeddingOf(graph);
  const row = embedding.row * SIZE;
  const end = coarse + embedding.points * SIZE;
  let quad = embedding.quads;
  let point = coarse;
  do {
    v128.store(quad, i64x2.shuffle(pairAt(point), pairAt(point + row), 0, 2));
    quad += QUAD;
    point += SIZE;
  } while (point < end);
  if (embedding.plane) gather(true, embedding, graph.bytes, fine);
  else gather(false, embedding, graph.bytes, fine);
}
