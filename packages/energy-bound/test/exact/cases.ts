// Small random problems of every kind, and predictions of every quality.
import { SCHEMES, SIDE_NAMES } from "@rb/fv-operators";

/** Mulberry32. */
export function generator(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  return {
    next,
    signed: () => 2 * next() - 1,
    chance: (p) => next() < p,
    pick: (options) => options[Math.floor(next() * options.length)],
  };
}

export const fieldOf = (shape, entry) => ({
  shape,
  data: Float64Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => entry(i)),
});

const SHAPES = "1 2 3 5 9 1x1 1x4 3x1 2x2 2x3 3x2 3x3 2x5 4x3 1x1x1 2x2x2 1x3x2 3x1x2 3x2x1 2x2x3".split(" ");

export function randomSpec(random, shape = random.pick(SHAPES).split("x").map(Number)) {
  const { next, signed, chance, pick } = random;
  const scale = () => (chance(0.5) ? 1 : 10 ** (20 * signed()));
  const [kScale, uScale, length] = [scale(), scale(), scale()];
  const scheme = pick(SCHEMES.filter((name) => !name.startsWith("node") || !shape.includes(1)));
  const contrast = pick([1, 4, 1e3, 1e6, 1e12]);
  const twoPhase = chance(0.5);
  const active = chance(0.3) ? fieldOf(shape, (i) => Number(i === 0 || chance(0.75))) : undefined;
  const maybeField = (entry, on = shape) => (chance(0.3) ? entry() : fieldOf(on, entry));
  const inCells = (entry) =>
    chance(0.2) ? entry() : fieldOf(shape, (i) => (active?.data[i] === 0 ? Number.NaN : entry()));
  const k = () => inCells(() => kScale * contrast ** (twoPhase ? Math.round(next()) : next()));
  const offset = pick([0, 0, 300, 1e6]);
  const level = () => uScale * (offset + signed());
  const side = (axis) => {
    const along = shape.toSpliced(axis, 1);
    const h = () => (chance(0.1) ? 0 : (kScale / length) * 10 ** (4 * signed()));
    return pick([
      () => ({ value: 0 }),
      () => ({ value: maybeField(level, along) }),
      () => ({ inflow: 0 }),
      () => ({ inflow: maybeField(() => (signed() * kScale * uScale) / length, along) }),
      () => ({ h: maybeField(h, along), ambient: maybeField(level, along) }),
    ])();
  };
  const plain = chance(0.25);
  const sides = SIDE_NAMES.slice(0, 2 * shape.length).map((name, i) => [name, plain ? { value: 0 } : side(i >> 1)]);
  const stretch = pick([0, 1, 3]);
  const extent = () => length * 10 ** (stretch * signed());
  const graded = !scheme.startsWith("node") && chance(0.3);
  const sign = pick([signed, next]);
  return {
    shape,
    scheme,
    grid: graded ? { widths: shape.map((n) => Array.from({ length: n }, extent)) } : { size: shape.map(extent) },
    k: chance(0.25) ? shape.map(k) : k(),
    source: chance(0.15) ? 0 : inCells(() => (sign() * kScale * uScale) / length ** 2),
    reaction: chance(0.75) ? 0 : inCells(() => (chance(0.3) ? 0 : (kScale / length ** 2) * 10 ** (5 * signed()))),
    boundary: Object.fromEntries(sides),
    active,
    fixed: chance(0.25) ? { where: fieldOf(shape, () => Number(chance(0.25))), value: inCells(level) } : undefined,
  };
}

export const PREDICTIONS = {
  zero: () => 0,
  exact: (x) => x,
  single: (x) => (Math.abs(x) < 1e38 ? Math.fround(x) : x),
  faint: (x, random) => x * (1 + 1e-13 * random.signed()),
  noisy: (x, random) => x * (1 + 0.05 * random.signed()),
  huge: (x, random) => (x || 1) * 1e15 * random.signed(),
};
