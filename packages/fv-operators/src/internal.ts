// What @rb/energy-bound builds on. It changes with any release, which is why that package pins this one.
export { cellCount, requireShape, valueAt } from "./field.js";
export { LINK } from "./frame.js";
export type { Axis, Wall } from "./geometry.js";
export { Network, networkOf, type ResidualSizes, type UnitLoads } from "./network.js";
export type { Reach } from "./reach.js";
export { Refinement } from "./refinement.js";
export { FREE, INACTIVE, WALL_NODE } from "./roles.js";
export { inflowOf, outerValueOf } from "./sides.js";
export { refineFromZero } from "./solve.js";
export { wallValue } from "./walls.js";
