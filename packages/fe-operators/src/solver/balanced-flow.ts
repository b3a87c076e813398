import type { Address, Vector } from "@rb/kernels";
import type { Flow, Multigrids } from "@rb/network";

/** A flow that carries s to ground, through the levels of a multigrid. */
export function balancedFlow({ kernels, address, size }: ReturnType<Multigrids["get"]>, s: Vector): Flow {
  kernels.setResidual(address, s, 0);
  return { scale: kernels.balanceResidual(address), drops: (kernels.drops(address) >>> 0) as Address, size };
}
