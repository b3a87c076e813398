import { FINITE, type Field, InputError, type Nodes, type Output, weightedSum } from "@rb/network";
import { requireAll } from "../input/coefficients.js";
import type { Elements } from "../mesh/elements.js";
import { addIntegral } from "./loads.js";

/** The integral over the elements where a mask is not 0, over their volume. */
export function meanOverElements(elements: Elements, nodes: Nodes, label: string, mask: Field): Output {
  requireAll(label, mask, FINITE, "element");
  const { memory } = elements;
  const release = memory.mark();
  const integrals = { values: memory.zeros(), magnitudes: memory.zeros() };
  addIntegral(elements, elements, { ...mask, data: mask.data.map((entry) => (entry === 0 ? 0 : 1)) }, 1, integrals);
  const shares = memory.view(integrals.values).slice();
  release();
  const total = shares.reduce((sum, share) => sum + share, 0);
  if (total === 0) throw new InputError(`${label}: the mask is 0 in every element; set 1 where to average`, label);
  const at: number[] = [];
  for (let node = 0; node < shares.length; node++) if (shares[node] > 0) at.push(node);
  return weightedSum(
    nodes,
    at,
    at.map((node) => shares[node] / total),
  );
}
