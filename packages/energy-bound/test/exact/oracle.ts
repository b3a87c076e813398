// The discrete problem, assembled and solved in exact arithmetic. It shares no code with the library.
import { HALF, largest, ONE, Q, solveExactly, sum, ZERO } from "./rational.js";

const at = (value, i) => Q.of(typeof value === "number" ? value : value.data[i]);

function exactWidths(spec, layout) {
  return spec.shape.map((n, axis) => {
    if (spec.grid.widths) return spec.grid.widths[axis].map(Q.of);
    const step = Q.of(spec.grid.size[axis]).div(Q.of(layout === "node" ? n - 1 : n));
    return Array.from({ length: n }, (_, i) => (layout === "node" && (i === 0 || i === n - 1) ? step.mul(HALF) : step));
  });
}

/** Each face as (i, j, t), and each wall cell with its link. */
function assemble(spec) {
  const [layout, mean] = spec.scheme.split("-");
  const { shape } = spec;
  const widths = exactWidths(spec, layout);
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  const place = (i, axis) => Math.floor(i / strides[axis]) % shape[axis];
  const cells = [...Array(strides[0] * shape[0]).keys()].filter((i) => !spec.active || spec.active.data[i]);
  const area = (i, axis) => widths.reduce((p, w, a) => (a === axis ? p : p.mul(w[place(i, a)])), ONE);
  const half = (i, axis) => (layout === "node" ? widths[axis][0] : widths[axis][place(i, axis)].mul(HALF));
  const faces = [];
  const walls = [];
  const held = new Map();
  for (const axis of shape.keys()) {
    const k = (i) => at(Array.isArray(spec.k) ? spec.k[axis] : spec.k, i);
    for (const i of cells) {
      const j = i + strides[axis];
      if (place(i, axis) === shape[axis] - 1 || !cells.includes(j)) continue;
      const [a, b] = [half(i, axis), half(j, axis)];
      const resistance = mean === "harmonic" ? a.div(k(i)).add(b.div(k(j))) : a.add(b).div(k(i).add(k(j)).mul(HALF));
      faces.push({ i, j, t: area(i, axis).div(resistance) });
    }
    for (const [sign, end] of [["-", 0] as const, ["+", shape[axis] - 1] as const]) {
      const name = "xyz"[axis] + sign;
      const side = spec.boundary[name];
      for (const i of cells.filter((cell) => place(cell, axis) === end)) {
        const along = Math.floor(i / (strides[axis] * shape[axis])) * strides[axis] + (i % strides[axis]);
        const [value, inflow, h] = [side.value ?? side.ambient, side.inflow, side.h].map((x) => at(x ?? 0, along));
        if (layout === "node" && "value" in side) {
          held.set(i, { value, name });
          continue;
        }
        const depth = layout === "node" ? ZERO : half(i, axis).div(k(i));
        const resistance = layout === "ghost" ? depth.add(depth) : depth;
        const slope = "value" in side ? ZERO : ONE.div(ONE.add(h.mul(resistance)));
        const g = area(i, axis).mul("value" in side ? ONE.div(resistance) : h.mul(slope));
        const shift = ONE.sub(slope).mul(value).add(inflow.mul(depth));
        walls.push({ i, name, g, value, inflow: inflow.mul(area(i, axis)), slope, shift });
      }
    }
  }
  for (const i of cells) if (spec.fixed?.where.data[i]) held.set(i, { value: at(spec.fixed.value, i) });
  return { cells, faces, walls, held, volume: (i) => area(i, -1) };
}

/** Undefined where some region reaches no ground. */
export function exactProblem(spec) {
  const { cells, faces, walls, held, volume } = assemble(spec);
  const free = cells.filter((i) => !held.has(i));
  const rows = free.map(() => new Array(free.length + 1).fill(ZERO));
  const enter = (i, column, x) => {
    const row = rows[free.indexOf(i)];
    if (row) row[column] = row[column].add(x);
  };
  const ground = (i, g, supply) => {
    enter(i, free.indexOf(i), g);
    enter(i, free.length, supply);
  };
  for (const i of free) ground(i, at(spec.reaction, i).mul(volume(i)), at(spec.source, i).mul(volume(i)));
  for (const { i, g, value, inflow } of walls) ground(i, g, g.mul(value).add(inflow));
  const ways = faces.flatMap(({ i, j, t }) => [
    { i, j, t },
    { i: j, j: i, t },
  ]);
  for (const { i, j, t } of ways) {
    ground(i, t, held.has(j) ? t.mul(held.get(j).value) : ZERO);
    if (!held.has(j)) enter(i, free.indexOf(j), ZERO.sub(t));
  }
  const solved = solveExactly(rows);
  if (!solved) return undefined;

  // Values are kept multiplied by the common denominator, so that sums stay small.
  const scale = new Q(solved.denominator);
  const scaled = (i) => (held.has(i) ? held.get(i).value.mul(scale) : new Q(solved.numerators[free.indexOf(i)]));
  const squaredNorm = (field) => sum(cells.map((i) => volume(i).mul(field(i)).mul(field(i)))).div(scale.mul(scale));
  const outflow = (name) => [
    ...walls
      .filter((wall) => wall.name === name && !held.has(wall.i))
      .map(({ i, g, value, inflow }) => g.mul(scaled(i).sub(value.mul(scale))).sub(inflow.mul(scale))),
    ...ways
      .filter(({ i, j }) => !held.has(i) && held.get(j)?.name === name)
      .map(({ i, j, t }) => t.mul(scaled(i).sub(scaled(j)))),
    ...cells
      .filter((i) => held.get(i)?.name === name)
      .map((i) =>
        volume(i).mul(
          at(spec.source, i)
            .mul(scale)
            .sub(at(spec.reaction, i).mul(scaled(i))),
        ),
      ),
  ];
  const onWalls = walls.map(({ i, slope, shift }) => slope.mul(scaled(i)).add(shift.mul(scale)));
  return {
    cells,
    solution: (i) => scaled(i).div(scale),
    squaredNorm: squaredNorm(scaled),
    mean: sum(cells.map((i) => volume(i).mul(scaled(i)))).div(sum(cells.map(volume)).mul(scale)),
    peak: largest([...cells.map(scaled), ...onWalls]).div(scale),
    flow: (name) => sum(outflow(name)).div(scale),
    output: (weights) => sum(cells.map((i) => at(weights, i).mul(scaled(i)))).div(scale),
    errors(u) {
      const error = (i) => scaled(i).sub(at(u, i).mul(scale));
      const residual = (row) => row[free.length].sub(sum(free.map((j, column) => row[column].mul(at(u, j)))));
      return {
        squaredEnergy: sum(free.map((i, row) => error(i).mul(residual(rows[row])))).div(scale),
        squaredL2: squaredNorm(error),
        max: largest(cells.map((i) => error(i).abs())).div(scale),
      };
    },
  };
}
