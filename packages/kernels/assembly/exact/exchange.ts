import { report } from "../host";
import { add, get, larger, leading, mul, splat, sub, total, VECTOR } from "../lanes";
import { linkAt } from "../link";
import { spreadMask, spreadStart } from "../spread";

/** Reports the sum of the flows that enter the network at u, and of those that leave it. */
export function exchange(links: usize, linkCount: usize, u: usize, supply: usize, sink: usize, count: usize): void {
  const zero = splat(0);
  let entering = zero;
  let leaving = zero;
  let i: usize = 0;
  do {
    let given = get(spreadStart(supply) + (i & spreadMask(supply)));
    if (i + 8 === count * 8) given = v128.and(given, leading(8));
    const sunk = mul(get(spreadStart(sink) + (i & spreadMask(sink))), get(u + i));
    entering = add(entering, add(larger(given, zero), larger(sub(zero, sunk), zero)));
    leaving = add(leaving, add(larger(sub(zero, given), zero), larger(sunk, zero)));
    i += VECTOR;
  } while (i < count * 8);
  let inflow = total(entering);
  let outflow = total(leaving);
  for (let i: usize = 0; i < linkCount; i++) {
    const link = linkAt(links, i);
    const flow = link.inflow + link.conductance * (link.value - load<f64>(u + link.offset));
    if (flow > 0) inflow += flow;
    else outflow -= flow;
  }
  report(0, inflow);
  report(1, outflow);
}
