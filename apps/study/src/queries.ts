import {
  darcyProblem,
  type Field,
  gaussianRandomField,
  heatConductionProblem,
  type Problem,
  solve,
  thresholdField,
} from "@rb/fv-operators";

/** The models were trained on this grid, and on the laws below: see examples/surrogates/train_surrogates.py. */
const CELLS = 32;
const SHAPE = [CELLS, CELLS];

export interface Query {
  /** What the model is given. */
  input: Field;
  problem: Problem;
  truth: Field;
}

/** Makes the query of one seed. */
export type Law = (seed: number) => Query;

export function darcyLaw({ low = 3, high = 12, tau = 3 } = {}): Law {
  return (seed) => {
    const input = thresholdField(gaussianRandomField(SHAPE, { seed, tau }), { low, high });
    return labelled(input, darcyProblem(input));
  };
}

export function heatLaw(): Law {
  const centre = (index: number) => (index + 0.5) / CELLS;
  const data = Float64Array.from({ length: CELLS * CELLS }, (_, cell) => {
    const [x, y] = [centre(Math.floor(cell / CELLS)), centre(cell % CELLS)];
    return Math.exp(0.4 * Math.sin(2 * Math.PI * x) * Math.cos(Math.PI * y));
  });
  return (seed) => {
    const noise = gaussianRandomField(SHAPE, { seed, alpha: 2.5, tau: 4 });
    const input = { shape: SHAPE, data: Float32Array.from(noise.data, (value) => 10 + 10 * value) };
    return labelled(input, heatConductionProblem({ shape: SHAPE, data }, input));
  };
}

function labelled(input: Field, problem: Problem): Query {
  return { input, problem, truth: solve(problem) };
}
